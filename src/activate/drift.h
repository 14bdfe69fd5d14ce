// Noticing that the machine has changed under an environment.
#pragma once

#include "host/detect.h"

namespace envforge::activate {

fs::path machine_path(const fs::path& generation);
bool has_damaged_machine(const fs::path& generation);

/// Returns the record of the machine that a generation was made or last regenerated on. It lists the
/// `planned` hosts too, so that an environment made on a login node gives no warning on the nodes that it is
/// for.
std::string format_machine(const host::Machine& machine, const host::Hosts& planned, const Environ& env);
/// The drivers and compute capabilities in that record, as hosts without a name. The machine's own is first.
host::Hosts recorded_kinds(const fs::path& generation);

/// One line for the user, if the machine has changed. The driver is asked only if files show a change.
std::optional<std::string> drift_notice(host::ThisMachine& machine, const fs::path& generation,
                                        const std::string& name);

}  // namespace envforge::activate
