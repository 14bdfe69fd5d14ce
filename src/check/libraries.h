// The part of the check that needs no GPU.
#pragma once

#include "check/report.h"
#include "check/smoke_program.h"

namespace envforge::check {

/// Checks that every library is there, is the one that was installed, loads, and has the planned version.
void audit_libraries(const Installation& installation, const LibraryFiles& libraries,
                     const SmokeProgram& smoke, Report& report);

/// Reads from the files of cuBLAS and cuDNN whether they have code for each of `gpus`.
void audit_code(const Installation& installation, const LibraryFiles& libraries,
                const std::vector<host::Gpu>& gpus, Report& report);

/// Adds the CUDA libraries that a child process has loaded to the report. A library from outside the
/// installation becomes a finding with this `severity`.
void audit_mapped(const Installation& installation, const Transcript& transcript, Severity severity,
                  Report& report);

}  // namespace envforge::check
