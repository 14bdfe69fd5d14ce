// Lists the stacks that a request allows, before any host is considered.
#pragma once

#include "manifest/manifest.h"
#include "model/finding.h"
#include "plan/candidate.h"

namespace envforge::plan {

struct Candidates {
  std::vector<Candidate> stacks;
  Findings conflict;  ///< if there is no stack: two things in the request that exclude each other
};

Candidates candidates_for(const Matrix& matrix, const manifest::Request& request);

/// The Pythons that could take the place of the candidate's: the older ones from the nearest down, then the
/// newer ones.
std::vector<Version> other_pythons(const Matrix& matrix, const Candidate& candidate,
                                   const manifest::Request& request);

/// Whether a source that the request accepts is known to have this CUDA and cuDNN.
bool is_obtainable(const Candidate& candidate, manifest::Source source);

/// Warnings about a stack that hold on every host: untested, unknown or hard to get.
Findings stack_warnings(const Matrix& matrix, const Candidate& candidate, const manifest::Request& request);

}  // namespace envforge::plan
