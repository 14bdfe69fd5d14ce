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

const LibraryRow* row_for(const std::vector<LibraryRow>& rows, const StackLibrary& library) {
  const LibraryRow* found = nullptr;
  std::pair<bool, Version> best;
  for (const LibraryRow& row : rows) {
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

const LibraryRow* Candidate::row_of(const std::string& id) const {
  const auto found = std::ranges::find_if(
      libraries, [&](const LibraryRow* row) { return row != nullptr && row->name == id; });
  return found == libraries.end() ? nullptr : *found;
}

std::optional<std::size_t> Candidate::pinning_library() const {
  if (!stack.own_wheels) return std::nullopt;
  std::optional<std::size_t> found;
  int strongest = 0;
  for (std::size_t i = 0; i < libraries.size(); ++i) {
    const LibraryRow* row = libraries[i];
    if (row == nullptr || row->wheels != LibraryRow::Wheels::fixed) continue;
    // One that cannot do without its wheels comes first, and then one whose wheels are those of the stack.
    const int claim = row->bare.empty() ? 3 : (stack.cuda.starts_with(row->tested_cuda) ? 2 : 1);
    if (claim > strongest) found = i;
    strongest = std::max(strongest, claim);
  }
  return found;
}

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
  if (const auto row =
          std::ranges::find(matrix.forward_compat, stack.forward_compat, &ForwardCompatRow::version);
      row != matrix.forward_compat.end()) {
    candidate.forward_compat = &*row;
    candidate.catalog = &matrix.gpus;
  }
  for (const StackLibrary& library : stack.libraries)
    candidate.libraries.push_back(
        row_for(stack.cuda.empty() ? matrix.cpu_rows_of(library.id) : matrix.rows_of(library.id), library));
  return candidate;
}

}  // namespace envforge::plan
