#include "cli/options.h"
#include "cli/output/relaxed.h"
#include "cli/output/render.h"
#include "locking/relax.h"
#include "plan/lock_entries.h"
#include "plan/planner.h"
#include "plan/serving.h"
#include "sync/importing.h"
#include "sync/update_lock.h"
#include "workspace/difference.h"
#include "workspace/fetching.h"
#include "workspace/hosts.h"
#include "workspace/stack_users.h"

namespace envforge::cli {

namespace {

struct LockOptions {
  fs::path manifest;
  bool upgrade = false;
  HostOptions hosts;
  SourceOptions sources;
  bool relax = false;
  bool prune = false;
  bool dry_run = false;
  Strings users{};  ///< other homes and results in which to look for the users of pruned entries
};

struct Locked {
  struct Entry {
    lock::Entry entry;
    Strings hosts;  ///< the names of those that take it
  };

  fs::path path;
  bool changed = false;
  std::vector<Entry> entries{};
  Relaxations changes{};
  std::vector<EntryChange> moves{};
  std::vector<lock::Entry> outdated{};
  Strings users{};  ///< those who have a pruned entry installed
};

Strings users_of_dropped(const StackUsers& found, const lock::Lock& old, const lock::Lock& now) {
  Strings labels;
  for (const lock::Entry& entry : old.entries) {
    if (std::ranges::any_of(now.entries,
                            [&](const lock::Entry& kept) { return plan::is_same_stack(kept, entry); }))
      continue;
    for (const StackUser& user : found.users) {
      if (user.has_stack(entry) && !has(labels, user.label)) labels.push_back(user.label);
    }
  }
  return labels;
}

Locked lock_manifest(Workspace& workspace, const LockOptions& options) {
  const plan::Matrix& matrix = workspace.matrix();
  const ManifestFile file = open_or_import(workspace, options.manifest, !options.dry_run);
  // --upgrade is also the way to replace a lock that cannot be read.
  using enum ProjectFiles::Access;
  ProjectFiles files(workspace, file, options.dry_run ? read : options.upgrade ? replace_lock : write);
  const host::Hosts hosts = choose_hosts(options.hosts, matrix, workspace.machine().host);
  const StackUsers users = options.prune ? find_stack_users(workspace, options.users) : StackUsers();
  const lock::LockFile before = files.lock();
  const lock::Lock& old = before.content();
  Supplier supplier = open_supplier(
      workspace, with_manifest(choose_locations(workspace, options.sources), files.manifest(), file.path));
  const build::Consent consent = consent_for(workspace, options.sources);
  ClientSolver solver(matrix, supplier, consent);
  Locked result{files.lock_path()};
  result.changes = update_lock(
      matrix, files, solver, consent,
      {hosts, {.raise_all = options.upgrade, .prune = options.prune}, false, options.relax, false});
  if (!options.dry_run) files.save();
  if (!options.dry_run && !result.changes.empty())
    workspace.frontend().note("Wrote these changes to " + file.path.string());

  const lock::LockFile& lock = files.lock();
  result.changed = lock.text() != before.text();
  result.moves = changes_between(old, lock.content());
  result.users = users_of_dropped(users, old, lock.content());
  result.outdated = lock.content().outdated;
  for (const lock::Entry& entry : lock.content().entries) {
    Strings takers;
    for (const host::Host& host : hosts) {
      if (plan::entry_for(lock.content(), matrix, files.manifest(), host) == &entry)
        takers.push_back(host.name);
    }
    result.entries.push_back({entry, takers});
  }
  return result;
}

std::string format_moves(const std::vector<EntryChange>& moves) {
  std::string text;
  for (const EntryChange& move : moves) {
    if (move.to.empty()) text += fmt::format("Dropped: {}\n", move.from);
    if (move.from.empty()) text += fmt::format("New: {}\n", move.to);
    if (!move.differences.empty())
      text += fmt::format("Changed: {}\n{}", move.to, format_differences(move.differences));
  }
  return text;
}

Json moves_json(const std::vector<EntryChange>& moves) {
  Json list = Json::array();
  for (const EntryChange& move : moves)
    list.push_back({{"from", text_or_null(move.from)},
                    {"to", text_or_null(move.to)},
                    {"differences", differences_json(move.differences)}});
  return list;
}

Exit write_lock(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  const bool dry_run = arguments.has("--dry-run");
  if (dry_run && arguments.has("--relax"))
    throw bad_input("--relax changes the manifest, which --dry-run forbids",
                    "`envforge plan --relax` changes nothing");
  if (arguments.has("--users") && !arguments.has("--prune"))
    throw bad_input("--users says who has the entries that --prune drops",
                    "add --prune, or leave --users out");
  const Locked locked = lock_manifest(
      workspace, {arguments.get("MANIFEST"), arguments.has("--upgrade"), read_host_options(arguments),
                  read_source_options(arguments), arguments.has("--relax"), arguments.has("--prune"), dry_run,
                  arguments.all("--users")});
  std::vector<Strings> rows;
  Json entries = Json::array();
  for (const auto& [entry, hosts] : locked.entries) {
    const std::uint64_t bytes = total_size(entry.packages());
    rows.push_back({entry.summary(), format_bytes(bytes), join(hosts, ", ")});
    entries.push_back({{"stack", check::to_json(entry.choice.stack, entry.platform)},
                       {"sources", entry.sources},
                       {"download_bytes", bytes},
                       {"hosts", hosts}});
  }
  Json outdated = Json::array();
  for (const lock::Entry& entry : locked.outdated) {
    rows.push_back({entry.summary(), "", "outdated; --prune drops it"});
    outdated.push_back(check::to_json(entry.choice.stack, entry.platform));
  }
  const std::string path = locked.path.string();
  if (arguments.has("--json")) {
    terminal.print(check::format_json({{"ok", true},
                                       {"lock", path},
                                       {"changed", locked.changed},
                                       {"entries", entries},
                                       {"relaxed", relaxations_json(locked.changes)},
                                       {"changes", moves_json(locked.moves)},
                                       {"outdated", outdated},
                                       {"used_by", locked.users}}));
  } else {
    terminal.print((locked.changed ? (dry_run ? "Would write " : "Wrote ") + path : path + " is up to date") +
                   "\n" + format_table(rows, "  ") + format_moves(locked.moves) + format_users(locked.users));
  }
  return Exit::done;
}

}  // namespace

Command lock_command() {
  return {"lock", "Record the exact files for a manifest in its lock, without installing",
          "envforge lock lab.yaml --host node1.yaml --host node2.yaml",
          project_options() +
              Options{{"--upgrade", Option::Kind::flag, "Raise every version as far as the manifest allows"},
                      {"--prune", Option::Kind::flag, "Drop the entries that none of the given hosts uses"},
                      {"--dry-run", Option::Kind::flag, "Show the change, and write nothing"}} +
              users_option() + host_options() + source_options() + json_option(),
          write_lock};
}

}  // namespace envforge::cli
