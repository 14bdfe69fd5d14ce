#include "clients/library_index.h"

#include <fmt/format.h>

namespace envforge {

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

std::optional<LibraryIndex> library_index_for(const plan::Matrix& matrix, const plan::Candidate& candidate) {
  for (std::size_t i = 0; i < candidate.libraries.size(); ++i) {
    const StackLibrary& chosen = candidate.stack.libraries[i];
    if (candidate.libraries[i] != nullptr && !candidate.libraries[i]->on_pypi &&
        matrix.libraries.at(chosen.id).index)
      return LibraryIndex{&matrix.libraries.at(chosen.id), chosen.build};
  }
  return std::nullopt;
}

}  // namespace envforge
