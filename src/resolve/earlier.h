// What an earlier entry of the lock already has right, so that resolving need not ask a source for it again.
#pragma once

#include "clients/conda.h"
#include "lock/lock.h"
#include "plan/candidate.h"

namespace envforge {

/// Whether it has the same parts of the same CUDA and cuDNN, from sources that the request still accepts.
bool has_same_cuda(const lock::Entry& earlier, const plan::Matrix& matrix, const manifest::Request& request,
                   const plan::Candidate& candidate, bool prefer_wheels);

/// Whether its interpreter was solved for the same `conda` list, and has a Python that the request accepts.
bool has_same_interpreter(const lock::Entry& earlier, const plan::PackageFacts& facts,
                          const manifest::Request& request);

/// The versions that the Python solver should keep.
Packages versions_to_keep(const lock::Entry& earlier);

/// Calls `solve` with further specs, which hold the packages of `earlier` at their builds as far as that has
/// a solution. `asked` are the specs that must hold.
CondaAnswer solve_keeping(const Packages& earlier, const Strings& asked,
                          const std::function<CondaAnswer(const Strings&)>& solve);

}  // namespace envforge
