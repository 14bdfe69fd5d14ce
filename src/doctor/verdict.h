// What the samples of a job come to. Pure.
#pragma once

#include "doctor/sampler.h"

namespace envforge::doctor {

struct WatchVerdict {
  std::string name;  ///< busy, starved, never-used, compiling, stalled, memory-taken or unknown
  Findings findings;
  std::optional<double> utilisation;  ///< the mean, while the job was on the GPU
  double cores = 0;
};

WatchVerdict judge_job(const Observation& observation);

}  // namespace envforge::doctor
