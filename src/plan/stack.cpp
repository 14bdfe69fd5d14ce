#include "plan/stack.h"

#include <fmt/format.h>

#include "manifest/requirement.h"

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

const FrameworkRow* framework_row(const Matrix& matrix, const Stack& stack) {
  const FrameworkRow* found = nullptr;
  std::pair<bool, Version> best;
  for (const FrameworkRow& row : matrix.framework(stack.framework)) {
    if (found == nullptr) found = &row;
    for (const Version& release : row.releases) {
      const std::pair fit{row.build == stack.build, release};
      if (release <= stack.framework_version && fit > best) {
        best = fit;
        found = &row;
      }
    }
  }
  return found;
}

}  // namespace

std::string Stack::framework_label() const {
  return fmt::format("{} {}{}", manifest::framework_title(framework), framework_version.text(),
                     build.empty() ? "" : " (" + build + ")");
}

std::string Stack::summary() const {
  Strings parts;
  if (!framework.empty()) parts.push_back(framework_label());
  if (!python.empty()) parts.push_back("Python " + python.text());
  parts.push_back("CUDA " + cuda.text());
  if (!cudnn.empty()) parts.push_back("cuDNN " + cudnn.text());
  return join(parts, ", ");
}

Candidate look_up(const Matrix& matrix, const Stack& stack) {
  return {stack, framework_row(matrix, stack), at_or_before(matrix.cuda, stack.cuda),
          stack.cudnn.empty() ? nullptr : at_or_before(matrix.cudnn, stack.cudnn)};
}

}  // namespace envforge::plan
