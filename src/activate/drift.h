// Noticing that the machine has changed under an environment.
#pragma once

#include "host/detect.h"

namespace envforge::activate {

fs::path machine_path(const fs::path& generation);
bool has_damaged_machine(const fs::path& generation);

/// Returns the record of the machine that a generation was made or last regenerated on. It lists the
/// `planned` hosts too, so that an environment made on a login node gives no warning on the nodes that it is
/// for.
std::string format_machine(const host::Machine& machine, const std::vector<host::Host>& planned,
                           const Environ& env);

/// Compares generations with this machine. The driver is asked only if files show a change, and only once.
class DriftDetector {
 public:
  explicit DriftDetector(const Environ& env) : env_(env), fingerprint_(host::fingerprint(env)) {}

  /// One line for the user. It is absent if the machine has not changed.
  std::optional<std::string> notice(const fs::path& generation, const std::string& name);

 private:
  const Environ& env_;
  std::optional<std::string> fingerprint_;
  std::optional<host::Machine> machine_;
};

}  // namespace envforge::activate
