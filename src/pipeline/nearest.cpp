#include "pipeline/nearest.h"

#include <fmt/format.h>

#include "activate/launch.h"
#include "os/disk.h"
#include "pipeline/following.h"
#include "pipeline/generations.h"
#include "pipeline/manifests.h"
#include "plan/completeness.h"
#include "prefix/contents.h"
#include "project/requirements_key.h"
#include "util/yaml.h"

namespace envforge::pipeline {

namespace {

/// A project may have made its environment with --name.
std::string environment_of(const Home& home, const fs::path& path, const std::string& own_name) {
  const auto is_from_here = [&](const std::string& name) {
    const auto current = prefix::Environment(home, name).current();
    return current && current->record().manifest == source_path(path).string();
  };
  if (is_from_here(own_name)) return own_name;
  Strings names = prefix::Environment::names(home);
  std::erase_if(names, [&](const std::string& name) {
    try {
      if (!is_from_here(name)) return true;
      // One with another name in its copy of the manifest is from before `name` was edited.
      const fs::path copy = prefix::Environment(home, name).require_current().manifest_path();
      return yaml::parse(read_file(copy), copy)["name"].text() != own_name;
    } catch (const Error&) {
      // Another environment's damage is no concern here.
      return true;
    }
  });
  return names.size() == 1 ? names[0] : own_name;
}

bool follows_lock(const prefix::Generation& generation, const fs::path& lock) {
  if (present(lock) && try_read_file(lock) == try_read_file(generation.lock_path())) return true;
  if (!present(lock)) return disk::is_read_only(absolute_path(lock).parent_path());
  // `regenerate` adds to the generation's own copy.
  const lock::Lock wanted = lock::read_lock(lock);
  const lock::Lock own = generation.whole_lock().content();
  return wanted.manifest == own.manifest && wanted.entries.size() < own.entries.size() &&
         std::ranges::all_of(wanted.entries, [&](const lock::Entry& entry) {
           return std::ranges::find(own.entries, entry) != own.entries.end();
         });
}

bool follows_project(Workspace& workspace, const prefix::Generation& generation, const Project& project) try {
  const bool same_manifest =
      try_read_file(generation.manifest_path()) == project.manifest.text ||
      (manifest::digest(stored_manifest(generation, workspace.matrix())) ==
           manifest::digest(project.manifest) &&
       plan::find_wrong_hash(generation.whole_lock().content().entries, project.manifest).empty());
  return same_manifest && follows_lock(generation, lock::lock_path_for(project.path));
} catch (const prefix::DamagedRecord&) {
  return false;
}

/// Whether only the whole of `create` can tell if it is up to date, because it is built from the project's
/// files.
bool is_built_from_project(const prefix::Record& record, const Project& project) {
  return !project.manifest.steps.empty() ||
         std::ranges::any_of(record.store, [](const std::string& key) { return contains(key, "-built-"); });
}

/// Whoever can write to /tmp or /scratch could otherwise run code as anyone who works below it.
void require_own(const fs::path& manifest) {
  for (const fs::path& file : {manifest, lock::lock_path_for(manifest)}) {
    if (present(file) && !is_own_or_administrators(file))
      throw bad_input(fmt::format("{} lies in a folder above this one and belongs to another user, so "
                                  "envforge does not follow it",
                                  file.string()),
                      fmt::format("if you trust it, run this command in {}, or name its environment; "
                                  "`envforge init` starts a project here",
                                  typed_path(manifest.parent_path().string())));
  }
}

}  // namespace

std::optional<fs::path> nearest_manifest() {
  for (fs::path folder = real_path(".");; folder = folder.parent_path()) {
    if (const fs::path path = folder / default_manifest; is_file(path)) {
      if (folder != real_path(".")) require_own(path);
      return path;
    }
    if (!folder.has_relative_path()) return std::nullopt;
  }
}

fs::path require_nearest_manifest() {
  if (const auto path = nearest_manifest()) return *path;
  throw bad_input(fmt::format("there is no {} in this folder or above it", default_manifest),
                  "go to the project, or name an environment that `envforge list` shows; `envforge init` "
                  "starts a project, and `envforge create .` imports one");
}

Project open_project(Workspace& workspace, const fs::path& path, const std::string& name) {
  Project opened{path, read_input(path, "manifest"), {}, name};
  opened.manifest = project::parse_with_requirements(opened.bytes, path, workspace.matrix());
  if (name.empty()) opened.name = environment_of(workspace.home(), path, opened.manifest.name);
  if (const auto owner = other_owner(prefix::Environment(workspace.home(), opened.name), path))
    throw bad_input(
        fmt::format("the environment {} belongs to {}, and not to {}", opened.name, owner->string(),
                    path.string()),
        "give this project another `name` in its manifest, or take the name over with `envforge create`");
  return opened;
}

std::string name_or_nearest(Workspace& workspace, const std::string& given) {
  if (!given.empty()) return given;
  const Project project = open_project(workspace, require_nearest_manifest(), "");
  const prefix::Environment environment(workspace.home(), project.name);
  if (!has(prefix::Environment::names(workspace.home()), project.name))
    throw bad_input(fmt::format("{} has no environment yet", project.path.string()),
                    "make it with `envforge create` in that folder");
  if (!follows_project(workspace, environment.require_current(), project))
    workspace.frontend().warn(
        fmt::format("{} or its lock has changed since {} was made; `envforge create` follows that",
                    project.path.string(), project.name));
  return project.name;
}

UpToDate bring_up_to_date(Workspace& workspace, CreateOptions options) {
  const Project project = open_project(workspace, require_nearest_manifest(), "");
  if (const auto current = prefix::Environment(workspace.home(), project.name).current()) {
    const prefix::Record record = current->record();
    if (record.manifest == source_path(project.path).string() && !is_built_from_project(record, project) &&
        activate::former_place(current->root()).empty() &&
        !activate::choose_stack(workspace.this_machine(), current->root()).is_foreign &&
        follows_project(workspace, *current, project) &&
        std::ranges::none_of(prefix::package_changes(own_stack(workspace, *current)),
                             &prefix::PackageChange::breaks_lock))
      return {project.name};
    keep_way_of_checking(*current, options.install);
  }
  options.manifest = project.path;
  options.name = project.name;
  options.is_implicit = true;
  return {project.name, create(workspace, options)};
}

}  // namespace envforge::pipeline
