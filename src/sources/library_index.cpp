#include "sources/library_index.h"

#include <fmt/format.h>

namespace envforge::sources {

std::string LibraryIndex::address(const Clients& clients) const {
  const std::string copy = clients.variable(library->index->variable);
  return copy.empty() ? "" : fetch::locate(copy, build);
}

Error LibraryIndex::address_needed() const {
  return bad_input(fmt::format("the {} build of {} is on its own index, whose address envforge does not know",
                               build, library->title),
                   fmt::format("set {} to the --index-url on the install page of {}, without its last part",
                               library->index->variable, library->title));
}

Unavailable LibraryIndex::unavailable(Unavailable::Reason reason, const std::string& said) const {
  Unavailable error(
      reason,
      fmt::format("the {} build of {} is not on PyPI, and its own index did not supply it:\n{}", build,
                  library->title, said),
      fmt::format(
          "add --relax to take the nearest build on PyPI{}; or set {} to a copy of that index that has it",
          build == "cpu" ? ", which downloads several GB of CUDA" : "", library->index->variable));
  error.lacks_index_build = true;
  error.may_depend_on_glibc = false;
  return error;
}

std::optional<LibraryIndex> library_index_for(const plan::Matrix& matrix, const plan::Candidate& candidate) {
  for (std::size_t i = 0; i < candidate.libraries.size(); ++i) {
    const StackLibrary& chosen = candidate.stack.libraries[i];
    if (candidate.libraries[i] != nullptr && !candidate.libraries[i]->on_pypi &&
        matrix.libraries.at(chosen.id).index)
      return LibraryIndex{&matrix.libraries.at(chosen.id), chosen.build};
  }
  return std::nullopt;
}

}  // namespace envforge::sources
