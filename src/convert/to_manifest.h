#pragma once

#include "convert/imported_file.h"
#include "model/finding.h"
#include "plan/matrix.h"

namespace envforge::convert {

struct Imported {
  std::string manifest;
  Strings left;
  Findings conflicts;  ///< why the manifest, as written, has no stack
};

/// Lifts the framework, CUDA, cuDNN and Python into their keys, and sorts the rest into `pip` and `conda`.
Imported to_manifest(const ImportedFile& input, const std::string& name, const plan::Matrix& matrix);

}  // namespace envforge::convert
