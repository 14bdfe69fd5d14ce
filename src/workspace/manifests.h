// Finding and reading manifests.
#pragma once

#include "os/files.h"
#include "plan/matrix.h"

namespace envforge {

constexpr const char* default_manifest = "envforge.yaml";

/// The manifest that the user means by a file, by a folder, or by nothing.
fs::path find_manifest(const fs::path& given);
manifest::Manifest load_manifest(const fs::path& path, const plan::Matrix& matrix);
/// For a command that may not change the lock. If an earlier release wrote that, and read the manifest
/// otherwise, this is the manifest as it did.
manifest::Manifest load_manifest_as_locked(const fs::path& path, const plan::Matrix& matrix);

/// `given` if it is not empty, or else the valid name that is nearest to `fallback`.
std::string choose_name(const std::string& given, const std::string& fallback);

/// A manifest and a link to it are one project, so this returns the manifest. But a link is a project of its
/// own if it has a lock beside it, or if it is in another folder and the manifest has paths, which start at
/// the link.
fs::path follow_link(const fs::path& manifest);

}  // namespace envforge
