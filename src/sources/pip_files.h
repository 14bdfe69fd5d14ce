// Python packages as files, through pip: uv can only install them.
#pragma once

#include "lock/lock.h"
#include "sources/clients.h"

namespace envforge::sources {

/// Fetches exactly these files into `folder`. For a source package, pip runs its build script.
void download_pip(const Clients& clients, const lock::Packages& packages, const fs::path& python,
                  const fs::path& folder);

/// Builds `source` into a wheel in the new `folder`, and returns it. With a mirror, the build tools come from
/// `tools`. A `pure` package gets no compiler.
fs::path build_wheel(const Clients& clients, const fs::path& source, const fs::path& python,
                     const fs::path& folder, const fs::path& tools, bool pure);

/// In a mirror, the note that names the wheel which was built from `source` for this Python.
std::string built_note_path(const lock::Package& source, const Version& python);
std::string format_built_note(const fs::path& wheel);
/// The wheel that the mirror has in place of `source`, or else `source`.
lock::Package prefer_built(const Locations& locations, const lock::Package& source, const Version& python,
                           Reporter& reporter);

}  // namespace envforge::sources
