// Judges a job by its samples. It reads no file and starts no process.
#pragma once

#include "doctor/sampler.h"
#include "model/library.h"

namespace envforge::doctor {

enum class JobState { busy, starved, never_used, compiling, stalled, memory_taken, unknown };

std::string_view name_of(JobState state);

struct WatchVerdict {
  JobState state = JobState::unknown;
  Findings findings;
  std::optional<double> utilisation;  ///< the mean, while the job was on the GPU
  double cores = 0;
  std::optional<std::pair<double, double>> stall;  ///< its start and its end, in seconds
};

WatchVerdict judge_job(const Observation& observation, const Libraries& libraries);

}  // namespace envforge::doctor
