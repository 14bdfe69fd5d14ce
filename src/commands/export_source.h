#pragma once

#include "convert/export.h"
#include "workspace/generations.h"
#include "workspace/hosts.h"

namespace envforge {

/// One stack to export, from an environment or from a lock.
struct ExportSource {
  convert::Exportable exportable;
  Strings left_out;          ///< the secrets of the manifest
  manifest::Manifest whole;  ///< the manifest with its credentials, for asking indexes
  fs::path path;             ///< that of the manifest
  std::string mirror;        ///< the one that the environment was made from
};

/// `given` is an environment's name, a manifest, a lock, or empty for the nearest project. A project is
/// exported from its lock if its environment is missing or behind, or if hosts are described.
ExportSource open_export_source(Workspace& workspace, const std::string& given, const HostOptions& hosts);

}  // namespace envforge
