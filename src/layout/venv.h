#pragma once

#include "model/package.h"
#include "os/conventions.h"
#include "os/files.h"

namespace envforge {

/// A generation is itself a venv. That way IDEs recognise it, and every script's #! line leads to the
/// launcher.
class Venv {
 public:
  /// `interpreter` is the store's folder that holds `packages`.
  Venv(fs::path root, fs::path interpreter, const Packages& packages);

  [[nodiscard]] const fs::path& root() const { return root_; }
  /// Such as 3.12.
  [[nodiscard]] std::string series() const;
  [[nodiscard]] fs::path python() const { return python_of_venv(root_); }
  [[nodiscard]] fs::path real_python() const { return python_of_conda(interpreter_); }
  /// Relative to the generation.
  [[nodiscard]] std::string site_packages() const {
    return on_windows ? "Lib/site-packages" : "lib/python" + series() + "/site-packages";
  }

  /// Returns the paths of the files that it writes into site-packages.
  [[nodiscard]] Strings create() const;
  /// From now on, python is this program.
  void start_through(const fs::path& launcher) const;

 private:
  [[nodiscard]] Strings create_on_windows() const;

  fs::path root_;
  fs::path interpreter_;
  std::string version_;
};

}  // namespace envforge
