#include <fmt/format.h>

#include "cli/consent.h"
#include "cli/inputs.h"
#include "cli/installing.h"
#include "os/disk.h"
#include "os/interrupt.h"
#include "pipeline/locking.h"

namespace envforge::cli {
namespace {

Exit write_lock(const Arguments& arguments, const Environ& env, Terminal& terminal) {
  const plan::Matrix matrix = load_matrix(env);
  const fs::path path = manifest_path(arguments);
  const manifest::Manifest manifest = load_manifest(path, matrix);
  const std::vector<host::Host> hosts = choose_hosts(arguments, matrix, detect_machine(env, matrix).host);
  const fs::path lock_path = lock::lock_path_for(path);
  lock::Lock lock =
      present(lock_path) && !arguments.has("--upgrade") ? lock::read_lock(lock_path) : lock::Lock();
  bool changed = false;
  if (!pipeline::staleness(lock, matrix, manifest, hosts).empty() ||
      lock::add_gpus(lock, matrix, manifest, hosts)) {
    defer_interrupts();
    const sources::Clients clients(Home(env), env, locations_from(arguments, env), terminal);
    sources::Supplier supplier(clients);
    lock = pipeline::Locker(matrix, manifest, supplier, consent_from(arguments, env, terminal))
               .update(lock, hosts);
    changed = try_read_file(lock_path) != lock::format_lock(lock);
    if (changed) disk::replace_file(real_path(lock_path), lock::format_lock(lock));
  }

  std::vector<Strings> rows;
  Json entries = Json::array();
  for (const lock::Entry& entry : lock.entries) {
    Strings takers;
    for (const host::Host& host : hosts) {
      if (lock::entry_for(lock, matrix, manifest, host) == &entry) takers.push_back(host.name);
    }
    const std::uint64_t bytes = lock::total_size(entry.packages());
    rows.push_back({entry.choice.stack.summary(), format_bytes(bytes), join(takers, ", ")});
    entries.push_back({{"stack", stack_json(entry.choice.stack)},
                       {"sources", entry.sources},
                       {"download_bytes", bytes},
                       {"hosts", takers}});
  }
  terminal.print(
      arguments.has("--json")
          ? check::format_json(
                {{"ok", true}, {"lock", lock_path.string()}, {"changed", changed}, {"entries", entries}})
          : fmt::format(fmt::runtime(changed ? "Wrote {}\n{}" : "{} is up to date\n{}"), lock_path.string(),
                        format_table(rows, "  ")));
  return Exit::done;
}

}  // namespace

Command lock_command() {
  return {"lock", "Pin the exact files for a manifest",
          "envforge lock lab.yaml --host node1.yaml --host node2.yaml",
          manifest_option() +
              Options{{"--upgrade", Option::Kind::flag, "Start afresh: keep no entry and no pin"}} +
              host_options() + source_options() + json_option(),
          write_lock};
}

}  // namespace envforge::cli
