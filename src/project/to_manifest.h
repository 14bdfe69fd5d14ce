// Writes what a project asks for as a manifest.
#pragma once

#include "model/finding.h"
#include "plan/matrix.h"
#include "project/dependencies.h"

namespace envforge::project {

struct ManifestOptions {
  std::string name;
  fs::path folder;  ///< where the manifest will be, which its paths start at
  std::optional<Date> as_of{};
  Strings code{};
  bool is_whole_project = false;  ///< so it needs no CUDA unless it shows that it does
  std::string framework{};        ///< empty to take the one that the project uses
};

struct Imported {
  std::string manifest;  ///< empty if the project asks for nothing
  Strings left;
  Findings conflicts;  ///< why the manifest, as written, has no stack
};

/// The manifest `whole`, which names `file` under `requirements` in place of all that `followed` has from
/// that file.
std::string following(const std::string& file, const std::string& whole, const std::string& followed,
                      bool keeps_framework);

Imported to_manifest(const Dependencies& found, const ManifestOptions& options, const plan::Matrix& matrix);

}  // namespace envforge::project
