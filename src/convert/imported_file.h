// Other tools' files, read as lists of packages. Nothing in them is executed.
#pragma once

#include <map>

#include "util/text.h"

namespace envforge::convert {

struct ImportedPackage {
  bool from_conda = false;
  std::string text;  ///< a conda spec or a pip requirement, as written
};

struct ImportedFile {
  std::string name;
  std::vector<ImportedPackage> packages;  ///< in order: a later one replaces an earlier
  std::map<std::string, std::string> variables;
  std::string cuda_build;  ///< "cu118", from an index's address
  Strings left;            ///< what could not be carried, each with why
};

/// Takes environment.yml, requirements.txt, `pip freeze`, `conda list --export`, or shell and .bat lines.
ImportedFile read_imported_file(std::string_view bytes, const std::string& file);

}  // namespace envforge::convert
