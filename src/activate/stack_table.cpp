#include "activate/stack_table.h"

#include <fmt/format.h>

#include "activate/launch.h"
#include "util/error.h"

namespace envforge::activate {

namespace {

constexpr std::string_view table_heading = "envforge-stacks";
constexpr unsigned table_format = 1;

/// Fields are separated by tabs, and lines by line breaks, so no field may hold either.
std::string table_line(Strings fields) {
  for (std::string& field : fields) field = join(words(field, "\t\r\n"), " ");
  return join(fields, "\t") + "\n";
}

const char* system_of(bool wsl2) {
  return wsl2 ? "wsl2" : "linux";
}

std::string gpu_field(const host::Gpu& gpu) {
  return fmt::format("{} {}", gpu.capability, replace_all(gpu.name, "|", " "));
}

Strings host_fields(const host::Host& host) {
  Strings gpus;
  for (const host::Gpu& gpu : host.gpus) {
    if (!has(gpus, gpu_field(gpu))) gpus.push_back(gpu_field(gpu));
  }
  return {system_of(host.wsl2), host.driver.text(), join(gpus, "|")};
}

host::Gpu gpu_in(std::string_view field) {
  const auto capability = static_cast<Capability>(parse_number(take_until(field, ' ')).value());
  return {std::string(field), capability};
}

/// Reads the three fields after the first two.
host::Host host_in(const Strings& fields) {
  host::Host host{"", fields.at(2) == "wsl2", Version::leading(fields.at(3)), {}, {}};
  for (const std::string& gpu : words(fields.at(4), "|")) host.gpus.push_back(gpu_in(gpu));
  return host;
}

/// It throws a standard exception if a field is missing or wrong.
void read_table_line(const Strings& fields, StackTable& table) {
  const auto stack_in = [&](const std::string& field) {
    const std::size_t stack = parse_number(field).value() - 1;
    std::ignore = table.platforms.at(stack);
    return stack;
  };
  const std::string& kind = fields.at(0);
  if (kind == "stack") {
    table.platforms.emplace_back(Platform::parse(fields.at(1)).value()).glibc =
        Version::leading(fields.at(2));
  } else if (kind == "hosts") {
    host::Host like = host_in(fields);
    like.platform = table.platforms[stack_in(fields[1])];
    table.known.push_back({stack_in(fields[1]), like, {fields.begin() + 5, fields.end()}});
  } else if (kind == "writer") {
    table.writer = host_in(fields);
    table.fingerprint = fields[1];
  } else if (kind == "fit") {
    StackTable::Fit fit{fields.at(1) == "wsl2", gpu_in(fields.at(2)), Version::leading(fields.at(3)), {}};
    for (const std::string& stack : words(fields.at(4))) fit.stacks.push_back(stack_in(stack));
    table.fits.push_back(std::move(fit));
  } else {
    const host::Gpu family = gpu_in(fields.at(1));
    table.catalog.add_models(family.capability, family.name, {fields.begin() + 2, fields.end()});
  }
}

/// A GPU that the table lacks runs the machine code of the one before it in its generation.
Capability nearest_listed(const std::vector<StackTable::Fit>& fits, Capability capability) {
  Capability nearest = later_gpus;
  for (const StackTable::Fit& fit : fits) {
    if (fit.gpu.capability / 10 == capability / 10 && fit.gpu.capability <= capability)
      nearest = fit.gpu.capability;
  }
  return nearest;
}

std::vector<std::size_t> fitting_gpu(const std::vector<StackTable::Fit>& fits, const host::Host& host,
                                     const host::Gpu& gpu) {
  const Capability capability = nearest_listed(fits, gpu.capability);
  for (const std::string& model : {gpu.name, std::string()}) {
    const StackTable::Fit* found = nullptr;
    for (const StackTable::Fit& fit : fits) {
      if (fit.wsl2 == host.wsl2 && fit.gpu.capability == capability && fit.gpu.name == model &&
          fit.driver <= host.driver)
        found = &fit;
    }
    if (found != nullptr) return found->stacks;
  }
  return {};
}

}  // namespace

std::vector<std::size_t> StackTable::fitting(const host::Host& host) const {
  std::vector<std::size_t> stacks;
  for (std::size_t i = 0; i < platforms.size(); ++i) {
    if (host.platform.can_run(platforms[i])) stacks.push_back(i);
  }
  for (const host::Gpu& gpu : host.gpus) {
    std::vector<std::size_t> for_gpu = fitting_gpu(fits, host, gpu);
    std::erase_if(for_gpu,
                  [&](std::size_t stack) { return std::ranges::find(stacks, stack) == stacks.end(); });
    stacks = for_gpu;
  }
  return stacks;
}

fs::path table_path(const fs::path& generation) {
  return generation / records_folder / "stack-table";
}

std::string format_table(const StackTable& table) {
  std::string text = table_line({std::string(table_heading), std::to_string(table_format), table.name});
  const auto add = [&](Strings fields, const Strings& more, const Strings& last = {}) {
    append(fields, more);
    append(fields, last);
    text += table_line(fields);
  };
  for (const Platform& platform : table.platforms) add({"stack"}, {platform.name(), platform.glibc.text()});
  for (const host::IdenticalHosts& group : table.known)
    add({"hosts", std::to_string(group.stack + 1)}, host_fields(group.like), group.names);
  if (!table.fingerprint.empty()) add({"writer", table.fingerprint}, host_fields(table.writer));
  for (const StackTable::Fit& fit : table.fits) {
    Strings stacks;
    for (const std::size_t stack : fit.stacks) stacks.push_back(std::to_string(stack + 1));
    add({"fit", system_of(fit.wsl2)}, {gpu_field(fit.gpu), fit.driver.text(), join(stacks, " ")});
  }
  for (const host::GpuFamily& family : table.catalog.families())
    add({"models", gpu_field({family.architecture, family.capability})}, family.models);
  return text + "end\n";
}

fs::path forward_compat_table_path(const fs::path& stack) {
  return stack / records_folder / "forward-compat-table";
}

std::optional<StackTable> read_table(const fs::path& file) {
  const Strings lines = words(try_read_file(file).value_or(""), "\n");
  const Strings first = lines.empty() ? Strings() : split(lines[0], '\t');
  if (first.size() < 2 || first[0] != table_heading) return std::nullopt;
  require_format(parse_number(first[1]).value_or(0), table_format, file.string());
  if (lines.back() != "end") return std::nullopt;
  try {
    StackTable table{first.at(2)};
    for (std::size_t i = 1; i + 1 < lines.size(); ++i) read_table_line(split(lines[i], '\t'), table);
    return table.platforms.empty() ? std::nullopt : std::optional(std::move(table));
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

}  // namespace envforge::activate
