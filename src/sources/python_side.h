// Resolves the interpreter and the Python packages of a stack, so that the two agree.
#pragma once

#include "sources/resolve.h"

namespace envforge::sources {

struct PythonSide {
  Version python;  ///< another than the plan's, if that one lacks wheels
  Packages interpreter;
  Packages packages;
  Packages build_tools;
  Strings extensions;
};

/// `cuda_wheels` are the requirements for the parts of CUDA that come as wheels. This may throw
/// OtherLibraryNeeded, OtherStackNeeded and CompilerNeeded. `aside` gives the stack alone, with the given
/// Python.
PythonSide resolve_python(Supplier& supplier, const plan::Matrix& matrix, const manifest::Request& request,
                          const plan::Candidate& candidate, const Strings& cuda_wheels,
                          const ResolveOptions& options,
                          const std::function<BuildEnvironment(const Version&)>& aside);

/// Throws Unavailable unless the index has wheels for these requirements.
void require_wheels(Supplier& supplier, const plan::Matrix& matrix, const Stack& stack,
                    const Strings& requirements, const Platform& platform);

}  // namespace envforge::sources
