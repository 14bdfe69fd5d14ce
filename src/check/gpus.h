#pragma once

#include "check/report.h"
#include "check/smoke_program.h"
#include "host/detect.h"
#include "util/reporter.h"

namespace envforge::check {

/// A GPU or MIG instance that this process may use, and how the smoke program selects it.
struct Target {
  host::Device device;
  int index = 0;
  Environ env;
};

/// Returns the GPUs to train on. If there are none, it adds the reason to the report.
std::vector<Target> find_targets(const Installation& installation, const SmokeProgram& smoke,
                                 const host::Machine& machine, Report& report);

void train_on(const Target& target, const Installation& installation, const SmokeProgram& smoke,
              Report& report);

}  // namespace envforge::check
