// Works out why a child process failed, what would fix it, and whether the host or the environment is at
// fault.
#pragma once

#include "check/report.h"
#include "check/transcript.h"

namespace envforge::check {

/// `what` says what was being done. `name` is the library's name for the status, or "exception". `detail` is
/// the error's text.
Faults diagnose(const std::string& what, const std::string& name, const std::string& detail,
                const std::string& repair);

/// The fault for a GPU that has too little free memory.
Faults out_of_memory(const std::string& message);

/// The finding for a library that cannot be loaded on a machine with no driver. That is not an error.
Finding needs_driver(const std::string& what);

/// Returns no fault if the child finished. Otherwise it describes the failure, crash or hang, and the step
/// that it happened in.
Faults diagnose_ending(const std::string& who, const Transcript& transcript, const std::string& repair);

}  // namespace envforge::check
