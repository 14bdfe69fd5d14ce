// A bundle is an uncompressed tar of a mirror, with a manifest, its lock, and a list of contents first.
#pragma once

#include "home/home.h"
#include "os/files.h"
#include "util/reporter.h"

namespace envforge::lab {

/// The folder of a bundle that has envforge.yaml, envforge.lock and the inputs of the build steps.
constexpr const char* bundle_project = "project";

/// Packs every file under `folder`. The bundle appears whole, and replaces only another bundle.
void write_bundle(const fs::path& folder, const fs::path& bundle, bool is_private, Reporter& reporter);
void require_replaceable(const fs::path& bundle);
/// It is the same for all bundles with the same files. Only the list at the start is read.
std::string digest_of_bundle(const fs::path& bundle);

/// Unpacks into the new `folder`, and checks every file against the list.
void open_bundle(const fs::path& bundle, const fs::path& folder, Reporter& reporter);

/// Moves a bundle's project to a folder that lasts, because its build steps may run again. Returns that
/// folder.
fs::path keep_project(const fs::path& project, const Home& home);

}  // namespace envforge::lab
