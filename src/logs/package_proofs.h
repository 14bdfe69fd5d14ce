// Finds the packages in a pasted list that do not go with the framework, the GPU or Python.
#pragma once

#include "logs/proofs.h"

namespace envforge::logs {

void add_faults_of_packages(const Circumstances& facts, const PackageCommands& commands,
                            std::vector<Proof>& proofs);

}  // namespace envforge::logs
