#include "generation/dependencies.h"

#include <fmt/format.h>

#include "model/wheel_metadata.h"

namespace envforge {

std::map<std::string, fs::path> metadata_folders(const Generation& generation) {
  std::map<std::string, fs::path> folders;
  for (const Generation& layer : generation.with_bases()) {
    for (const std::string& name : names_in(layer.site_packages())) {
      if (name.ends_with(".dist-info"))
        folders.try_emplace(manifest::package_name(name.substr(0, name.find('-'))),
                            layer.site_packages() / name);
    }
  }
  return folders;
}

manifest::Requirements needs_of(const fs::path& metadata, const manifest::MarkerTarget& target) {
  manifest::Requirements needs;
  for (const std::string& line :
       metadata_values(try_read_file(metadata / "METADATA").value_or(""), "Requires-Dist")) {
    const auto need = manifest::parse_requirement(line);
    if (need && need->location.empty() && !contains(need->marker, "extra") &&
        manifest::marker_holds(need->marker, target).value_or(false))
      needs.push_back(*need);
  }
  return needs;
}

void require_dependencies(const Generation& generation, const Recipe& recipe, const plan::Matrix& matrix) {
  const lock::Entry& entry = recipe.entry;
  Strings accounted_for;
  for (const Package& package : entry.packages())
    accounted_for.push_back(manifest::package_name(package.name));
  for (const std::string& item : recipe.request().overrides)
    accounted_for.push_back(manifest::package_name(item));
  const std::map<std::string, fs::path> folders = metadata_folders(generation);
  for (const Package& package : entry.python) {
    // A build may find other needs than the solver was told of.
    if (package.is_source() || !folders.contains(package.name)) continue;
    for (const manifest::Requirement& need :
         needs_of(folders.at(package.name), {entry.platform, entry.choice.stack.python})) {
      // The stack may supply a part of CUDA or a framework under another name. A lock does not know the last
      // part of Python's version.
      if (has(accounted_for, need.name) || need.name.starts_with("nvidia-") ||
          matrix.libraries.has_package(need.name) || contains(need.marker, "full_version"))
        continue;
      throw bad_input(
          fmt::format("the lock lacks {}, which {} {} needs", need.name, package.name, package.version),
          lock::restore_or_relock);
    }
  }
}

}  // namespace envforge
