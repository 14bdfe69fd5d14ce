#include "commands/sharing.h"

#include <fmt/format.h>

#include <set>

#include "build/state.h"
#include "install/approval.h"
#include "lab/bundle.h"
#include "lab/mirror_pruning.h"
#include "lab/project_files.h"
#include "manifest/secrets.h"
#include "os/disk.h"
#include "plan/lock_entries.h"
#include "sync/update_lock.h"
#include "util/url.h"
#include "workspace/locked_subject.h"
#include "workspace/manifests.h"
#include "workspace/site_hosts.h"
#include "workspace/stack_users.h"

namespace envforge {

namespace {

struct Collected {
  manifest::Manifest manifest;
  lock::LockFile lock;
  lab::MirrorChanges changes;
};

Collected collect_files(Workspace& workspace, const fs::path& folder, const ShareOptions& options) {
  const plan::Matrix& matrix = workspace.matrix();
  const fs::path path = find_manifest(options.manifest);
  ProjectFiles files(workspace, {path, ""},
                     options.locked ? ProjectFiles::Access::read : ProjectFiles::Access::write);
  if (options.locked) files.read_as_locked();
  const manifest::Manifest& manifest = files.manifest();
  // The machine that serves a lab need not be one that the lab's lock is for.
  const bool takes_any_lock = !options.hosts.any() && !options.only_these_hosts &&
                              files.lock().content().manifest == manifest::digest(manifest);
  const auto hosts = takes_any_lock ? host::Hosts()
                                    : choose_hosts(with_site_hosts(workspace, options.hosts), matrix,
                                                   workspace.machine().host);
  Supplier supplier = open_supplier(
      workspace, with_manifest(choose_locations(workspace, options.sources, {}, folder), manifest, path));
  const build::Consent consent = consent_for(workspace, options.sources);
  ClientSolver solver(matrix, supplier, consent);
  update_lock(matrix, files, solver, consent, {.hosts = hosts, .locked = options.locked});
  files.release();
  lock::LockFile lock = files.lock();
  if (options.only_these_hosts)
    lock.update({lock.content().manifest, plan::entries_taken(lock.content(), matrix, manifest, hosts)});
  for (lock::Entry entry : lock.content().entries) {
    // What lies beside the manifest is not built for a mirror.
    std::erase_if(entry.python,
                  [](const Package& package) { return std::holds_alternative<LocalPath>(package.origin); });
    consent.require(build::code_in_source_packages(
        entry, matrix, {}, public_packages(entry, manifest.rows.at(entry.choice.row), supplier)));
  }
  if (std::ranges::any_of(lock.content().entries,
                          [](const lock::Entry& entry) { return !entry.choice.stack.cuda.empty(); }))
    workspace.frontend().note(
        "CUDA and cuDNN are NVIDIA's. Their licences limit passing them on beyond your own organisation: "
        "https://docs.nvidia.com/cuda/eula/");
  return {manifest, lock,
          lab::fill_mirror(folder, manifest, lock.content(), matrix, supplier, [&](const lock::Entry& entry) {
            return solver.install_for_building(entry, manifest);
          })};
}

/// The files of the folders and archives under `pip`, and the inputs of the build steps.
lab::ProjectFiles files_to_pack(const Collected& collected, const fs::path& project, const Environ& env,
                                const fs::path& work) {
  std::set<std::string> paths;
  for (const lock::Entry& entry : collected.lock.content().entries) {
    for (const Package& package : entry.python) {
      if (const auto* local = std::get_if<LocalPath>(&package.origin)) paths.insert(local->path);
    }
  }
  for (const std::string& input : build::all_inputs(collected.manifest.steps, project)) paths.insert(input);
  lab::ProjectFiles files(project, env, work, manifest::secrets_in(collected.manifest));
  for (const std::string& path : paths) files.add(path);
  return files;
}

fs::path mirror_folder(const fs::path& target) {
  fs::path folder = real_path(target);
  if (has_scheme(target.string()) || (present(folder) && !is_folder(folder)))
    throw bad_input(redact(target.string()) + " is not a folder",
                    "give the folder that your web server or file server shares");
  return folder;
}

void add_files_of(Workspace& workspace, const fs::path& path, const fs::path& folder,
                  std::set<std::string>& files) {
  const LockedSubject subject = open_locked_manifest(workspace, path);
  const Locations locations = with_manifest({}, subject.manifest, path);
  for (const lock::Entry& entry : subject.lock.entries) {
    const Extensions extensions(workspace.matrix(), entry, subject.manifest.rows.at(entry.choice.row),
                                locations);
    Strings keys;
    for (const Package& package : extensions.packages()) keys.push_back(extensions.key_of(package));
    files.merge(lab::files_for(folder, entry, keys));
  }
}

}  // namespace

PrunedMirror prune_mirror(Workspace& workspace, const Strings& manifests, const fs::path& target,
                          const Strings& places, bool dry_run) {
  const fs::path folder = mirror_folder(target);
  if (!is_folder(folder))
    throw bad_input(fmt::format("there is no mirror {}", target.string()), "give the folder of one");
  std::vector<std::pair<std::string, std::set<std::string>>> needs;
  for (const StackUser& user : find_stack_users(workspace, places).users) {
    if (user.entry) needs.emplace_back(user.label, lab::files_for(folder, *user.entry, {}));
  }
  const auto kept = [&] {
    std::set<std::string> files;
    for (const std::string& manifest : manifests)
      add_files_of(workspace, find_manifest(manifest), folder, files);
    return files;
  };
  PrunedMirror pruned{lab::prune_mirror(folder, kept, dry_run, workspace.frontend()), {}};
  for (const auto& [label, files] : needs) {
    if (!has(pruned.users, label) &&
        std::ranges::any_of(files, [&](const std::string& file) { return pruned.files.contains(file); }))
      pruned.users.push_back(label);
  }
  return pruned;
}

lab::MirrorChanges fill_mirror(Workspace& workspace, const ShareOptions& options) {
  return collect_files(workspace, mirror_folder(options.target), options).changes;
}

Bundled write_bundle(Workspace& workspace, const ShareOptions& options) {
  lab::require_replaceable(options.target);
  const Scratch work(workspace.home().scratch());
  const fs::path folder = work.path() / "bundle";
  const Collected collected = collect_files(workspace, folder, options);

  const fs::path project = folder / lab::bundle_project;
  const fs::path source = real_path(find_manifest(options.manifest)).parent_path();
  const lab::ProjectFiles files = files_to_pack(collected, source, workspace.env(), work.path());
  const manifest::Shareable shared = manifest::to_share(collected.manifest, workspace.matrix().vocabulary());
  if (collected.manifest.base && collected.manifest.base->has_steps)
    throw bad_input(
        fmt::format("the base {} has build steps, whose results a bundle of this layer would lack",
                    collected.manifest.base->name),
        "copy the steps and the base's keys into this manifest, and take `base` out");
  Bundled bundled{.left_out = shared.left_out};
  bool is_private = !shared.manifest.readers.are_everyone;
  const auto is_written_anew = [](const std::string& file) {
    return file == "envforge.yaml" || file == "envforge.lock";
  };
  for (const std::string& file : files.chosen()) {
    if (is_written_anew(file) || source / file == real_path(options.target)) continue;
    disk::copy_for_editing(source / file, project / file);
    bundled.project_files[file] = status_of(project / file).size;
    is_private = is_private || !readers_of(source / file).are_everyone;
  }
  for (const auto& [file, why] : files.left_out()) {
    if (!is_written_anew(file)) bundled.left_out.push_back(file + ": " + why);
  }
  lock::LockFile lock = collected.lock;
  lock::Lock content = lock.content();
  content.manifest = manifest::digest(shared.manifest);
  lock.update(content);
  disk::write_new(project / "envforge.yaml", shared.manifest.text);
  disk::write_new(project / "envforge.lock", lock.text());
  lab::write_bundle(folder, options.target, is_private, workspace.frontend());
  bundled.bytes = File::open(options.target).size();
  return bundled;
}

}  // namespace envforge
