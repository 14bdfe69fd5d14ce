#include <fmt/format.h>

#include "cli/options.h"
#include "cli/output/render.h"
#include "commands/remove_gc.h"

namespace envforge::cli {

namespace {

Exit collect(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  const CollectOptions options{arguments.number("--keep", 1), arguments.has("--dry-run"),
                               arguments.has("--force")};
  const CollectedGarbage result = collect_garbage(
      workspace, {options, arguments.get("--stack"), read_host_options(arguments), arguments.all("--users")});
  std::vector<Strings> rows;
  Json items = Json::array();
  std::uint64_t total = 0;
  for (const Garbage& garbage : result.garbage) {
    rows.push_back({garbage.kind, garbage.name, format_bytes(garbage.bytes)});
    items.push_back({{"kind", garbage.kind}, {"name", garbage.name}, {"bytes", garbage.bytes}});
    total += garbage.bytes;
  }
  if (arguments.has("--json")) {
    terminal.print(check::format_json({{"ok", true},
                                       {"dry_run", options.dry_run},
                                       {"bytes", total},
                                       {"items", items},
                                       {"used_by", result.users},
                                       {"held_bytes", result.held},
                                       {"unread", result.unread}}));
  } else {
    for (const std::string& stack : result.stacks) terminal.print("Stack: " + stack + "\n");
    terminal.print(format_users(result.users));
    if (!result.users.empty())
      terminal.print(fmt::format("Keeping {} for them.\n", format_bytes(result.held)));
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
      {"--keep", Option::Kind::value, "Earlier generations to keep for rollback (default: 1)", "N"},
      {"--stack", Option::Kind::value,
       "Free only the packages of the stack that this environment or manifest has for the given hosts",
       "NAME"}};
  return {"gc", "Free disk space: delete old generations and unused packages", "envforge gc --dry-run",
          own + users_option() + host_options() + json_option(), collect};
}

}  // namespace envforge::cli
