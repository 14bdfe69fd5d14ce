#include "prefix/recipe.h"

#include <fmt/format.h>

#include "util/hash.h"

namespace envforge::prefix {

std::string Recipe::digest() const {
  return sha256_of(fmt::format("{}\n{}\n{}", manifest::digest(manifest), wsl2, lock::entry_text_v1(entry)));
}

}  // namespace envforge::prefix
