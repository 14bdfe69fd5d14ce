#pragma once

#include "model/stack.h"
#include "plan/matrix.h"

namespace envforge::plan {

/// A stack, with the rows of the matrix that describe its parts.
struct Candidate {
  Stack stack;
  /// One for each of the stack's libraries. It is null for a library that the matrix has no rows for.
  std::vector<const LibraryRow*> libraries;
  const CudaRow* cuda = nullptr;
  const CudnnRow* cudnn = nullptr;
  bool is_after_date = false;  ///< its framework was released after the request's `as_of`

  /// The row of the first library, or null.
  [[nodiscard]] const LibraryRow* framework() const {
    return libraries.empty() ? nullptr : libraries.front();
  }
  /// The packages that the libraries need and that may be built from source without asking.
  [[nodiscard]] Strings trusted_source_packages() const;
};

/// Finds the rows for a stack, such as a locked one. A version that the matrix lacks takes the row before it.
Candidate look_up(const Matrix& matrix, const Stack& stack);

}  // namespace envforge::plan
