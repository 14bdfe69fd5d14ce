#include "activate/choosing.h"

#include <fmt/format.h>

#include "activate/caches.h"
#include "activate/launch.h"
#include "activate/stack_table.h"
#include "os/disk.h"
#include "os/system.h"
#include "util/error.h"

namespace envforge::activate {

namespace {

host::Host without_gpus(const Environ& env) {
  host::Host host{host_name(), host::is_wsl2(host::system_root(env)), {}, Platform::of_this_program(), {}};
  host.platform.glibc = glibc_version();
  return host;
}

/// Absent if files alone do not tell.
std::optional<host::Host> host_from_files(const StackTable& table, const Environ& env) {
  host::Host host = without_gpus(env);
  const std::optional<host::KernelGpuInfo> seen = host::read_kernel_gpu_info(env);
  if (!seen) {
    if (table.fingerprint.empty() || table.fingerprint != host::fingerprint(env)) return std::nullopt;
    host.driver = table.writer.driver;
    host.gpus = table.writer.gpus;
    return host;
  }
  host.driver = seen->driver;
  for (const std::string& model : std::set<std::string>(seen->models.begin(), seen->models.end())) {
    const std::optional<host::Gpu> gpu = table.catalog.find(model);
    if (!gpu) return std::nullopt;
    host.gpus.push_back(*gpu);
  }
  return host;
}

/// Only the GPUs that CUDA would show count, so that an old display card can be hidden.
host::Host host_from_driver(const StackTable& table, host::ThisMachine& here) {
  const host::Machine& machine = here.detected();
  host::Host host = machine.host;
  for (const std::string& model : machine.unread_models) {
    if (const auto gpu = table.catalog.find(model)) host.gpus.push_back(*gpu);
  }
  if (table.fitting(table.catalog.with_models(host)).empty() && !machine.devices.empty()) {
    host.gpus.clear();
    for (const host::Device& device : host::visible_devices(machine.devices, here.env()))
      host.gpus.push_back(device.gpu);
  }
  return table.catalog.with_models(host);
}

std::size_t stack_asked_for(const StackTable& table, const std::string& number) {
  const std::uint64_t stack = parse_number(number).value_or(0);
  if (stack == 0 || stack > table.platforms.size())
    throw bad_input(fmt::format("{} is `{}`, and {} has {}", stack_variable, number, table.name,
                                counted(table.platforms.size(), "stack")),
                    fmt::format("unset it, or give a number that `envforge info {}` shows", table.name));
  return stack - 1;
}

}  // namespace

Chosen choose_stack(host::ThisMachine& machine, const fs::path& given) {
  const fs::path generation = generation_of(given);
  const std::optional<StackTable> table = read_table(table_path(generation));
  if (!table) {
    if (present(further_stacks_path(generation)) && present(generation / records_folder / "generation.yaml"))
      throw failure(table_path(generation).string() + " is damaged",
                    fmt::format("run `envforge verify {} --repair`", read_launch(generation).name));
    return {given};
  }
  const std::string number = value_of(machine.env(), stack_variable);
  if (!number.empty() && table->platforms.size() > 1)
    return {stack_path(generation, stack_asked_for(*table, number))};

  const auto native = std::ranges::find_if(table->platforms, &Platform::is_native);
  if (native == table->platforms.end())
    return {generation,
            fmt::format("{} has no stack for {}", table->name, Platform::of_this_program().name()), true,
            true};

  std::optional<host::Host> host = host_from_files(*table, machine.env());
  const bool is_from_files = host && !table->fitting(*host).empty();
  if (!is_from_files) host = host_from_driver(*table, machine);
  const std::vector<std::size_t> fitting = table->fitting(*host);
  if (fitting.empty())
    return {
        stack_path(generation, static_cast<std::size_t>(native - table->platforms.begin())),
        fmt::format("no stack of {0} fits this machine ({1}), so its GPU code will not run here; `envforge "
                    "regenerate {0}` on this machine adds one, or says why it cannot",
                    table->name, host->summary())};
  const auto is_it = [&](const host::IdenticalHosts& group) { return host::is_one_of(group, *host); };
  return {stack_path(generation, host::stack_of_nearest_host(table->known, *host, fitting)), "",
          is_from_files && std::ranges::any_of(table->known, is_it)};
}

bool uses_forward_compat(host::ThisMachine& machine, const fs::path& stack) {
  const fs::path file = forward_compat_table_path(stack);
  if (!present(file) || host::is_wsl2(host::system_root(machine.env()))) return false;
  const std::optional<StackTable> table = read_table(file);
  if (!table)
    throw failure(file.string() + " is damaged",
                  fmt::format("run `envforge verify {} --repair`", read_launch(stack).name));
  std::optional<host::Host> host = host_from_files(*table, machine.env());
  if (!host || table->fitting(*host).empty()) host = host_from_driver(*table, machine);
  return table->fitting(*host) == std::vector<std::size_t>{with_forward_compat};
}

Launch launch_on(host::ThisMachine& machine, const fs::path& stack) {
  Launch launch = read_launch(stack);
  if (uses_forward_compat(machine, stack))
    launch.variables.push_back({Variable::Mode::prepend, "LD_LIBRARY_PATH", stack / forward_compat_folder});
  add_local_caches(stack, machine.env(), launch);
  return launch;
}

void require_native(const Chosen& chosen) {
  if (chosen.is_foreign)
    throw Error(ErrorKind::no_stack, chosen.misfit,
                fmt::format("run `envforge regenerate {}` on this machine, which adds one",
                            read_launch(chosen.stack).name));
}

bool mark_warning_shown(const Chosen& chosen, Environ& env) {
  return !chosen.misfit.empty() && std::exchange(env["_ENVFORGE_TOLD"], chosen.misfit) != chosen.misfit;
}

void mark_used(const fs::path& stack) {
  disk::try_touch(in_use_path(generation_of(stack)));
}

}  // namespace envforge::activate
