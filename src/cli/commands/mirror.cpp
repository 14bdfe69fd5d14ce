// mirror and bundle: a bundle is a mirror in one file.
#include "lab/mirror.h"

#include <fmt/format.h>

#include "cli/consent.h"
#include "cli/inputs.h"
#include "cli/installing.h"
#include "cli/locked.h"
#include "lab/bundle.h"
#include "os/disk.h"
#include "os/interrupt.h"

namespace envforge::cli {
namespace {

struct Collected {
  manifest::Manifest manifest;
  lock::Lock lock;
  lab::MirrorChanges changes;
};

Collected collect_files(const fs::path& folder, const Arguments& arguments, const Environ& env,
                        Terminal& terminal) {
  const plan::Matrix matrix = load_matrix(env);
  const fs::path path = manifest_path(arguments);
  const manifest::Manifest manifest = load_manifest(path, matrix);
  // The machine that serves a lab need not be one that its lock is for.
  const bool any_lock = !describes_hosts(arguments) && present(lock::lock_path_for(path)) &&
                        lock::read_lock(lock::lock_path_for(path)).manifest == manifest::digest(manifest);
  const auto hosts = any_lock ? std::vector<host::Host>()
                              : choose_hosts(arguments, matrix, detect_machine(env, matrix).host);
  LockFile file(path, manifest, matrix, hosts, arguments.has("--locked"));

  defer_interrupts();
  sources::Locations locations = locations_from(arguments, env, nullptr, folder);
  const sources::Clients clients(Home(env), env, std::move(locations), terminal);
  sources::Supplier supplier(clients);
  const build::Consent consent = consent_from(arguments, env, terminal);
  const lock::Lock& lock = file.current(pipeline::Locker(matrix, manifest, supplier, consent), terminal);
  for (const lock::Entry& entry : lock.entries) consent.require(build::source_deeds(entry, matrix));
  terminal.note(
      "CUDA and cuDNN are NVIDIA's. Their licences limit passing them on beyond your own organisation: "
      "https://docs.nvidia.com/cuda/eula/");
  return {manifest, lock, lab::fill_mirror(folder, lock, matrix, supplier)};
}

Exit fill(const Arguments& arguments, const Environ& env, Terminal& terminal) {
  const fs::path folder = real_path(arguments.get("DIR"));
  if (contains(arguments.get("DIR"), "://") ||
      (present(folder) && status_of(folder).kind != FileStatus::Kind::folder))
    throw bad_input(redact(arguments.get("DIR")) + " is not a folder",
                    "give the folder that your web server or file server shares");
  const lab::MirrorChanges changes = collect_files(folder, arguments, env, terminal).changes;
  for (const std::string& path : changes.replaced)
    terminal.warn(path + " was damaged, and has been fetched again");
  terminal.print(arguments.has("--json") ? check::format_json({{"ok", true},
                                                               {"path", folder.string()},
                                                               {"added", changes.added},
                                                               {"added_bytes", changes.bytes},
                                                               {"verified", changes.verified},
                                                               {"replaced", changes.replaced}})
                                         : fmt::format("{}: added {} ({}), verified {}.\nOn each machine: "
                                                       "envforge create --locked --mirror URL|DIR\n",
                                                       folder.string(), counted(changes.added, "file"),
                                                       format_bytes(changes.bytes), changes.verified));
  return Exit::done;
}

Exit pack(const Arguments& arguments, const Environ& env, Terminal& terminal) {
  const fs::path bundle = arguments.get("FILE");
  lab::require_replaceable(bundle);
  const Scratch work(Home(env).scratch());
  const fs::path folder = work.path() / "bundle";
  const Collected collected = collect_files(folder, arguments, env, terminal);
  const fs::path project = folder / lab::bundle_project;
  const fs::path source = real_path(manifest_path(arguments)).parent_path();
  for (const std::string& input : build::all_inputs(collected.manifest.steps, source)) {
    if (!is_contained_path(input))
      throw bad_input(fmt::format("the build input {} is outside the manifest's folder", input),
                      "move it inside");
    if (input != "envforge.yaml" && input != "envforge.lock")
      disk::write_new(project / input, read_file(source / input),
                      status_of(real_path(source / input)).executable ? 0777 : 0666);
  }
  disk::write_new(project / "envforge.yaml", collected.manifest.text);
  disk::write_new(project / "envforge.lock", lock::format_lock(collected.lock));
  lab::write_bundle(folder, bundle, terminal);
  const std::uint64_t bytes = File::open(bundle).size();
  terminal.print(arguments.has("--json")
                     ? check::format_json({{"ok", true}, {"path", bundle.string()}, {"bytes", bytes}})
                     : fmt::format("Wrote {} ({}).\nOn the other machine: envforge create --bundle {}\n",
                                   bundle.string(), format_bytes(bytes),
                                   shell_quote(bundle.filename().string())));
  return Exit::done;
}

Options collecting_options(const Option& target) {
  return Options{{"MANIFEST", Option::Kind::required, "The manifest"}, target} + locked_option() +
         host_options() + source_options() + json_option();
}

}  // namespace

Command mirror_command() {
  return {"mirror", "Collect every file of a lock in a folder, for a lab to install from",
          "envforge mirror lab.yaml /srv/envforge",
          collecting_options({"DIR", Option::Kind::required, "The mirror's folder, new or not"}), fill};
}

Command bundle_command() {
  return {"bundle", "Pack a manifest, its lock and every file, for a machine with no network",
          "envforge bundle lab.yaml lab.tar",
          collecting_options({"FILE", Option::Kind::required, "The archive to write"}), pack};
}

}  // namespace envforge::cli
