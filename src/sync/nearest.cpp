#include "sync/nearest.h"

#include <fmt/format.h>

#include "activate/launch.h"
#include "install/up_to_date.h"
#include "project/requirements_key.h"
#include "sync/importing.h"
#include "sync/layers.h"
#include "sync/merged_manifest.h"
#include "sync/readiness.h"
#include "workspace/generations.h"
#include "workspace/manifests.h"
#include "workspace/names.h"
#include "workspace/rollback_hold.h"

namespace envforge {

namespace {

/// Whoever can write to /tmp or /scratch could otherwise run code as anyone who works below it.
void require_own(const fs::path& manifest) {
  for (const fs::path& file : {manifest, lock::lock_path_for(manifest)}) {
    if (present(file) && !is_own_or_administrators(file))
      throw bad_input(
          fmt::format(
              "{} is in a folder above this one and belongs to another user, so envforge does not use it",
              file.string()),
          fmt::format("if you trust it, run this command in {}, or name its environment; "
                      "`envforge init` starts a project here",
                      typed_path(manifest.parent_path().string())));
  }
}

/// Nobody runs `regenerate` for a script's environment, so that follows the machine by itself.
bool needs_stack_for_this_machine(Workspace& workspace, const Generation& current, const fs::path& manifest) {
  const activate::Chosen chosen = activate::choose_stack(workspace.this_machine(), current.root());
  return chosen.is_foreign || (!chosen.misfit.empty() && is_within(manifest, workspace.home().ad_hoc()));
}

void offer_to_import(Workspace& workspace) {
  const fs::path folder = folder_to_import(workspace.env());
  if (workspace.frontend().confirm(
          fmt::format("{} has no {}. Read the project, write one, and install what it needs?",
                      folder.string(), default_manifest)))
    open_or_import(workspace, folder, true);
}

}  // namespace

fs::path folder_to_import(const Environ& env) {
  fs::path folder = real_path(".");
  while (folder.has_relative_path() && !present(folder / ".git")) folder = folder.parent_path();
  // Some people keep their whole home folder in git.
  const bool is_project = present(folder / ".git") && is_own_or_administrators(folder) &&
                          !is_same_file(folder, value_of(env, "HOME"));
  return is_project ? folder : real_path(".");
}

std::optional<fs::path> nearest_manifest(const fs::path& start) {
  for (fs::path folder = real_path(start);; folder = folder.parent_path()) {
    if (const fs::path path = folder / default_manifest; is_file(path)) {
      const fs::path followed = follow_link(path);
      for (const fs::path& each : {path, followed}) {
        if (folder != real_path(".")) require_own(each);
      }
      return followed;
    }
    if (!folder.has_relative_path()) return std::nullopt;
  }
}

fs::path manifest_or_nearest(const fs::path& given) {
  return given.empty() && !present(default_manifest) ? nearest_manifest().value_or(given) : given;
}

fs::path require_nearest_manifest() {
  if (const auto path = nearest_manifest()) return *path;
  throw bad_input(fmt::format("there is no {} in this folder or above it", default_manifest),
                  "go to the project, or name an environment that `envforge list` shows; `envforge init` "
                  "starts a project, and `envforge create .` imports one");
}

Project open_project(Workspace& workspace, const fs::path& path, const std::string& name) {
  Project opened{path, read_input(path, "manifest"), {}, name};
  opened.manifest = merged_manifest(workspace, path, opened.bytes);
  if (name.empty()) opened.name = environment_of(workspace.home(), path, opened.manifest.name);
  claim_name(workspace.home(), Environment(workspace.home(), opened.name), source_path(path), opened.manifest,
             false);
  return opened;
}

manifest::Tasks tasks_of(Workspace& workspace, const fs::path& manifest) {
  return merged_manifest(workspace, manifest, read_input(manifest, "manifest")).tasks;
}

std::string name_or_nearest(Workspace& workspace, const std::string& given, bool may_warn) {
  if (!given.empty()) return given;
  const Project project = open_project(workspace, require_nearest_manifest(), "");
  const Environment environment(workspace.home(), project.name);
  if (!has(Environment::names(workspace.home()), project.name))
    throw bad_input(fmt::format("{} has no environment yet", project.path.string()),
                    "make it with `envforge create` in that folder");
  const Generation current = environment.require_current();
  if (may_warn && !has_same_manifest_and_lock(current, project.manifest, project.path, workspace.matrix()) &&
      !is_held_by_rollback(current, project.manifest, project.path))
    workspace.frontend().warn(
        fmt::format("{} or its lock has changed since {} was made; run `envforge create` to update it",
                    project.path.string(), project.name));
  return project.name;
}

std::string nearest_environment(Workspace& workspace) try {
  return workspace.has_home() && nearest_manifest() ? name_or_nearest(workspace, "", false) : "";
} catch (const Error&) {
  return {};
}

UpToDate bring_up_to_date(Workspace& workspace, SyncOptions options) {
  if (options.manifest.empty() && !nearest_manifest() && !options.locked) offer_to_import(workspace);
  const Project project = open_project(
      workspace, options.manifest.empty() ? require_nearest_manifest() : options.manifest, options.name);
  const Environment environment(workspace.home(), project.name);
  if (const auto current = environment.current()) {
    if (is_held_by_rollback(*current, project.manifest, project.path)) {
      workspace.frontend().note(
          fmt::format("{} has been rolled back to generation {}; `envforge create` brings it up to date",
                      project.name, current->number()));
      return {project.name};
    }
    if (is_made_from_file(*current, project.path) && activate::former_place(current->root()).empty() &&
        !needs_stack_for_this_machine(workspace, *current, project.path) &&
        is_up_to_date(environment, own_stack(workspace, *current), project.manifest,
                      source_path(project.path), workspace.matrix()))
      return {project.name};
    if (waits_for_base(workspace, project.manifest, project.path)) {
      workspace.frontend().warn(fmt::format(
          "the base of {} has been edited and not yet locked, so the environment is used as it is",
          project.name));
      return {project.name};
    }
    inherit_check_options(*current, options.install);
  }
  options.manifest = project.path;
  options.name = project.name;
  options.is_implicit = true;
  return {project.name, sync_and_try(workspace, options).installed};
}

}  // namespace envforge
