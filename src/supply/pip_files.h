// Downloads and builds Python packages as files. That needs pip, because uv can only install them.
#pragma once

#include "clients/clients.h"
#include "clients/indexes.h"
#include "clients/library_index.h"

namespace envforge {

/// Fetches exactly these files into `folder`. For a source package, pip runs its build script: with
/// `build_env`, among the packages of `python`.
void download_pip(const Clients& clients, const Packages& packages, const Indexes& indexes,
                  const fs::path& python, const fs::path& folder, const std::optional<Environ>& build_env,
                  const Strings& options);
/// The options with which pip takes these wheels, though they are for another platform.
Strings options_for_foreign(const Packages& wheels, const Version& python);

/// Builds `source`, a path or a URL, into a wheel in the new `folder`, and returns it. With a mirror, the
/// build tools come from `tools`. A `pure` package gets no compiler.
fs::path build_wheel(const Clients& clients, const std::string& source, const fs::path& python,
                     const fs::path& folder, const fs::path& tools, bool pure);

/// Returns the path in a mirror of the note that names the wheel built from `source` for this Python and
/// platform.
std::string built_note_path(const Package& source, const Version& python, const Platform& platform);
/// Where a mirror keeps that wheel. Two commits of a repository give wheels of one name, so each has its own
/// folder.
std::string built_wheel_path(const Package& source, const Version& python, const std::string& file_name);
std::string format_built_note(const fs::path& mirror, const std::string& wheel_path);
/// Returns the wheel that the mirror has built from `source`, or has copied from its URL. If there is none,
/// it returns `source`.
Package prefer_built(const Locations& locations, const Package& source, const Version& python,
                     const Platform& platform, Reporter& reporter);

}  // namespace envforge
