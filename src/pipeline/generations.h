// Reading a generation that exists.
#pragma once

#include "check/installation.h"
#include "pipeline/workspace.h"
#include "prefix/environment.h"
#include "prefix/recipe.h"

namespace envforge::pipeline {

/// The current generation of an environment. gc leaves it alone for as long as `in_use` is open.
struct HeldGeneration {
  prefix::Generation generation;
  File in_use;
};

HeldGeneration hold_current(const prefix::Environment& environment);

manifest::Manifest stored_manifest(const prefix::Generation& generation, const plan::Matrix& matrix);
/// The host that the generation was planned for.
host::Host stored_host(const prefix::Generation& generation, const plan::Matrix& matrix);
/// The same, but if that record is lost, it warns and gives this machine.
host::Host stored_host_or_own(Workspace& workspace, const prefix::Generation& generation);
/// Reads one copy of that record.
host::Host read_stored_host(const fs::path& file, const plan::Matrix& matrix);
/// What the generation was built from, read from its own copies.
prefix::Recipe stored_recipe(Workspace& workspace, const std::string& name,
                             const prefix::Generation& generation);
/// The generation, as `check` needs to see it.
check::Installation installation_of(Workspace& workspace, const prefix::Generation& generation);

/// Warns if the driver or the GPUs have changed since the generation was made.
void warn_of_drift(Workspace& workspace, const std::string& name, const prefix::Generation& generation);

}  // namespace envforge::pipeline
