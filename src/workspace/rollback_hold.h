// After a rollback the environment is behind its project on purpose, so `run` must leave it there.
#pragma once

#include "generation/generation.h"
#include "workspace/workspace.h"

namespace envforge {

/// Notes that `generation` is about to become current again. With `holds`, it stays so for as long as the
/// manifest that `from` was made from, and its lock, are as they are now.
void record_rollback(Workspace& workspace, const Generation& from, const Generation& generation, bool holds);
bool is_held_by_rollback(const Generation& generation, const manifest::Manifest& manifest,
                         const fs::path& manifest_path);
/// From now on the generation follows its project again.
void end_rollback(const Generation& generation);

}  // namespace envforge
