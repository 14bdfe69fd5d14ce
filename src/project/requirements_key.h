// The `requirements` key, with which a manifest follows the project's own dependency files.
#pragma once

#include "os/files.h"
#include "plan/matrix.h"

namespace envforge::project {

enum class Reading {
  current,
  /// A conda package for Python is taken from PyPI, whether or not its name is known there. Build switches,
  /// mim, the Python of a venv and pixi's tables are not read.
  of_second_release,
  of_first_release,  ///< as release 0.1.0 read those files, which is what the digests in its locks stand for
};

/// Parses a manifest, and merges in the files and the base that it names. If there are any, the result's text
/// has their contents in place of the key, so that a copy of it needs none of them.
manifest::Manifest parse_with_requirements(std::string_view bytes, const fs::path& file,
                                           const plan::Matrix& matrix, Reading reading = Reading::current);

}  // namespace envforge::project
