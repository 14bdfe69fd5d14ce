#include "generation/recipe.h"

#include <fmt/format.h>

#include "util/hash.h"

namespace envforge {

std::string Recipe::digest() const {
  std::string text = fmt::format("{}\n{}\n{}", manifest::digest(manifest), wsl2, lock::hash_text(entry));
  // A folder under `pip` is another folder once the project has moved.
  for (const Package& package : entry.python) {
    if (std::holds_alternative<LocalPath>(package.origin)) text += source.parent_path().string() + "\n";
  }
  if (!request().python_path.empty()) text += source.parent_path().string() + "\n";
  text += join(request().editable_repositories, "\n");
  return sha256_of(text);
}

}  // namespace envforge
