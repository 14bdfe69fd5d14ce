#pragma once

#include "pipeline/workspace.h"
#include "prefix/builder.h"
#include "sources/supplier.h"

namespace envforge::pipeline {

/// Fetches what the store lacks, and installs every package of the recipe into the new generation.
/// Returns whether a package had to be built from source.
bool fill_generation(prefix::GenerationBuilder& builder, const prefix::Recipe& recipe,
                     const plan::Matrix& matrix, sources::Supplier& supplier);

}  // namespace envforge::pipeline
