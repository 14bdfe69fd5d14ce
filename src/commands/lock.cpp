#include "cli/options.h"
#include "cli/output/relaxed.h"
#include "cli/output/render.h"
#include "locking/relax.h"
#include "locking/staleness.h"
#include "plan/lock_entries.h"
#include "plan/planner.h"
#include "plan/serving.h"
#include "project/base_key.h"
#include "sync/importing.h"
#include "sync/nearest.h"
#include "sync/update_lock.h"
#include "workspace/difference.h"
#include "workspace/fetching.h"
#include "workspace/hosts.h"
#include "workspace/manifests.h"
#include "workspace/names.h"
#include "workspace/site_hosts.h"
#include "workspace/stack_users.h"

namespace envforge::cli {

namespace {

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

/// This machine's GPUs do not count, so the answer is the same on a laptop and in CI.
Exit check_lock(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  for (const char* option : {"--upgrade", "--prune", "--relax"}) {
    if (arguments.has(option))
      throw bad_input(fmt::format("{} changes the lock, which --check forbids", option),
                      "give only one of them");
  }
  const plan::Matrix& matrix = workspace.matrix();
  const fs::path path = find_manifest(manifest_or_nearest(arguments.get("MANIFEST")));
  const manifest::Manifest manifest = load_manifest_as_locked(path, matrix);
  if (manifest.base) std::ignore = project::entries_of_base(*manifest.base, path);
  const fs::path file = lock::lock_path_for(path);
  const lock::Lock lock = present(file) ? lock::read_lock(file) : lock::Lock();
  const HostOptions described = read_host_options(arguments);
  const host::Hosts hosts = described.any() ? choose_hosts(described, matrix, host::Host()) : host::Hosts();
  if (const std::optional<Staleness> stale = find_staleness(lock, matrix, manifest, hosts, false))
    throw bad_input(present(file) ? fmt::format("{} is out of date: {}", file.string(), stale->explanation)
                                  : file.string() + " does not exist",
                    fmt::format("run `envforge lock{}`{}, and commit the lock",
                                arguments.has("MANIFEST") ? " " + typed_path(path.string()) : "",
                                hosts.empty() ? "" : " for the same hosts"));
  if (!lock.outdated.empty())
    terminal.warn(
        fmt::format("{} could not be locked again, so it is no longer used; `envforge lock --prune` drops it",
                    lock.outdated[0].summary()));
  terminal.print(arguments.has("--json")
                     ? check::format_json({{"ok", true}, {"lock", file.string()}, {"changed", false}})
                     : file.string() + " is up to date\n");
  return Exit::done;
}

Exit write_lock(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  if (arguments.has("--check")) return check_lock(arguments, workspace, terminal);
  const bool dry_run = arguments.has("--dry-run");
  const bool upgrade = arguments.has("--upgrade");
  const bool prune = arguments.has("--prune");
  if (dry_run && arguments.has("--relax"))
    throw bad_input("--relax changes the manifest, which --dry-run forbids",
                    "`envforge plan --relax` changes nothing");
  if (arguments.has("--users") && !prune)
    throw bad_input("--users works only with --prune, where it shows who still uses the dropped entries",
                    "add --prune, or leave --users out");
  const SourceOptions sources = read_source_options(arguments);
  const plan::Matrix& matrix = workspace.matrix();
  const ManifestFile file =
      open_or_import(workspace, manifest_or_nearest(arguments.get("MANIFEST")), !dry_run);
  // --upgrade is also the way to replace a lock that cannot be read.
  using enum ProjectFiles::Access;
  ProjectFiles files(workspace, file, dry_run ? read : upgrade ? replace_lock : write);
  const host::Hosts hosts = choose_hosts(with_site_hosts(workspace, read_host_options(arguments)), matrix,
                                         workspace.machine().host);
  const StackUsers users = prune ? find_stack_users(workspace, arguments.all("--users")) : StackUsers();
  const lock::LockFile before = files.lock();
  const lock::Lock& old = before.content();
  Supplier supplier = open_supplier(
      workspace, with_manifest(choose_locations(workspace, sources), files.manifest(), file.path));
  const build::Consent consent = consent_for(workspace, sources);
  ClientSolver solver(matrix, supplier, consent);
  const Relaxations changes = update_lock(matrix, files, solver, consent,
                                          {hosts,
                                           {.raise_all = upgrade, .prune = prune},
                                           false,
                                           arguments.has("--relax"),
                                           false,
                                           "--locked",
                                           dry_run ? nullptr : &terminal});
  if (!dry_run) files.save();
  for (const lock::Entry& entry :
       !dry_run && sources.allow_build ? files.lock().content().entries : std::vector<lock::Entry>()) {
    const fs::path project = source_path(file.path).parent_path();
    consent.remember(build::code_in_manifest(files.manifest(), entry.choice.row, project, matrix.libraries));
    consent.remember(
        build::code_in_source_packages(entry, matrix, project, [](const Package&) { return false; }));
  }
  if (!dry_run && !changes.empty()) terminal.note("Wrote these changes to " + file.path.string());

  const lock::Lock& now = files.lock().content();
  const bool changed = files.lock().text() != before.text();
  const std::vector<EntryChange> moves = changes_between(old, now);
  const Strings used_by = users_of_dropped(users, old, now);
  std::vector<Strings> rows;
  Json entries = Json::array();
  for (const lock::Entry& entry : now.entries) {
    Strings takers;
    for (const host::Host& host : hosts) {
      if (plan::entry_for(now, matrix, files.manifest(), host) == &entry) takers.push_back(host.label());
    }
    const std::uint64_t bytes = total_size(entry.packages());
    rows.push_back({entry.summary(), format_bytes(bytes), join(takers, ", ")});
    entries.push_back({{"stack", check::to_json(entry.choice.stack, entry.platform)},
                       {"sources", entry.sources},
                       {"download_bytes", bytes},
                       {"hosts", takers}});
  }
  Json outdated = Json::array();
  for (const lock::Entry& entry : now.outdated) {
    rows.push_back({entry.summary(), "", "outdated; --prune drops it"});
    outdated.push_back(check::to_json(entry.choice.stack, entry.platform));
  }
  const std::string path = files.lock_path().string();
  if (arguments.has("--json")) {
    terminal.print(check::format_json({{"ok", true},
                                       {"lock", path},
                                       {"changed", changed},
                                       {"entries", entries},
                                       {"relaxed", relaxations_json(changes)},
                                       {"changes", moves_json(moves)},
                                       {"outdated", outdated},
                                       {"used_by", used_by}}));
  } else {
    terminal.print((changed ? (dry_run ? "Would write " : "Wrote ") + path : path + " is up to date") + "\n" +
                   format_table(rows, "  ") + format_moves(moves) + format_users(used_by));
  }
  return Exit::done;
}

}  // namespace

Command lock_command() {
  return {
      "lock", "Record the exact files for a manifest in its lock, without installing",
      "envforge lock lab.yaml --host node1.yaml --host node2.yaml",
      project_options() +
          Options{{"--upgrade", Option::Kind::flag, "Upgrade every package as far as the manifest allows"},
                  {"--prune", Option::Kind::flag, "Drop the entries that none of the given hosts uses"},
                  {"--check", Option::Kind::flag,
                   "Change nothing, and exit with 2 if the lock is missing or out of date"},
                  {"--dry-run", Option::Kind::flag, "Show the change, and write nothing"}} +
          users_option() + host_options() + source_options() + json_option(),
      write_lock};
}

}  // namespace envforge::cli
