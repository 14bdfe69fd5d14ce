#include "pipeline/documents.h"

#include <fmt/format.h>

#include "convert/export.h"
#include "convert/runbook.h"
#include "os/console.h"
#include "os/disk.h"
#include "pipeline/generations.h"
#include "pipeline/locking.h"
#include "pipeline/manifests.h"
#include "prefix/contents.h"

namespace envforge::pipeline {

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

}  // namespace

Document export_environment(Workspace& workspace, const std::string& name, const std::string& format) {
  auto* const exporter = exporter_for(format);
  const HeldGeneration held = hold_current(prefix::Environment(workspace.home(), name));
  convert::Exportable source{
      name, stored_manifest(held.generation, workspace.matrix()), held.generation.entry(), {}, {}};
  for (const StackLibrary& library : source.entry.choice.stack.libraries)
    source.libraries.push_back(workspace.matrix().libraries.at(library.id));
  for (const prefix::PackageChange& change : prefix::package_changes(held.generation))
    source.by_hand[change.name] = change.requirement;
  const convert::Exported exported = exporter(source);
  return {exported.text, exported.left};
}

Document write_runbook(Workspace& workspace, const std::string& given, const HostOptions& hosts) {
  const plan::Matrix& matrix = workspace.matrix();
  if (!given.empty() && !present(given) && has(prefix::Environment::names(workspace.home()), given)) {
    const HeldGeneration held = hold_current(prefix::Environment(workspace.home(), given));
    return {convert::format_runbook(stored_manifest(held.generation, matrix), default_manifest,
                                    held.generation.whole_lock().content().entries, matrix)};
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
    for (const Choice& choice : plan.choices()) lock.entries.emplace_back().choice = choice;
  }
  return {convert::format_runbook(manifest, path.filename(), lock.entries, matrix)};
}

void save_document(const Document& document, const fs::path& file, bool force) {
  if (present(file) && try_read_file(file) != document.text && !force)
    throw bad_input(file.string() + " exists already", "give another path, or --force to replace it");
  disk::replace_file(real_path(file), document.text);
}

}  // namespace envforge::pipeline
