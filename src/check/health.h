// Judges the figures that the deep check has measured. docs/deep-check.md gives the source of each threshold.
#pragma once

#include "check/report.h"

namespace envforge::check {

/// Adds to the run's note what could not be judged. `group` has the runs of the same part on GPUs of the same
/// model. A finding blames the hardware only if NVIDIA's own diagnostic would, or if another of them does
/// much better.
Findings judge_figures(PartRun& run, const std::vector<const PartRun*>& group);

}  // namespace envforge::check
