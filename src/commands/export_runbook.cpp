#include "commands/export_runbook.h"

#include <fmt/format.h>

#include "convert/export.h"
#include "convert/runbook.h"
#include "generation/contents.h"
#include "locking/no_stack.h"
#include "manifest/secrets.h"
#include "os/disk.h"
#include "plan/lock_entries.h"
#include "workspace/generations.h"
#include "workspace/locked_subject.h"
#include "workspace/manifests.h"
#include "workspace/served_hosts.h"

namespace envforge {

namespace {

auto* exporter_for(const std::string& word) {
  const std::string name = lower(fs::path(word).filename().string());
  if (name.ends_with(".yml") || name.ends_with(".yaml") || has({"conda", "environment"}, name))
    return &convert::to_environment_yml;
  if (contains(name, "docker") || name == "containerfile") return &convert::to_dockerfile;
  if (name.ends_with(".def") || has({"apptainer", "singularity"}, name)) return &convert::to_apptainer;
  if (name.ends_with(".txt") || has({"requirements", "pip", "-"}, name)) return &convert::to_requirements;
  throw bad_input("`" + word + "` names no format", "give --format requirements, conda, docker or apptainer");
}

convert::Machine machine_with(const lock::Lock& lock, const plan::Matrix& matrix,
                              const manifest::Manifest& manifest, const host::Host& host) {
  const lock::Entry* entry = plan::entry_for(lock, matrix, manifest, host);
  return {host, entry != nullptr ? std::optional(entry->choice) : std::nullopt};
}

Document runbook_of(const manifest::Manifest& manifest, const std::string& file,
                    const std::vector<lock::Entry>& entries, const std::vector<convert::Machine>& machines,
                    const plan::Matrix& matrix) {
  const manifest::Shareable shared = manifest::to_share(manifest, matrix.vocabulary());
  // A lock is current only for the whole manifest.
  const bool fits_lock = manifest::digest(shared.manifest) == manifest::digest(manifest);
  return {convert::format_runbook(shared.manifest, file, entries, machines, matrix, fits_lock),
          shared.left_out,
          {},
          !manifest.readers.are_everyone};
}

}  // namespace

Document export_environment(Workspace& workspace, const std::string& name, const std::string& format) {
  auto* const exporter = exporter_for(format);
  const HeldGeneration held = hold_current(workspace, Environment(workspace.home(), name));
  manifest::Shareable shared = manifest::to_share(stored_manifest(held.generation, workspace.matrix()),
                                                  workspace.matrix().vocabulary());
  if (held.generation.hides_manifest())
    shared.left_out.emplace_back("what is private to the manifest's owner");
  convert::Exportable source{name, shared.manifest, held.generation.entry(), {}, {}};
  for (const StackLibrary& library : source.entry.choice.stack.libraries)
    source.libraries.push_back(workspace.matrix().libraries.at(library.id));
  for (const PackageChange& change : package_changes(held.generation))
    source.by_hand[change.name] = change.requirement;
  const convert::Exported exported = exporter(source);
  if (const std::size_t stacks = held.generation.stacks().size(); stacks > 1)
    workspace.frontend().note(fmt::format("This is stack {} of {}. To export another, set {} to its number.",
                                          held.generation.place() + 1, stacks, activate::stack_variable));
  append(shared.left_out, exported.left);
  return {exported.text, shared.left_out, {}, !shared.manifest.readers.are_everyone};
}

Document write_runbook(Workspace& workspace, const std::string& given, const HostOptions& hosts) {
  const plan::Matrix& matrix = workspace.matrix();
  if (!given.empty() && !present(given) && has(Environment::names(workspace.home()), given)) {
    const LockedSubject subject = open_locked_subject(workspace, given);
    host::Hosts own = all_hosts(subject.installed);
    // One machine that was set up for itself is no lab.
    if (own.size() == 1 && !hosts.any()) own.clear();
    std::vector<convert::Machine> machines;
    for (const host::Host& host : hosts.any() ? choose_hosts(hosts, matrix, own) : own) {
      const std::optional<std::size_t> place =
          plan::stack_for(matrix, subject.manifest, subject.installed, host);
      machines.push_back(place ? convert::Machine{host, subject.installed[*place].entry.choice}
                               : machine_with(subject.lock, matrix, subject.manifest, host));
    }
    return runbook_of(subject.manifest, default_manifest, subject.lock.entries, machines, matrix);
  }
  const fs::path path = find_manifest(given);
  const manifest::Manifest manifest = load_manifest(path, matrix);
  lock::Lock lock =
      present(lock::lock_path_for(path)) ? lock::read_lock(lock::lock_path_for(path)) : lock::Lock();
  if (lock.manifest != manifest::digest(manifest)) {
    const plan::Plan plan =
        require_plan(matrix, manifest, choose_hosts(hosts, matrix, workspace.machine().host));
    workspace.frontend().warn(
        "the manifest has no current lock, so the page has the plan and no sizes; run `envforge lock` first");
    lock.entries.clear();
    for (const plan::Plan::Group& group : plan.groups()) {
      lock.entries.emplace_back().choice = group.choice;
      lock.entries.back().platform = group.hosts[0].platform;
      // The packages, which would ask for a glibc, are not known yet.
      lock.entries.back().platform.glibc = {};
    }
  }
  std::vector<convert::Machine> machines;
  for (const host::Host& host :
       hosts.any() ? choose_hosts(hosts, matrix, workspace.machine().host) : host::Hosts())
    machines.push_back(machine_with(lock, matrix, manifest, host));
  return runbook_of(manifest, path.filename(), lock.entries, machines, matrix);
}

void save_document(const Document& document, const fs::path& file, bool force) {
  if (present(file) && try_read_file(file) != document.text && !force)
    throw bad_input(file.string() + " exists already", "give another path, or --force to replace it");
  disk::rewrite_file(file, document.text, document.is_private ? 0600 : 0666);
}

}  // namespace envforge
