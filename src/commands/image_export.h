// The use case that writes an environment and its project as a container image.
#pragma once

#include "generation/generation.h"
#include "lab/project_files.h"
#include "workspace/fetching.h"
#include "workspace/workspace.h"

namespace envforge {

/// The files of its project that an exported environment needs. With `all`, they are all that git would
/// track, if the manifest's folder is a project.
lab::ProjectFiles project_files_of(Workspace& workspace, const fs::path& path, const lock::Entry& entry,
                                   const manifest::Manifest& manifest, const fs::path& work, bool all);

struct ExportedImage {
  std::string digest;
  std::size_t project_files = 0;
  Strings left_out;
};

/// It replaces a file that is no image only with `force`.
ExportedImage export_image(Workspace& workspace, const std::string& name, const fs::path& file,
                           const SourceOptions& sources, bool force);

}  // namespace envforge
