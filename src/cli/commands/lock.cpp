#include "commands/lock.h"

#include "cli/options.h"
#include "cli/output/relaxed.h"
#include "cli/output/render.h"

namespace envforge::cli {

namespace {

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
