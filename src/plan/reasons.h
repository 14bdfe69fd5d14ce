#pragma once

#include "manifest/manifest.h"
#include "plan/candidate.h"

namespace envforge::plan {

struct Reason {
  std::string key;  ///< framework, python, cuda, cudnn or package
  std::string choice;
  std::string why;
};

/// Explains why `chosen` was preferred to the other `candidates`.
std::vector<Reason> reasons_for(const Matrix& matrix, const Candidate& chosen,
                                const std::vector<Candidate>& candidates, const manifest::Request& request,
                                const host::Host& host);

}  // namespace envforge::plan
