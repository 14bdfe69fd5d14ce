// The interpreter and the manifest's other conda packages, which are solved together.
#pragma once

#include "manifest/manifest.h"
#include "resolve/resolve.h"
#include "resolve/solver.h"

namespace envforge {

/// The packages of `earlier` keep their builds where they can. `more` are further specs. With `relax`, a
/// failure carries the pins that would have to move.
Result<std::vector<CondaRecord>> solve_interpreter(Solver& solver, const manifest::Request& request,
                                                   const Version& python, const Platform& platform,
                                                   const Strings& more = {}, bool relax = false,
                                                   const Packages& earlier = {});

/// The interpreter of the earlier entry, if that is for this platform and this Python.
Packages earlier_interpreter(const Conditions& conditions, const Version& python);
/// The same if it still serves, and otherwise a new one.
Result<std::vector<CondaRecord>> interpreter_for(Solver& solver, const plan::Matrix& matrix,
                                                 const Conditions& conditions, const Version& python);

/// Records for packages that were locked earlier. Of their dependencies, only the one on Python is known.
std::vector<CondaRecord> records_of(const Packages& locked);

/// The Python packages that come with the manifest's `conda` list, by their names on PyPI.
std::map<std::string, Package> python_packages_in(const std::vector<CondaRecord>& records);
Stop refuse_framework_from_conda(const Package& package, const Stack& stack, const Libraries& libraries);

}  // namespace envforge
