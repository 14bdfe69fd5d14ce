// What an install needs the user's consent for. A stranger may have written the lock, so none of it rests on
// what that says of a package's origin.
#pragma once

#include "build/consent.h"
#include "generation/builder.h"
#include "install/stack_jobs.h"

namespace envforge {

/// The result asks PyPI, unless the package can only be fetched from there. It refers to its arguments.
build::IsPublic public_packages(const lock::Entry& entry, const manifest::Request& request,
                                Supplier& supplier);

/// The steps, the variables and the build scripts, which are known before anything is fetched.
std::vector<build::CodeToApprove> code_to_run(const StackJob& job, const plan::Matrix& matrix,
                                              Supplier& supplier);

/// The packages of a stack that has just been linked which would replace pip, or hide a program of the
/// system.
std::vector<build::CodeToApprove> replacements_in(const GenerationBuilder& stack, const StackJob& job,
                                                  Supplier& supplier);

}  // namespace envforge
