// The keys of a manifest, as they follow from what a project asks for.
#pragma once

#include "plan/matrix.h"
#include "project/dependencies.h"

namespace envforge::project {

struct Draft {
  /// A version, and how firmly the project asks for it. A firmer one replaces a weaker.
  struct Wish {
    enum class Strength { hint, build, explicit_version };
    std::string value;
    Strength strength = Strength::hint;
  };

  std::string framework;
  VersionSpec framework_version;
  std::vector<manifest::Framework> further_frameworks;
  std::map<std::string, Wish> versions;  ///< for python, cuda and cudnn
  bool toolchain = false;
  bool nccl = false;
  manifest::Requirements pip;
  manifest::Requirements constraints;
  manifest::Requirements overrides;
  std::map<std::string, std::string> conda;  ///< specs by name
  Places places;
  Strings left;

  void wish(const std::string& key, const std::string& value, Wish::Strength strength);
};

/// Lifts the framework, CUDA, cuDNN and Python into their keys, and sorts the rest into `pip` and `conda`.
/// `framework` is empty to take the one that the project uses.
Draft make_draft(const Dependencies& found, const plan::Matrix& matrix, const std::string& framework = {});

}  // namespace envforge::project
