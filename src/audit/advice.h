// What to do about a package that does not fit.
#pragma once

#include "audit/parts.h"
#include "plan/matrix.h"

namespace envforge::audit {

/// Who installs the environment's packages, which decides the wording of a fix.
enum class Installer { envforge, pip, conda };

class Advice {
 public:
  Advice(const plan::Matrix& matrix, const std::vector<PackageParts>& packages, const host::Host& host,
         Installer installer);

  /// The CUDA major version that the environment is built around: its framework's, or else its runtime's.
  [[nodiscard]] unsigned cuda() const { return cuda_; }
  [[nodiscard]] std::string other_build(const PackageParts& package) const;
  /// For a library of NVIDIA's that the environment lacks.
  [[nodiscard]] std::string add_library(const std::string& name, unsigned cuda) const;
  [[nodiscard]] std::string rebuild(const PackageParts& package, const std::string& against) const;
  [[nodiscard]] std::string reinstall(const std::string& name) const;
  /// The component of CUDA that has this library, or null.
  [[nodiscard]] const plan::Component* component_with(const std::string& library) const;

 private:
  [[nodiscard]] bool suits_host(const Stack& stack) const;

  const plan::Matrix& matrix_;
  const host::Host& host_;
  Installer installer_;
  unsigned cuda_ = 0;
  bool has_gpu_framework_ = false;
  Stack installed_;
};

}  // namespace envforge::audit
