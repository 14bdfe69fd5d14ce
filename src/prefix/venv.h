#pragma once

#include "model/package.h"
#include "os/files.h"

namespace envforge::prefix {

/// A generation is itself a venv. That way IDEs recognise it, and every script's #! line leads to the
/// launcher.
class Venv {
 public:
  /// `interpreter` is the store's folder that holds `packages`.
  Venv(fs::path root, fs::path interpreter, const Packages& packages);

  [[nodiscard]] const fs::path& root() const { return root_; }
  /// Such as 3.12.
  [[nodiscard]] std::string series() const;
  [[nodiscard]] fs::path python() const { return root_ / "bin/python"; }
  [[nodiscard]] fs::path real_python() const { return interpreter_ / "bin/python"; }
  /// Relative to the generation.
  [[nodiscard]] std::string site_packages() const { return "lib/python" + series() + "/site-packages"; }

  void create() const;
  /// Makes the modules and programs of the manifest's `conda` packages available in the venv.
  /// Returns the path of the file that it writes into site-packages.
  [[nodiscard]] std::string expose_conda_packages(const Strings& asked) const;

 private:
  fs::path root_;
  fs::path interpreter_;
  std::string version_;
};

}  // namespace envforge::prefix
