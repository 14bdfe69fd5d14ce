// The part of the check that needs no GPU.
#pragma once

#include "check/report.h"
#include "check/smoke_program.h"

namespace envforge::check {

/// Every library is there, is the one that was installed, loads, and has the planned version.
void audit_libraries(const Installation& installation, const LibraryFiles& libraries,
                     const SmokeProgram& smoke, Report& report);

/// What cuBLAS and cuDNN hold for each of `gpus`, by their own fatbin headers.
void audit_code(const Installation& installation, const LibraryFiles& libraries,
                const std::vector<host::Gpu>& gpus, Report& report);

/// Adds the CUDA libraries in a child's memory map to the report. One from outside gets `severity`.
void audit_mapped(const Installation& installation, const Transcript& transcript, Severity severity,
                  Report& report);

}  // namespace envforge::check
