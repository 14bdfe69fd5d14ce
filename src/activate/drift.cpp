#include "activate/drift.h"

#include <fmt/format.h>

#include "activate/launch.h"

namespace envforge::activate {
namespace {

constexpr std::string_view machine_heading = "envforge-machine 1";

/// It is empty if the record is damaged, or of a later format.
Strings machine_lines(const fs::path& generation) {
  const Strings lines = split(try_read_file(machine_path(generation_of(generation))).value_or(""), '\n');
  return lines.size() < 4 || lines[0] != machine_heading ? Strings() : lines;
}

}  // namespace

fs::path machine_path(const fs::path& generation) {
  return generation / records_folder / "machine";
}

std::string format_machine(const host::Machine& machine, const std::vector<host::Host>& planned,
                           const Environ& env) {
  Strings lines{std::string(machine_heading), host::fingerprint(env).value_or(""), machine.host.summary(),
                machine.host.kind()};
  for (const host::Host& host : planned) {
    if (!has(lines, host.kind())) lines.push_back(host.kind());
  }
  return join(lines, "\n") + "\n";
}

bool has_damaged_machine(const fs::path& generation) {
  const std::string text = try_read_file(machine_path(generation)).value_or("");
  const bool is_later_format = text.starts_with("envforge-machine ") && contains(text, "\n") &&
                               !text.starts_with(std::string(machine_heading) + "\n");
  return !is_later_format &&
         (!text.starts_with(machine_heading) || !text.ends_with('\n') || split(text, '\n').size() < 5);
}

host::Hosts recorded_kinds(const fs::path& generation) {
  const Strings lines = machine_lines(generation);
  host::Hosts hosts;
  for (std::size_t i = 3; i < lines.size(); ++i) {
    const Strings fields = split(lines[i], ' ');
    if (fields.size() < 2) continue;
    host::Host& host =
        hosts.emplace_back(host::Host{"", fields[0] == "wsl2", Version::leading(fields[1]), {}, {}});
    for (std::size_t j = 2; j < fields.size(); ++j) {
      if (const auto capability = parse_capability(fields[j])) host.gpus.push_back({"", *capability});
      host.platform = Platform::parse(fields[j]).value_or(host.platform);
    }
  }
  return hosts;
}

std::optional<std::string> drift_notice(host::ThisMachine& machine, const fs::path& generation,
                                        const std::string& name) {
  const Strings lines = machine_lines(generation);
  if (lines.empty() || lines[1] == host::fingerprint(machine.env())) return std::nullopt;
  const host::Machine& now = machine.detected();
  for (const Finding& finding : now.findings) {
    if (finding.severity == Severity::error) return finding.message + "; " + finding.fix;
  }
  // A host file may give only the driver's branch.
  host::Host on_branch = now.host;
  on_branch.driver = now.host.driver.first(1);
  if (has(lines, now.host.kind()) || has(lines, on_branch.kind())) return std::nullopt;
  return fmt::format(
      "the driver or GPUs have changed since {} was made (then: {}; now: {}); run `envforge regenerate {}`",
      name, lines[2], now.host.summary(), name);
}

}  // namespace envforge::activate
