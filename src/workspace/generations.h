// Reading a generation that exists.
#pragma once

#include "activate/choosing.h"
#include "check/installation.h"
#include "generation/environment.h"
#include "generation/recipe.h"
#include "workspace/workspace.h"

namespace envforge {

/// One stack of an environment's current generation. gc leaves it alone for as long as `in_use` is open.
struct HeldGeneration {
  Generation generation;
  File in_use;
  activate::Chosen chosen{};
};

/// Gives the stack that fits this machine, or else the first.
HeldGeneration hold_current(Workspace& workspace, const Environment& environment);
/// Gives the stack that `host` would take.
HeldGeneration hold_current_for(Workspace& workspace, const Environment& environment, const host::Host& host);
/// The generation's stack for this machine. Where damage keeps that from being told, it is the first.
Generation own_stack(Workspace& workspace, const Generation& generation);

manifest::Manifest stored_manifest(const Generation& generation, const plan::Matrix& matrix);
/// The host that the generation was planned for.
host::Host stored_host(const Generation& generation, const plan::Matrix& matrix);
/// The same, but if that record is lost, it warns and gives this machine.
host::Host stored_host_or_own(Workspace& workspace, const Generation& generation);
/// Reads one copy of that record.
host::Host read_stored_host(const fs::path& file, const plan::Matrix& matrix);
/// What the generation was built from, read from its own copies.
Recipe stored_recipe(Workspace& workspace, const std::string& name, const Generation& generation);
/// The generation, as `check` needs to see it.
check::Installation installation_of(Workspace& workspace, const Generation& generation);

/// `env`, with what keeps bin/python in this stack on any machine.
Environ held_to_stack(const Generation& stack, Environ env);

/// Warns if no stack fits this machine, or if the driver or the GPUs have changed since the generation was
/// made.
void warn_of_machine(Workspace& workspace, const std::string& name, const activate::Chosen& chosen);

}  // namespace envforge
