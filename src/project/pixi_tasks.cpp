#include "project/pixi_tasks.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "util/secrets.h"

namespace envforge::project {

namespace {

using yaml::Node;

std::string with_our_variables(std::string text, const std::string& project, const std::string& prefix) {
  RE2::GlobalReplace(&text, R"(\$(PIXI_PROJECT_ROOT\b|\{PIXI_PROJECT_ROOT\}))", project);
  RE2::GlobalReplace(&text, R"(\$(CONDA_PREFIX\b|\{CONDA_PREFIX\}))", prefix);
  return text;
}

/// pixi joins a list with spaces, and quotes the items that have one.
std::string command_in(const Node& command) {
  if (command.kind != Node::Kind::list) return command.text();
  Strings parts = command.texts();
  for (std::string& part : parts) part = contains(part, " ") ? shell_quote(part) : part;
  return join(parts, " ");
}

/// Returns why the task cannot be carried, or an empty text.
std::string read_pixi_task(const Node& entry, manifest::NamedTask& task) {
  const bool is_table = entry.kind == Node::Kind::map;
  // A list in a task's place names the tasks that it stands for.
  const bool is_alias = entry.kind == Node::Kind::list;
  if (!is_alias)
    task.run = with_our_variables(command_in(is_table ? entry["cmd"] : entry), "$ENVFORGE_PROJECT",
                                  "$ENVFORGE_PREFIX");
  const Node none;
  const Node& table = is_table ? entry : none;
  for (const Node* list : {&table["depends-on"], &table["depends_on"], is_alias ? &entry : &none}) {
    for (const Node& need : list->items()) {
      if (need.kind == Node::Kind::map && need.entries().size() > 1)
        return "it gives another task arguments or an environment";
      task.needs.push_back((need.kind == Node::Kind::map ? need["task"] : need).text());
    }
  }
  task.cwd = table["cwd"].text();
  task.description = table["description"].text();
  for (const Node& variable : table["env"].entries()) {
    const std::string value = with_our_variables(variable.text(), "${project}", "${prefix}");
    if (contains(replace_all(replace_all(value, "${project}", ""), "${prefix}", ""), "$"))
      return fmt::format("pixi expands other variables in its {}", variable.key);
    if (is_secret(variable.key, value)) return fmt::format("its {} holds a secret", variable.key);
    task.env[variable.key] = value;
  }
  if (!table["args"].empty() || contains(task.run + task.cwd, "{{"))
    return "it has named arguments or a template";
  if (RE2::PartialMatch(task.run, R"((^|[;&|(]\s*)pixi\s)")) return "it runs pixi itself";
  if (std::string variable; RE2::PartialMatch(task.run, R"(\$\{?(PIXI_\w+|INIT_CWD))", &variable))
    return fmt::format("it uses {}, which only pixi sets", variable);
  if (hide_secrets(task.run) != task.run) return "its command holds a secret";
  try {
    manifest::read_tasks(yaml::parse(manifest::format_tasks({task}), "the task")["tasks"]);
  } catch (const Error& error) {
    // The error starts with a line's number, which is not one of the user's file.
    return std::string(
        trim(std::string_view(error.what()).substr(std::string_view(error.what()).find(": ") + 1)));
  }
  return {};
}

}  // namespace

void add_pixi_tasks(const Node& table, Dependencies& found) {
  for (const Node& entry : table.entries()) {
    std::erase_if(found.tasks, [&](const manifest::NamedTask& task) { return task.name == entry.key; });
    manifest::NamedTask task{entry.key, ""};
    if (const std::string fault = read_pixi_task(entry, task); !fault.empty()) {
      found.leave("the task " + entry.key, fault);
      continue;
    }
    if (entry.kind == Node::Kind::map && !(entry["inputs"].empty() && entry["outputs"].empty()))
      found.leave("the inputs and outputs of the task " + entry.key, "envforge runs a task every time");
    found.tasks.push_back(task);
  }
}

void leave_unrunnable_tasks(Dependencies& found) {
  Strings runnable;
  for (bool has_grown = true; has_grown;) {
    const std::size_t before = runnable.size();
    for (const manifest::NamedTask& task : found.tasks) {
      if (!has(runnable, task.name) &&
          std::ranges::all_of(task.needs, [&](const std::string& need) { return has(runnable, need); }))
        runnable.push_back(task.name);
    }
    has_grown = runnable.size() > before;
  }
  std::erase_if(found.tasks, [&](const manifest::NamedTask& task) {
    const auto lacking =
        std::ranges::find_if(task.needs, [&](const std::string& need) { return !has(runnable, need); });
    if (lacking != task.needs.end())
      found.leave("the task " + task.name, fmt::format("it needs {}, which was not taken", *lacking));
    return !has(runnable, task.name);
  });
}

}  // namespace envforge::project
