// `why` and `tree`, which show the same graph from its two ends.
#include <fmt/format.h>

#include <set>

#include "cli/options.h"
#include "commands/command_list.h"
#include "commands/package_reasons.h"

namespace envforge::cli {
namespace {

/// Draws what packages need, or with `upwards`, what needs them. Each package's branches are drawn once.
class TreeDrawer {
 public:
  TreeDrawer(const PackageGraph& graph, bool upwards, unsigned depth)
      : graph_(graph), upwards_(upwards), depth_(depth) {}

  void add(const std::string& name) { draw(name, "", "", "", 0); }
  [[nodiscard]] std::string text() const {
    return text_ + (has_repeats_ ? "(*) Its dependencies are shown above.\n" : "");
  }

 private:
  // NOLINTNEXTLINE(misc-no-recursion): it enters each package once
  void draw(const std::string& name, const std::string& remark, const std::string& first,
            const std::string& indent, unsigned depth) {
    const PackageNode& node = graph_.at(name);
    std::vector<PackageNode::Need> next = upwards_ ? dependents_of(graph_, name) : node.needs;
    // The libraries of a conda package are many, and are seldom what is looked for.
    if (depth == depth_ || (!upwards_ && node.is_conda)) next.clear();
    const bool is_repeat = !next.empty() && !drawn_.insert(name).second;
    has_repeats_ = has_repeats_ || is_repeat;
    text_ += fmt::format("{}{} {}{}{}{}\n", first, name, node.version, remark,
                         upwards_ && !node.reasons.empty() ? " [" + join(node.reasons, "; ") + "]" : "",
                         is_repeat ? " (*)" : "");
    for (std::size_t i = 0; i < next.size() && !is_repeat; ++i) {
      const bool is_last = i + 1 == next.size();
      const std::string& versions = next[i].versions;
      draw(next[i].name,
           upwards_           ? fmt::format(" needs {}{}", name, versions)
           : versions.empty() ? ""
                              : " (" + versions + ")",
           indent + (is_last ? "└── " : "├── "), indent + (is_last ? "    " : "│   "), depth + 1);
    }
  }

  const PackageGraph& graph_;
  bool upwards_;
  unsigned depth_;
  std::set<std::string> drawn_;
  std::string text_;
  bool has_repeats_ = false;
};

Json needs_json(const std::vector<PackageNode::Need>& needs) {
  Json list = Json::array();
  for (const auto& [name, versions] : needs)
    list.push_back({{"name", name}, {"versions", text_or_null(versions)}});
  return list;
}

Json node_json(const PackageGraph& graph, const std::string& name) {
  const PackageNode& node = graph.at(name);
  return {{"name", name},
          {"version", node.version},
          {"asked_for", node.is_asked_for},
          {"reasons", node.reasons},
          {"needs", needs_json(node.needs)},
          {"needed_by", needs_json(dependents_of(graph, name))}};
}

/// The installed package that the user means. A framework may go by its own name.
std::string package_meant(const PackageReasons& reasons, const std::string& typed) {
  Strings names;
  for (const std::string& name : {manifest::package_name(typed), lower(typed)}) {
    if (reasons.graph().contains(name)) return name;
  }
  const plan::HeldPart* part = reasons.part_named(lower(typed));
  if (part != nullptr && part->id == "cuda") return {};
  for (const auto& [name, node] : reasons.graph()) {
    if (part != nullptr && reasons.part_named(name) == part) return name;
    if (lower(typed) == "cudnn" && contains(name, "cudnn")) return name;
    if ((typed.size() > 3 && edit_distance(name, lower(typed)) < 3) || contains(name, lower(typed)))
      names.push_back(name);
  }
  throw bad_input(fmt::format("{} has no package `{}`", reasons.name(), typed),
                  names.empty() ? "`envforge tree` shows its packages, and `envforge add` installs one"
                                : suggest(typed, names));
}

Exit explain_package(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  const PackageReasons reasons(arguments, workspace);
  const std::string name = package_meant(reasons, arguments.get("PKG"));
  const plan::HeldPart* part = reasons.part_tied_to(name.empty() ? "cuda" : name);
  const std::vector<plan::HeldPart> parts =
      part == nullptr ? std::vector<plan::HeldPart>() : std::vector{*part};
  if (arguments.has("--json")) {
    terminal.print(check::format_json({{"ok", true},
                                       {"package", name.empty() ? Json() : node_json(reasons.graph(), name)},
                                       {"holds", holds_json(parts)}}));
    return Exit::done;
  }
  TreeDrawer tree(reasons.graph(), true, 1000);
  if (!name.empty()) tree.add(name);
  std::string text =
      name.empty() ? fmt::format("CUDA {} is a part of the stack. `envforge plan` says why it was chosen.\n",
                                 parts.at(0).version.text())
                   : tree.text();
  if (!name.empty() && part != nullptr && reasons.part_named(name) != part)
    text += fmt::format("Its version goes with that of {}.\n", part->title);
  terminal.print(text + format_holds(parts));
  return Exit::done;
}

Exit show_tree(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  const PackageReasons reasons(arguments, workspace);
  const PackageGraph& graph = reasons.graph();
  if (arguments.has("--json")) {
    Json packages = Json::array();
    for (const auto& each : graph) packages.push_back(node_json(graph, each.first));
    terminal.print(check::format_json({{"ok", true},
                                       {"name", reasons.name()},
                                       {"packages", packages},
                                       {"holds", holds_json(reasons.parts())}}));
    return Exit::done;
  }
  TreeDrawer tree(graph, false, arguments.number("--depth", 1000));
  for (const auto& [name, node] : graph) {
    if (node.is_asked_for) tree.add(name);
  }
  for (const auto& [name, node] : graph) {
    if (!node.is_asked_for && !node.is_conda && dependents_of(graph, name).empty()) tree.add(name);
  }
  terminal.print(fmt::format("{}: {}\n{}{}", reasons.name(), reasons.stack().entry().summary(), tree.text(),
                             format_holds(reasons.parts())));
  return Exit::done;
}

}  // namespace

Command why_command() {
  const Options own{{"PKG", Option::Kind::required, "A package, a framework or cuda"}};
  return {"why", "Say why a package is installed, and what holds it back", "envforge why numpy",
          own + optional_name_option() + host_options() + json_option(), explain_package};
}

Command tree_command() {
  const Options own{{"--depth", Option::Kind::value, "Show only this many levels under each package", "N"}};
  return {"tree", "Show which package needs which", "envforge tree --depth 1",
          optional_name_option() + own + host_options() + json_option(), show_tree};
}

}  // namespace envforge::cli
