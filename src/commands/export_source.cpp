#include "commands/export_source.h"

#include <fmt/format.h>

#include "activate/choosing.h"
#include "generation/contents.h"
#include "install/up_to_date.h"
#include "manifest/secrets.h"
#include "plan/lock_entries.h"
#include "sync/nearest.h"
#include "workspace/locked_subject.h"
#include "workspace/manifests.h"
#include "workspace/names.h"
#include "workspace/rollback_hold.h"

namespace envforge {

namespace {

ExportSource source_of(const plan::Matrix& matrix, const std::string& name,
                       const manifest::Manifest& manifest, const lock::Entry& entry, const fs::path& path) {
  const manifest::Shareable shared = manifest::to_share(manifest, matrix.vocabulary());
  ExportSource source{{name, shared.manifest, entry, {}, {}}, shared.left_out, manifest, path, ""};
  for (const StackLibrary& library : entry.choice.stack.libraries)
    source.exportable.libraries.push_back(matrix.libraries.at(library.id));
  return source;
}

ExportSource from_environment(Workspace& workspace, const std::string& name) {
  const HeldGeneration held = hold_current(workspace, Environment(workspace.home(), name));
  const Generation& stack = held.generation;
  ExportSource source = source_of(workspace.matrix(), name, stored_manifest(stack, workspace.matrix()),
                                  stack.entry(), stack.record().manifest);
  source.mirror = stack.record().mirror;
  if (stack.hides_manifest()) source.left_out.emplace_back("what is private to the manifest's owner");
  for (const PackageChange& change : package_changes(stack))
    source.exportable.by_hand[change.name] = change.requirement;
  if (const std::size_t stacks = stack.stacks().size(); stacks > 1)
    workspace.frontend().note(
        fmt::format("This is stack {} of {}. To export another, describe its machine with --gpu and "
                    "--driver, or set {} to its number.",
                    stack.place() + 1, stacks, activate::stack_variable));
  return source;
}

/// Whether the nearest project's environment is what its manifest and its lock say.
bool is_project_installed(Workspace& workspace) {
  const std::string name = nearest_environment(workspace);
  if (name.empty()) return false;
  const Project project = open_project(workspace, require_nearest_manifest(), "");
  const Generation current = Environment(workspace.home(), name).require_current();
  return has_same_manifest_and_lock(current, project.manifest, project.path, workspace.matrix()) ||
         is_held_by_rollback(current, project.manifest, project.path);
}

const lock::Entry& entry_to_export(Workspace& workspace, const LockedSubject& subject,
                                   const HostOptions& options) {
  const std::vector<lock::Entry>& entries = subject.lock.entries;
  if (entries.size() == 1 && !options.any()) return entries[0];
  const plan::Matrix& matrix = workspace.matrix();
  const host::Hosts hosts =
      choose_hosts(options, matrix, options.describes_hosts() ? host::Host() : workspace.machine().host);
  const lock::Entry* entry = plan::entry_for(subject.lock, matrix, subject.manifest, hosts.at(0));
  Strings summaries;
  for (const lock::Entry& each : entries) summaries.push_back(each.summary());
  for (const host::Host& host : hosts) {
    const lock::Entry* own = plan::entry_for(subject.lock, matrix, subject.manifest, host);
    if (own == nullptr)
      throw Error(
          ErrorKind::no_stack,
          fmt::format("the lock has no stack for that machine ({}). It has:\n{}", host.summary(),
                      join(summaries, "\n")),
          "add one by running `envforge lock` for the same machine, or describe another with --gpu and "
          "--driver");
    if (own != entry)
      throw bad_input("these hosts take different stacks, and an export holds one",
                      "export for one host at a time");
  }
  if (!options.any())
    workspace.frontend().note(fmt::format(
        "The lock has {}, and this is the one for this machine. --gpu and --driver choose another.",
        counted(entries.size(), "stack")));
  return *entry;
}

}  // namespace

ExportSource open_export_source(Workspace& workspace, const std::string& given, const HostOptions& hosts) {
  const bool is_name = manifest::is_valid_name(given) &&
                       ((!present(given) && !given.ends_with(".yaml") && !given.ends_with(".lock")) ||
                        (workspace.has_home() && has(Environment::names(workspace.home()), given)));
  if (!hosts.any() && (is_name || (given.empty() && is_project_installed(workspace))))
    return from_environment(workspace, name_or_nearest(workspace, given));
  fs::path path = given.empty() ? require_nearest_manifest() : fs::path(given);
  if (!is_name && path.extension() == ".lock") path.replace_extension(".yaml");
  const LockedSubject subject =
      is_name ? open_locked_subject(workspace, given) : open_locked_manifest(workspace, path);
  path = is_name ? fs::path(Environment(workspace.home(), given).require_current().record().manifest)
                 : source_path(find_manifest(path));
  return source_of(workspace.matrix(), subject.name, subject.manifest,
                   entry_to_export(workspace, subject, hosts), path);
}

}  // namespace envforge
