// From another tool's files to a manifest.
#pragma once

#include "locking/relax.h"
#include "workspace/document.h"
#include "workspace/hosts.h"
#include "workspace/workspace.h"

namespace envforge {

struct ImportOptions {
  std::string source;   ///< a file, a project's folder, or `-` for the standard input
  std::string name{};   ///< empty to take the one in the files, or their folder's
  std::string as_of{};  ///< a date, `none`, or empty to take a folder's last commit
  Strings extras{};
  fs::path
      output{};  ///< where the manifest will be saved, which its paths start at; empty for the current folder
};

Document import_project(Workspace& workspace, const ImportOptions& options);

/// Finds the manifest as find_manifest does. A folder that has none, or another tool's file, is imported
/// first. With `save`, the result is written beside the project's files.
ManifestFile open_or_import(Workspace& workspace, const fs::path& given, bool save);

}  // namespace envforge
