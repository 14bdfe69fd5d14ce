#pragma once

#include "model/stack.h"
#include "plan/matrix.h"

namespace envforge::plan {

/// The newest build of a GPU package under `pip` that goes with a stack.
struct PlannedPackage {
  std::string name;
  VersionSpec gpus;
  std::int64_t newer_builds = 0;  ///< how many the request allows, but the stack rules out
  /// Set if it needs another major version of cuDNN than the one that the framework pins. That one is then
  /// installed too, which works because the two have different file and symbol names.
  Version second_cudnn;
};

/// A stack, with the rows of the matrix that describe its parts.
struct Candidate {
  Stack stack;
  /// One for each of the stack's libraries. It is null for a library that the matrix has no rows for.
  std::vector<const LibraryRow*> libraries;
  const CudaRow* cuda = nullptr;
  const CudnnRow* cudnn = nullptr;
  bool is_after_date = false;  ///< its framework was released after the request's `as_of`
  std::vector<PlannedPackage> packages{};
  /// Both are null unless the stack has the forward-compatibility package, and the tables know its release.
  const ForwardCompatRow* forward_compat = nullptr;
  const host::GpuCatalog* catalog = nullptr;

  /// The row of the first library, or null.
  [[nodiscard]] const LibraryRow* framework() const {
    return libraries.empty() ? nullptr : libraries.front();
  }
  /// Returns null if the stack does not have that library.
  [[nodiscard]] const LibraryRow* row_of(const std::string& id) const;
  /// The place in `libraries` of the one whose own requirements fix the wheels of CUDA and cuDNN, if one
  /// does.
  [[nodiscard]] std::optional<std::size_t> pinning_library() const;
  /// The packages that the libraries need and that may be built from source without asking.
  [[nodiscard]] Strings trusted_source_packages() const;
};

/// Finds the rows for a stack, such as a locked one. A version that the matrix lacks takes the row before it.
Candidate look_up(const Matrix& matrix, const Stack& stack);
/// The same, in the tables of another platform.
inline Candidate look_up(const Matrix& matrix, const Stack& stack, const Platform& platform) {
  return look_up(matrix.for_platform(platform), stack);
}

}  // namespace envforge::plan
