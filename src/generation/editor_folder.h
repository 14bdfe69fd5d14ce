// VS Code and PyCharm take each folder directly under a project that has bin/python and pyvenv.cfg for an
// environment. So a project gets such a folder, of links. It is not named .venv, which `uv sync` and Poetry
// would take for their own and empty.
#pragma once

#include "generation/environment.h"

namespace envforge {

/// Makes the folder beside the manifest, or has it lead to this environment. Where the folder cannot be
/// written, or something else has its name, this does nothing.
void link_editor_folder(const Environment& environment, const fs::path& project);
/// Removes it, if it leads to this environment.
void remove_editor_folder(const Environment& environment, const fs::path& project);

}  // namespace envforge
