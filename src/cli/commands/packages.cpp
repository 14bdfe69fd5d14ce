#include "commands/packages.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/options.h"
#include "cli/output/render.h"

namespace envforge::cli {

namespace {

std::string format_found(const std::vector<FoundPackage>& packages) {
  const bool has_hosts = std::ranges::any_of(packages, [](const auto& each) { return !each.host.empty(); });
  const bool has_stacks =
      std::ranges::any_of(packages, [](const auto& each) { return !each.stacks.empty(); });
  std::vector<Strings> rows{{"HOST", "ENVIRONMENT", "PACKAGE", "VERSION", "SOURCE", "STACKS"}};
  for (const auto& [host, environment, package, stacks] : packages)
    rows.push_back({host.empty() ? "(here)" : host, environment, package.name, package.version,
                    package.source, fmt::format("{}", fmt::join(stacks, ", "))});
  for (Strings& row : rows) {
    if (!has_stacks) row.pop_back();
    if (!has_hosts) row.erase(row.begin());
  }
  return format_table(rows);
}

Exit show_packages(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  const FoundPackages found = find_packages(workspace, arguments.all("NAME"), arguments.all("--find"));
  if (arguments.has("--json")) {
    Json packages = Json::array();
    for (const auto& [host, environment, package, stacks] : found.packages)
      packages.push_back({{"environment", environment},
                          {"name", package.name},
                          {"version", package.version},
                          {"source", package.source},
                          {"host", text_or_null(host)},
                          {"stacks", stacks.empty() ? Json() : Json(stacks)}});
    terminal.print(check::format_json({{"ok", true}, {"packages", packages}, {"unread", found.unread}}));
  } else if (found.packages.empty()) {
    terminal.note(arguments.has("--find") ? fmt::format("Nothing that could be read has {}.",
                                                        join_with_or(arguments.all("--find")))
                                          : "No package was found.");
  } else {
    terminal.print(format_found(found.packages));
  }
  return Exit::done;
}

}  // namespace

Command packages_command() {
  const Options own{
      {"NAME", Option::Kind::values,
       "An environment (default: all), or results of `check --json` or a folder of them"},
      {"--find", Option::Kind::values, "Show only the packages that meet this; repeatable", "REQUIREMENT"}};
  return {"packages", "List or search the installed packages, here or across a lab",
          "envforge packages --find 'requests<2.31'", own + json_option(), show_packages};
}

}  // namespace envforge::cli
