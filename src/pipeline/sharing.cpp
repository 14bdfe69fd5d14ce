#include "pipeline/sharing.h"

#include <fmt/format.h>

#include <set>

#include "build/state.h"
#include "lab/bundle.h"
#include "manifest/package_keys.h"
#include "os/disk.h"
#include "pipeline/aside.h"
#include "pipeline/lock_update.h"
#include "pipeline/manifests.h"

namespace envforge::pipeline {

namespace {

struct Collected {
  manifest::Manifest manifest;
  lock::LockFile lock;
  lab::MirrorChanges changes;
};

Collected collect_files(Workspace& workspace, const fs::path& folder, const ShareOptions& options) {
  const plan::Matrix& matrix = workspace.matrix();
  const fs::path path = find_manifest(options.manifest);
  std::optional<ProjectLock> only_writer = lock_project(workspace.home(), path, workspace.frontend());
  const manifest::Manifest manifest = load_manifest(path, matrix);
  // The machine that serves a lab need not be one that the lab's lock is for.
  const bool takes_any_lock =
      !options.hosts.any() && present(lock::lock_path_for(path)) &&
      lock::read_lock(lock::lock_path_for(path)).manifest == manifest::digest(manifest);
  const auto hosts = takes_any_lock ? std::vector<host::Host>()
                                    : choose_hosts(options.hosts, matrix, workspace.machine().host);
  LockUpdate lock_update(path, manifest, matrix, hosts, options.locked);

  sources::Supplier supplier = open_supplier(
      workspace, with_manifest(choose_locations(workspace, options.sources, {}, folder), manifest, path));
  const build::Consent consent = consent_for(workspace, options.sources);
  const lock::LockFile& lock = lock_update.finish(Locker(matrix, manifest, supplier, consent));
  only_writer.reset();
  for (lock::Entry entry : lock.content().entries) {
    // What lies beside the manifest is not built for a mirror.
    std::erase_if(entry.python,
                  [](const Package& package) { return std::holds_alternative<LocalPath>(package.origin); });
    consent.require(build::code_in_source_packages(entry, matrix, {}));
  }
  workspace.frontend().note(
      "CUDA and cuDNN are NVIDIA's. Their licences limit passing them on beyond your own organisation: "
      "https://docs.nvidia.com/cuda/eula/");
  AsideEnvironments aside(matrix, manifest, supplier, consent);
  return {manifest, lock,
          lab::fill_mirror(folder, manifest, lock.content(), matrix, supplier,
                           [&](const lock::Entry& entry) { return aside.install(entry); })};
}

/// Whether a file in a package's folder is git's, Python's or a virtual environment's, and not the package's
/// own.
bool is_clutter(const fs::path& folder, const fs::path& file) {
  const fs::path top = *file.begin();
  return top == ".git" || contains(file.string(), "__pycache__/") ||
         (is_folder(folder / top) && present(folder / top / "pyvenv.cfg"));
}

/// The files of the folders and archives under `pip`, relative to `project`.
std::set<std::string> local_package_files(const lock::Lock& lock, const fs::path& project,
                                          const fs::path& bundle) {
  std::set<std::string> files;
  for (const lock::Entry& entry : lock.entries) {
    for (const Package& package : entry.python) {
      const auto* local = std::get_if<LocalPath>(&package.origin);
      if (local == nullptr) continue;
      const fs::path path = (project / local->path).lexically_normal();
      if (!is_folder(path) || local->path.starts_with('/')) {
        files.insert(fs::path(local->path).lexically_normal());
        continue;
      }
      for (const std::string& file : files_under(path)) {
        if (!is_clutter(path, file) && is_file(path / file) && path / file != bundle)
          files.insert((path / file).lexically_relative(project));
      }
    }
  }
  return files;
}

}  // namespace

Mirrored fill_mirror(Workspace& workspace, const ShareOptions& options) {
  const fs::path folder = real_path(options.target);
  if (contains(options.target.string(), "://") || (present(folder) && !is_folder(folder)))
    throw bad_input(redact(options.target.string()) + " is not a folder",
                    "give the folder that your web server or file server shares");
  return {folder, collect_files(workspace, folder, options).changes};
}

std::uint64_t write_bundle(Workspace& workspace, const ShareOptions& options) {
  lab::require_replaceable(options.target);
  const Scratch work(workspace.home().scratch());
  const fs::path folder = work.path() / "bundle";
  const Collected collected = collect_files(workspace, folder, options);

  const fs::path project = folder / lab::bundle_project;
  const fs::path source = real_path(find_manifest(options.manifest)).parent_path();
  std::set<std::string> inputs =
      local_package_files(collected.lock.content(), source, real_path(options.target));
  for (const std::string& input : build::all_inputs(collected.manifest.steps, source)) inputs.insert(input);
  for (const std::string& input : inputs) {
    if (!is_contained_path(input))
      throw bad_input(fmt::format("{} is outside the manifest's folder, so a bundle cannot hold it", input),
                      "move it inside");
    if (input != "envforge.yaml" && input != "envforge.lock")
      disk::write_new(project / input, read_file(source / input),
                      status_of(real_path(source / input)).executable ? 0777 : 0666);
  }
  disk::write_new(project / "envforge.yaml", manifest::text_without_credentials(collected.manifest));
  disk::write_new(project / "envforge.lock", collected.lock.text());
  lab::write_bundle(folder, options.target, workspace.frontend());
  return File::open(options.target).size();
}

std::vector<lab::Result> report_results(Workspace& workspace, const Strings& files, const fs::path& lock,
                                        const fs::path& page) {
  const lock::Lock expected = lock.empty() ? lock::Lock() : lock::read_lock(lock::lock_path_for(lock));
  std::vector<lab::Result> results =
      lab::compare_results({files.begin(), files.end()}, lock.empty() ? nullptr : &expected);
  if (!page.empty()) {
    lab::write_results_page(page, results);
    workspace.frontend().note("Wrote " + page.string());
  }
  return results;
}

}  // namespace envforge::pipeline
