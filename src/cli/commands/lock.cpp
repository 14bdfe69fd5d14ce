#include "cli/options.h"
#include "cli/output/relaxed.h"
#include "cli/output/render.h"
#include "pipeline/planning.h"

namespace envforge::cli {

namespace {

Exit write_lock(const Arguments& arguments, pipeline::Workspace& workspace, Terminal& terminal) {
  const pipeline::Locked locked = pipeline::lock_manifest(
      workspace, {arguments.get("MANIFEST"), arguments.has("--upgrade"), read_host_options(arguments),
                  read_source_options(arguments), arguments.has("--relax")});
  std::vector<Strings> rows;
  Json entries = Json::array();
  for (const auto& [entry, hosts] : locked.entries) {
    const std::uint64_t bytes = total_size(entry.packages());
    rows.push_back({entry.choice.stack.summary(), format_bytes(bytes), join(hosts, ", ")});
    entries.push_back({{"stack", check::to_json(entry.choice.stack, entry.platform)},
                       {"sources", entry.sources},
                       {"download_bytes", bytes},
                       {"hosts", hosts}});
  }
  const std::string path = locked.path.string();
  terminal.print(arguments.has("--json") ? check::format_json({{"ok", true},
                                                               {"lock", path},
                                                               {"changed", locked.changed},
                                                               {"entries", entries},
                                                               {"relaxed", relaxations_json(locked.changes)}})
                                         : (locked.changed ? "Wrote " + path : path + " is up to date") +
                                               "\n" + format_table(rows, "  "));
  return Exit::done;
}

}  // namespace

Command lock_command() {
  return {"lock", "Pin the exact files for a manifest",
          "envforge lock lab.yaml --host node1.yaml --host node2.yaml",
          project_options() +
              Options{{"--upgrade", Option::Kind::flag,
                       "Resolve everything again, and keep no entry or version of the old lock"}} +
              host_options() + source_options() + json_option(),
          write_lock};
}

}  // namespace envforge::cli
