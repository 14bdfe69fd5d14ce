#include "manifest/tasks.h"

#include <fmt/format.h>

#include "manifest/manifest.h"

namespace envforge::manifest {

namespace {

constexpr std::size_t max_tasks = 256;

Strings names_of_tasks(const Tasks& tasks) {
  Strings names;
  for (const NamedTask& task : tasks) names.push_back(task.name);
  return names;
}

NamedTask read_task(const yaml::Node& node) {
  if (!made_of(node.key, "._-:") || node.key.starts_with('-'))
    throw node.error(fmt::format("`{}` is not a valid name for a task", node.key),
                     "use letters, digits, `.`, `:`, `_` and `-`, and do not start with `-`");
  if (node.kind == yaml::Node::Kind::list)
    throw node.error(
        fmt::format("the task {} is a list", node.key),
        "write its command on one line, with && between several; or write {needs: [OTHER, TASKS]}");
  NamedTask task{node.key, ""};
  if (node.kind == yaml::Node::Kind::map) {
    node.allow_keys({"run", "needs", "cwd", "env", "description"});
    task = {node.key,
            node["run"].text(),
            node["needs"].texts(),
            replace_all(trim(node["cwd"].text()), "\\", "/"),
            {},
            std::string(trim(node["description"].text()))};
    for (const yaml::Node& variable : node["env"].entries()) {
      require_variable_name(variable);
      task.env[variable.key] = variable.text();
    }
  } else {
    task.run = node.text();
  }
  // A command that was copied from a web page may have no-break spaces, which the shell takes for letters.
  task.run = trim(replace_all(task.run, "\u00a0", " "));
  if (task.run.empty() && task.needs.empty())
    throw node.error(fmt::format("the task {} has no command", task.name),
                     fmt::format("write it as in `{}: python train.py`", task.name));
  return task;
}

/// `path` has the tasks that are waiting for this one. Returns a cycle if it meets one, and otherwise
/// nothing.
// NOLINTNEXTLINE(misc-no-recursion): it goes no deeper than there are tasks
Strings add_after_needs(const Tasks& tasks, const std::string& name, Strings& path, Strings& order) {
  if (has(order, name)) return {};
  const bool is_cycle = has(path, name);
  path.push_back(name);
  if (is_cycle) return {std::ranges::find(path, name), path.end()};
  for (const std::string& need : std::ranges::find(tasks, name, &NamedTask::name)->needs) {
    if (Strings cycle = add_after_needs(tasks, need, path, order); !cycle.empty()) return cycle;
  }
  path.pop_back();
  order.push_back(name);
  return {};
}

}  // namespace

Tasks read_tasks(const yaml::Node& map) {
  if (map.empty()) return {};
  if (map.kind != yaml::Node::Kind::map)
    throw map.error("`tasks` must give each command a name",
                    "write a line such as `train: python train.py` under it, with no dash");
  if (map.entries().size() > max_tasks)
    throw map.error(fmt::format("there are over {} tasks", max_tasks), "let one task run make or a script");
  Tasks tasks;
  for (const yaml::Node& node : map.entries()) tasks.push_back(read_task(node));
  return tasks;
}

void require_runnable(const Tasks& tasks, const yaml::Node& map) {
  const Strings names = names_of_tasks(tasks);
  for (const NamedTask& task : tasks) {
    for (const std::string& need : task.needs) {
      if (!has(names, need))
        throw map[task.name].error(
            fmt::format("the task {} needs `{}`, and there is no such task", task.name, need),
            suggest(need, names));
    }
  }
  Strings path;
  Strings order;
  for (const std::string& name : names) {
    if (const Strings cycle = add_after_needs(tasks, name, path, order); !cycle.empty())
      throw map[cycle[0]].error("the tasks form a cycle: " + join(cycle, " needs "),
                                "take one of those `needs` out");
  }
}

Tasks tasks_to_run(const Tasks& tasks, const std::string& name) {
  if (!has(names_of_tasks(tasks), name))
    throw bad_input(fmt::format("there is no task `{}`", name),
                    tasks.empty()
                        ? fmt::format("add it to the manifest, as in `tasks: {{{}: python train.py}}`", name)
                        : suggest(name, names_of_tasks(tasks)));
  Strings path;
  Strings order;
  add_after_needs(tasks, name, path, order);
  Tasks ordered;
  for (const std::string& each : order) ordered.push_back(*std::ranges::find(tasks, each, &NamedTask::name));
  return ordered;
}

std::string format_tasks(const Tasks& tasks) {
  std::string text = tasks.empty() ? "" : "tasks:\n";
  for (const NamedTask& task : tasks) {
    std::string keys;
    const auto add = [&](const char* key, bool is_set, const std::string& value) {
      if (is_set) keys += fmt::format("\n    {}: {}", key, value);
    };
    Strings variables;
    for (const auto& [name, value] : task.env) variables.push_back(name + ": " + yaml::quote(value));
    add("needs", !task.needs.empty(), yaml::flow_list(task.needs));
    add("cwd", !task.cwd.empty(), yaml::quote(task.cwd));
    add("env", !variables.empty(), "{" + join(variables, ", ") + "}");
    add("description", !task.description.empty(), yaml::quote(task.description));
    const std::string run =
        task.run.empty() ? "" : (keys.empty() ? " " : "\n    run: ") + yaml::quote(task.run);
    text += fmt::format("  {}:{}{}\n", yaml::quote(task.name), run, keys);
  }
  return text;
}

}  // namespace envforge::manifest
