#include "generation/recipe.h"

#include <fmt/format.h>

#include "manifest/location.h"
#include "manifest/requirement.h"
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
  return sha256_of(text + base.string());
}

bool Recipe::has_cuda_of_base() const {
  return !base.empty() && std::ranges::is_permutation(entry.cuda, base_entry.cuda) &&
         std::ranges::is_permutation(entry.toolchain, base_entry.toolchain);
}

lock::Entry Recipe::own_entry() const {
  lock::Entry own = entry;
  if (base.empty()) return own;
  std::erase_if(own.python, [&](const Package& package) {
    const auto other = std::ranges::find(base_entry.python, package.name, &Package::name);
    if (other == base_entry.python.end()) return false;
    // The two locks write the path of one folder differently, each from its own manifest.
    const auto* local = std::get_if<LocalPath>(&package.origin);
    if (local == nullptr || !local->sha256.empty()) return other->content_id() == package.content_id();
    return std::holds_alternative<LocalPath>(other->origin) &&
           std::ranges::none_of(manifest.base.value().own_pip, [&](const std::string& item) {
             return manifest::is_name_or_place_of(package, manifest::parse_requirements({item})[0].location);
           });
  });
  std::erase_if(own.extensions, [&](const std::string& package) {
    return std::ranges::count(own.python, package, &Package::name) == 0;
  });
  if (has_cuda_of_base()) own.cuda = own.toolchain = {};
  return own;
}

}  // namespace envforge
