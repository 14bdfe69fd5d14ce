#include "activate/drift.h"

#include <fmt/format.h>

#include "activate/launch.h"

namespace envforge::activate {
namespace {

constexpr std::string_view machine_heading = "envforge-machine 1";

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

std::optional<std::string> DriftDetector::notice(const fs::path& generation, const std::string& name) {
  const Strings lines = split(try_read_file(machine_path(generation)).value_or(""), '\n');
  if (lines.size() < 4 || lines[0] != machine_heading || lines[1] == fingerprint_) return std::nullopt;
  if (!machine_) machine_ = host::detect(env_);
  for (const Finding& finding : machine_->findings) {
    if (finding.severity == Severity::error) return finding.message + "; " + finding.fix;
  }
  if (has(lines, machine_->host.kind())) return std::nullopt;
  return fmt::format(
      "the driver or GPUs have changed since {} was made (then: {}; now: {}); run `envforge regenerate {}`",
      name, lines[2], machine_->host.summary(), name);
}

}  // namespace envforge::activate
