// What the use cases that may download or build have in common.
#pragma once

#include "build/consent.h"
#include "supply/supplier.h"
#include "workspace/workspace.h"

namespace envforge {

struct SourceOptions {
  std::string mirror;  ///< a URL, a folder, `none`, or empty to use the configured one
  bool offline = false;
  bool allow_build = false;
};

/// Uses the mirror of the options, or else the configured one, or else `earlier_mirror`.
/// A mirror that is `being_filled` is never used as its own source.
Locations choose_locations(Workspace& workspace, const SourceOptions& options,
                           const std::string& earlier_mirror = {}, const fs::path& being_filled = {});
/// Adds the places that the manifest at `path` names itself.
Locations with_manifest(Locations locations, const manifest::Manifest& manifest, const fs::path& path);
/// From this call on, Ctrl-C makes long work throw Interrupted, so that it can clean up.
Supplier open_supplier(Workspace& workspace, Locations locations, Depth depth = Depth::quick);
build::Consent consent_for(Workspace& workspace, const SourceOptions& options);

}  // namespace envforge
