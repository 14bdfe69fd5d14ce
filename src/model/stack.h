#pragma once

#include <string>
#include <vector>

#include "util/version.h"

namespace envforge {

/// One release of a library, as part of a stack.
struct StackLibrary {
  std::string id;
  std::string title;  ///< only for showing; it takes no part in comparisons or hashes
  Version version;
  std::string build{};  ///< such as cu126; empty if the release has only one build

  /// The title, the version and the build, for showing.
  [[nodiscard]] std::string label() const;
  bool operator==(const StackLibrary& other) const {
    return id == other.id && version == other.version && build == other.build;
  }
};

/// The versions that make up an environment. Its libraries share one Python and one CUDA.
/// An empty version means that the stack does not have that part.
struct Stack {
  std::vector<StackLibrary> libraries;
  bool own_wheels = false;  ///< CUDA and cuDNN come as wheels that the libraries require
  Version python;
  Version cuda;
  Version cudnn;
  /// The release of NVIDIA's package that stands in for a newer driver, on the machines that need that.
  Version forward_compat{};

  /// The first library. Its fields are empty if there is none.
  [[nodiscard]] const StackLibrary& framework() const;
  /// Returns null if the stack does not have that library.
  [[nodiscard]] const StackLibrary* find(std::string_view id) const;
  /// All the versions on one line, for showing. Hashes use hashed::stack_text.
  [[nodiscard]] std::string summary() const;
  bool operator==(const Stack&) const = default;
};

/// A stack, and the number of the manifest's row that it was chosen for.
struct Choice {
  std::size_t row = 0;
  Stack stack;

  bool operator==(const Choice&) const = default;
};

}  // namespace envforge
