#include <fmt/format.h>

#include "cli/options.h"
#include "cli/output/render.h"
#include "pipeline/removal.h"

namespace envforge::cli {

namespace {

Exit collect(const Arguments& arguments, pipeline::Workspace& workspace, Terminal& terminal) {
  const prefix::CollectOptions options{arguments.number("--keep", 1), arguments.has("--dry-run"),
                                       arguments.has("--force")};
  std::vector<Strings> rows;
  Json items = Json::array();
  std::uint64_t total = 0;
  for (const prefix::Garbage& garbage : pipeline::collect_garbage(workspace, options)) {
    rows.push_back({garbage.kind, garbage.name, format_bytes(garbage.bytes)});
    items.push_back({{"kind", garbage.kind}, {"name", garbage.name}, {"bytes", garbage.bytes}});
    total += garbage.bytes;
  }
  if (arguments.has("--json")) {
    terminal.print(
        check::format_json({{"ok", true}, {"dry_run", options.dry_run}, {"bytes", total}, {"items", items}}));
  } else {
    terminal.print(rows.empty() ? "Nothing to free.\n"
                                : fmt::format("{}{} {}.\n", format_table(rows),
                                              options.dry_run ? "Would free" : "Freed", format_bytes(total)));
  }
  return Exit::done;
}

}  // namespace

Command gc_command() {
  const Options own{
      {"--dry-run", Option::Kind::flag, "Say what would be freed"},
      {"--force", Option::Kind::flag, "In the shared store, free packages that other users may need"},
      {"--keep", Option::Kind::value, "Earlier generations to keep for rollback (default: 1)", "N"}};
  return {"gc", "Free what no kept generation or running job uses", "envforge gc --dry-run",
          own + json_option(), collect};
}

}  // namespace envforge::cli
