#include "convert/runbook.h"

#include <fmt/format.h>

#include "cli/options.h"
#include "cli/output/document.h"
#include "convert/export.h"
#include "generation/contents.h"
#include "locking/no_stack.h"
#include "manifest/secrets.h"
#include "os/disk.h"
#include "plan/lock_entries.h"
#include "sync/nearest.h"
#include "workspace/document.h"
#include "workspace/generations.h"
#include "workspace/hosts.h"
#include "workspace/locked_subject.h"
#include "workspace/manifests.h"
#include "workspace/served_hosts.h"
#include "workspace/workspace.h"

namespace envforge::cli {

namespace {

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

/// `given` is a manifest, or an environment's name.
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
  const fs::path path = find_manifest(manifest_or_nearest(given));
  const manifest::Manifest manifest = load_manifest(path, matrix);
  lock::Lock lock =
      present(lock::lock_path_for(path)) ? lock::read_lock(lock::lock_path_for(path)) : lock::Lock();
  if (lock.manifest != manifest::digest(manifest)) {
    const plan::Plan plan =
        require_plan(matrix, manifest, choose_hosts(hosts, matrix, workspace.machine().host));
    workspace.frontend().warn(
        "the lock is missing or out of date, so the page shows only the plan, without download sizes; run "
        "`envforge lock` first");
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

Exit write_runbook(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  deliver(write_runbook(workspace, arguments.get("MANIFEST"), read_host_options(arguments)), arguments,
          terminal);
  return Exit::done;
}

}  // namespace

Command runbook_command() {
  const Options own{
      {"MANIFEST", Option::Kind::value, "The manifest (default: envforge.yaml), or an environment's name"}};
  return {"runbook", "Write a Markdown page that tells a colleague what to install, and why",
          "envforge runbook lab.yaml -o SETUP.md", own + host_options() + output_options(), write_runbook};
}

}  // namespace envforge::cli
