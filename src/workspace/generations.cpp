#include "workspace/generations.h"

#include <fmt/format.h>

#include "activate/bases.h"
#include "activate/choosing.h"
#include "activate/drift.h"
#include "activate/launch.h"
#include "activate/stack_table.h"
#include "binary/cuda_libraries.h"
#include "generation/launchers.h"
#include "host/host_file.h"
#include "manifest/secrets.h"
#include "os/conventions.h"
#include "plan/keeping.h"
#include "plan/rules.h"

namespace envforge {

namespace {

HeldGeneration hold_whole(const Environment& environment) {
  // Between reading the link and taking the lock, a regenerate may replace the generation and a gc remove it.
  for (int attempt = 0; attempt < 5; ++attempt) {
    const Generation generation = environment.require_current();
    if (auto in_use = activate::hold(generation.root())) return {generation, std::move(*in_use)};
  }
  throw failure(environment.name() + " is damaged, or is being removed",
                "run `envforge verify " + environment.name() + " --repair`");
}

}  // namespace

HeldGeneration hold_current(Workspace& workspace, const Environment& environment) {
  HeldGeneration held = hold_whole(environment);
  held.chosen = activate::choose_stack(workspace.this_machine(), held.generation.root());
  add_own_launcher(held.generation);
  held.generation = Generation(held.chosen.stack, environment.name());
  return held;
}

HeldGeneration hold_current_for(Workspace& workspace, const Environment& environment,
                                const host::Host& host) {
  HeldGeneration held = hold_current(workspace, environment);
  if (held.generation.stacks().size() == 1 || !value_of(workspace.env(), activate::stack_variable).empty())
    return held;
  const activate::StackTable table =
      activate::read_table(activate::table_path(held.generation.whole().root())).value();
  host::Host like = table.catalog.with_models(host);
  // A host that is described without a driver may have the newest.
  if (like.driver.size() < 2)
    like.driver = Version(like.driver.empty() ? "9999" : like.driver.text() + ".9999");
  const std::vector<std::size_t> fitting = table.fitting(like);
  held.generation =
      held.generation.stack(fitting.empty() ? 0 : host::stack_of_nearest_host(table.known, like, fitting));
  return held;
}

Generation own_stack(Workspace& workspace, const Generation& generation) {
  if (generation.stacks().size() == 1 || !activate::read_table(activate::table_path(generation.root())))
    return generation;
  const Generation chosen(activate::choose_stack(workspace.this_machine(), generation.root()).stack);
  return generation.stack(chosen.place());
}

Environ held_to_stack(const Generation& stack, Environ env) {
  if (stack.stacks().size() > 1) env[activate::stack_variable] = std::to_string(stack.place() + 1);
  return env;
}

manifest::Manifest stored_manifest(const Generation& generation, const plan::Matrix& matrix) {
  fs::path sound;
  generation.read_either_copy(generation.manifest_path(), [&](const fs::path& file) { sound = file; });
  // An error from here on is no damage: the manifest may name a library from a matrix file that is not in use
  // now.
  manifest::Manifest manifest =
      manifest::parse_manifest(read_file(sound), generation.manifest_path(), matrix.vocabulary());
  // A copy that is private only for its secrets must not make its other variables private too.
  if (generation.privacy_note() != manifest::privacy_note(manifest)) manifest.readers = readers_of(sound);
  if (contains(manifest.text, "@") && generation.has_entry())
    manifest.has_digest_of_first_release = manifest::digest(manifest) != generation.installed_lock().manifest;
  return manifest;
}

host::Host read_stored_host(const fs::path& file, const plan::Matrix& matrix) {
  const std::string text = read_file(file);
  // The list of GPUs is written last.
  if (!text.ends_with('\n') || !contains(text, "\ngpus:"))
    throw failure(file.string() + " is incomplete", "");
  return host::parse_host(text, file, matrix.gpus);
}

host::Host stored_host(const Generation& generation, const plan::Matrix& matrix) {
  host::Host host;
  generation.read_either_copy(generation.host_path(),
                              [&](const fs::path& file) { host = read_stored_host(file, matrix); });
  return host;
}

host::Host stored_host_or_own(Workspace& workspace, const Generation& generation) {
  try {
    return stored_host(generation, workspace.matrix());
  } catch (const DamagedRecord& damage) {
    workspace.frontend().warn(
        fmt::format("{}, so envforge assumes that the environment was made for this machine", damage.what()));
    return workspace.machine().host;
  }
}

Recipe stored_recipe(Workspace& workspace, const std::string& name, const Generation& generation) {
  if (generation.hides_manifest())
    throw failure(fmt::format("the manifest of {} is private to another user", name),
                  "ask that user to run this command, or run `envforge create` with a manifest of your own");
  return {name,
          stored_manifest(generation, workspace.matrix()),
          generation.whole_lock(),
          generation.entry(),
          workspace.machine().host.wsl2,
          generation.record().manifest};
}

namespace {

std::string way_without_forward_compat(const plan::Matrix& matrix, manifest::Manifest manifest,
                                       const Stack& stack, const host::Host& host) {
  for (manifest::Request& row : manifest.rows) row.allow_forward_compat = false;
  const plan::HostPlan plan = plan::plan_least_change(matrix, manifest, {host}, stack).hosts.at(0);
  const std::string refuse = "set `forward_compat: refuse`";
  if (plan.choice)
    return fmt::format("{} and run `envforge create`, which gives {}", refuse, plan.choice->stack.summary());
  for (const plan::Suggestion& other : plan.suggestions) {
    if (other.stack.forward_compat.empty() && other.driver.empty())
      return fmt::format("{}, {} and run `envforge create`, which gives {}", refuse, other.text(),
                         other.stack.summary());
  }
  return "have the driver updated, since no stack for this manifest runs on it without the package";
}

}  // namespace

check::Installation installation_of(Workspace& workspace, const Generation& generation) {
  const plan::Matrix& matrix = workspace.matrix();
  const lock::Entry entry = generation.entry();
  const activate::Launch launch = activate::launch_on(workspace.this_machine(), generation.root());
  if (!entry.platform.is_native())
    throw Error(
        ErrorKind::no_stack,
        fmt::format("this stack of {} is for {}, so it cannot run here", launch.name, entry.platform.name()),
        fmt::format("run this on such a machine; `envforge audit {}` works on any", launch.name));
  std::ignore = activate::hold_bases(generation.root());
  check::Installation installation;
  installation.library_folders = {generation.root() / cuda_library_folder};
  installation.roots = {generation.root()};
  installation.stack = entry.choice.stack;
  for (const StackLibrary& library : entry.choice.stack.libraries)
    installation.frameworks.push_back(matrix.libraries.at(library.id));
  const manifest::Request request = stored_manifest(generation, matrix).rows.at(entry.choice.row);
  installation.allow_jit = request.allow_jit;
  installation.name = launch.name;
  if (const fs::path table = activate::forward_compat_table_path(generation.root());
      !entry.choice.stack.forward_compat.empty() && !present(table))
    throw failure(table.string() + " is missing",
                  fmt::format("run `envforge verify {} --repair`", launch.name));
  if (activate::uses_forward_compat(workspace.this_machine(), generation.root()))
    installation.forward_compat = {entry.choice.stack.forward_compat,
                                   generation.root() / activate::forward_compat_folder,
                                   way_without_forward_compat(matrix, stored_manifest(generation, matrix),
                                                              entry.choice.stack, workspace.machine().host)};
  const plan::Fit fit =
      plan::assess(plan::look_up(matrix, entry.choice.stack, entry.platform), workspace.machine().host, true);
  installation.expects_ptx = fit.cuda == Support::ptx || fit.libraries == Support::ptx;
  for (const Package& package : entry.python) {
    const plan::PackageFamily* family = matrix.gpu_packages().find(package.name);
    if (family == nullptr || !family->has_package(package.name)) continue;
    const bool is_asked_for = std::ranges::any_of(request.pip, [&](const std::string& item) {
      return matrix.gpu_packages().find(manifest::package_name(item)) == family;
    });
    // What only the framework has brought is tested by training with that.
    if (is_asked_for || !family->comes_with_library)
      installation.packages.push_back({package.name, package.version, family->module, is_asked_for});
  }
  installation.env = held_to_stack(generation, activate::apply(launch, workspace.env()));
  installation.repair = fmt::format("run `envforge verify {} --repair`", launch.name);
  if (!entry.toolchain.empty()) installation.nvcc = generation.root() / "cuda/bin/nvcc";
  if (!launch.interpreter.empty()) installation.python = python_of_venv(generation.root());
  for (const plan::Component& component : matrix.components) {
    if (has(entry.components, component.name))
      installation.required.insert(installation.required.end(), component.libraries.begin(),
                                   component.libraries.end());
  }
  for (const Generation& layer : generation.with_bases()) {
    if (layer.root() != generation.root()) installation.roots.push_back(layer.root());
    const bool has_own_cuda = installation.recorded.empty();
    for (const auto& [path, record] : layer.listing()) {
      if (has_own_cuda && path.starts_with(cuda_library_folder) &&
          fs::path(path).parent_path() == cuda_library_folder)
        installation.recorded[fs::path(path).filename()] = record;
      // A library of the shared store is mapped under its own path.
      if (record.target.starts_with('/') && binary::is_toolkit_library(path))
        installation.roots.emplace_back(record.target);
    }
  }
  return installation;
}

void warn_of_machine(Workspace& workspace, const std::string& name, const activate::Chosen& chosen) {
  if (!chosen.misfit.empty()) workspace.frontend().warn(chosen.misfit);
  if (chosen.is_known) return;
  if (const auto notice = activate::drift_notice(workspace.this_machine(), chosen.stack, name))
    workspace.frontend().warn(*notice);
}

}  // namespace envforge
