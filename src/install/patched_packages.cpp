#include "install/patched_packages.h"

#include <fmt/format.h>

#include <set>

#include "build/state.h"
#include "generation/contents.h"
#include "install/folders.h"

namespace envforge {

namespace {

/// The names of the packages that were added, removed or replaced.
std::set<std::string> names_that_differ(const Packages& before, const Packages& after) {
  std::map<std::string, std::pair<std::string, std::string>> contents;
  for (const Package& package : before) contents[package.name].first = package.content_id();
  for (const Package& package : after) contents[package.name].second = package.content_id();
  std::set<std::string> names;
  for (const auto& [name, both] : contents) {
    if (both.first != both.second) names.insert(name);
  }
  return names;
}

/// Maps the files of these packages to their names, and also their folders inside site-packages.
StringMap places_of(const std::set<std::string>& names, const Generation& generation) {
  const std::string site = generation.site_packages().lexically_relative(generation.root()).string() + "/";
  StringMap places;
  for (const std::string& name : names) {
    for (const std::string& file : files_as_locked(generation, name)) {
      places[file] = name;
      if (file.starts_with(site)) places[file.substr(0, file.find('/', site.size()))] = name;
    }
  }
  return places;
}

std::string owner_of(fs::path path, const StringMap& places) {
  for (; path.has_relative_path(); path = path.parent_path()) {
    if (places.contains(path)) return places.at(path);
  }
  return {};
}

}  // namespace

StringMap steps_on_changed_packages(const std::vector<manifest::Step>& steps, const Generation& earlier,
                                    const lock::Entry& entry, bool rebuilds_extensions) {
  const lock::Entry before = earlier.entry();
  std::set<std::string> changed = names_that_differ(before.python, entry.python);
  for (const std::string& name : changed_folders(earlier)) changed.insert(name);
  if (rebuilds_extensions) changed.insert(entry.extensions.begin(), entry.extensions.end());
  const StringMap places = places_of(changed, earlier);
  const bool conda_differs = !names_that_differ(before.interpreter, entry.interpreter).empty();
  StringMap reasons;
  for (const manifest::Step& step : steps) {
    const std::optional<build::StepState> state = build::read_state(earlier.root(), step.name);
    if (!state) continue;
    // A generation does not record which conda package a file came from, so any of them may be the one.
    if (conda_differs && !(state->replaced.empty() && state->removed.empty()))
      reasons[step.name] = "it changes installed files, and the conda packages are different now";
    const fs::path written = build::step_folder(earlier.root(), step.name) / "files";
    Strings paths = present(written) ? files_under(written) : Strings();
    append(paths, state->removed);
    for (const std::string& path : paths) {
      if (const std::string owner = owner_of(path, places); !owner.empty())
        reasons[step.name] = fmt::format("it changes files of {}, and that package is different now", owner);
    }
  }
  return reasons;
}

}  // namespace envforge
