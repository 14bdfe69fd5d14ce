// After a rollback the environment is behind its project on purpose, so `run` must leave it there.
#pragma once

#include "pipeline/workspace.h"
#include "prefix/generation.h"

namespace envforge::pipeline {

/// Notes that `generation` is about to become current again. With `holds`, it stays so for as long as the
/// manifest that `from` was made from, and its lock, are as they are now.
void record_rollback(Workspace& workspace, const prefix::Generation& from,
                     const prefix::Generation& generation, bool holds);
bool is_held_by_rollback(const prefix::Generation& generation, const manifest::Manifest& manifest,
                         const fs::path& manifest_path);
/// From now on the generation follows its project again.
void end_rollback(const prefix::Generation& generation);

}  // namespace envforge::pipeline
