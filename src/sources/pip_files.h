// Downloads and builds Python packages as files. That needs pip, because uv can only install them.
#pragma once

#include "sources/clients.h"
#include "sources/library_index.h"

namespace envforge::sources {

/// Fetches exactly these files into `folder`. For a source package, pip runs its build script.
void download_pip(const Clients& clients, const Packages& packages, const std::optional<LibraryIndex>& index,
                  const fs::path& python, const fs::path& folder);

/// Builds `source` into a wheel in the new `folder`, and returns it. With a mirror, the build tools come from
/// `tools`. A `pure` package gets no compiler.
fs::path build_wheel(const Clients& clients, const fs::path& source, const fs::path& python,
                     const fs::path& folder, const fs::path& tools, bool pure);

/// Returns the path in a mirror of the note that names the wheel built from `source` for this Python.
std::string built_note_path(const Package& source, const Version& python);
std::string format_built_note(const fs::path& wheel);
/// Returns the wheel that the mirror has built from `source`. If there is none, it returns `source`.
Package prefer_built(const Locations& locations, const Package& source, const Version& python,
                     Reporter& reporter);

}  // namespace envforge::sources
