#include "plan/candidate.h"

namespace envforge::plan {

namespace {

template <class Row>
const Row* at_or_before(const std::vector<Row>& rows, const Version& version) {
  const Row* found = &rows.front();
  for (const Row& row : rows) {
    if (row.version.first(version.size()) <= version) found = &row;
  }
  return found;
}

const LibraryRow* row_for(const Matrix& matrix, const StackLibrary& library) {
  const LibraryRow* found = nullptr;
  std::pair<bool, Version> best;
  for (const LibraryRow& row : matrix.rows_of(library.id)) {
    if (found == nullptr) found = &row;
    for (const Version& release : row.releases) {
      const std::pair fit{row.build == library.build, release};
      if (release <= library.version && fit > best) {
        best = fit;
        found = &row;
      }
    }
  }
  return found;
}

}  // namespace

Strings Candidate::trusted_source_packages() const {
  Strings names;
  for (const LibraryRow* row : libraries) {
    if (row != nullptr) append(names, row->source_only);
  }
  return names;
}

Candidate look_up(const Matrix& matrix, const Stack& stack) {
  Candidate candidate{stack,
                      {},
                      at_or_before(matrix.cuda, stack.cuda),
                      stack.cudnn.empty() ? nullptr : at_or_before(matrix.cudnn, stack.cudnn)};
  for (const StackLibrary& library : stack.libraries) candidate.libraries.push_back(row_for(matrix, library));
  return candidate;
}

}  // namespace envforge::plan
