// Which project an environment belongs to. Two projects never take each other's unasked.
#pragma once

#include "generation/environment.h"
#include "workspace/workspace.h"

namespace envforge {

/// The path by which a generation records its manifest.
fs::path source_path(const fs::path& manifest_path);
bool is_made_from_file(const Generation& generation, const fs::path& manifest_path);

/// The name of the project's environment. It is the manifest's own, unless the project has made one with
/// --name.
std::string environment_of(const Home& home, const fs::path& manifest_path, const std::string& own_name);

/// `wanted`, or the same with a number if another project has an environment of that name.
std::string free_name(const Home& home, const fs::path& manifest_path, const std::string& wanted);

/// Returns whether the environment is another project's. In that case it throws, unless `may_take_over` is
/// set. `source` is as a Recipe has it.
bool claim_name(const Home& home, const Environment& environment, const fs::path& source,
                const manifest::Manifest& manifest, bool may_take_over);

/// In a second clone or worktree, an environment that is given by name still imports the code of the first.
void warn_of_other_project(Workspace& workspace, const std::string& name);

}  // namespace envforge
