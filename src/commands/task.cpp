#include <fmt/format.h>

#include "cli/options.h"
#include "cli/output/render.h"
#include "commands/command_list.h"
#include "commands/launching.h"
#include "sync/nearest.h"
#include "util/secrets.h"
#include "workspace/manifests.h"
#include "workspace/names.h"
#include "workspace/task_running.h"

namespace envforge::cli {
namespace {

void list_tasks(const manifest::Tasks& tasks, bool as_json, Terminal& terminal) {
  std::vector<Strings> rows;
  Json list = Json::array();
  for (const manifest::NamedTask& task : tasks) {
    Strings lines{task.description, hide_secrets(task.run),
                  task.needs.empty() ? "" : "(after " + join(task.needs, ", ") + ")"};
    std::erase(lines, "");
    rows.push_back({task.name, join(lines, "\n")});
    list.push_back({{"name", task.name},
                    {"run", text_or_null(hide_secrets(task.run))},
                    {"needs", task.needs},
                    {"cwd", text_or_null(task.cwd)},
                    {"description", text_or_null(task.description)}});
  }
  if (as_json) return terminal.print(check::format_json({{"ok", true}, {"tasks", list}}));
  if (tasks.empty())
    terminal.note("The manifest has no tasks. Add some, as in `tasks: {train: python train.py}`.");
  terminal.print(format_table(rows));
}

Exit run_task(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  const std::string name = arguments.get("TASK");
  const Strings words = arguments.all(trailing_command);
  if (name.empty() && !words.empty())
    throw bad_input("no task is named", "write it as in `envforge task train -- --epochs 3`");
  if (!name.empty() && arguments.has("--json"))
    throw bad_input("--json is for the list of tasks", "to give it to the task, write it after `--`");

  // A mistake in the name is shown before anything is installed, unless only the installed bundle can tell.
  std::optional<Environment> environment;
  fs::path path;
  manifest::Tasks tasks;
  if (arguments.has("--bundle")) {
    environment = environment_for({}, arguments, workspace, terminal);
    tasks = stored_manifest(environment.value().require_current(), workspace.matrix()).tasks;
  } else {
    path =
        arguments.has("--manifest") ? find_manifest(arguments.get("--manifest")) : require_nearest_manifest();
    tasks = tasks_of(workspace, path);
  }
  if (name.empty()) return list_tasks(tasks, arguments.has("--json"), terminal), Exit::done;
  tasks = manifest::tasks_to_run(tasks, name);
  if (tasks.back().run.empty() && !words.empty())
    throw bad_input(fmt::format("the task {} has no command to take the arguments", name),
                    "give them to one of " + join(tasks.back().needs, ", "));

  if (!environment) environment = environment_for({"", path, {}}, arguments, workspace, terminal);
  if (!environment) return Exit::check_failed;
  Inside inside(workspace, *environment, arguments.has("--cpu"));
  return static_cast<Exit>(run_tasks(
      inside, tasks, words, path.empty() ? real_path(".") : source_path(path).parent_path(), terminal));
}

}  // namespace

Command task_command() {
  const Options own{
      {"TASK", Option::Kind::value, "The task (default: list them)"},
      {trailing_command, Option::Kind::value, "More arguments for the task's command, after --"}};
  return {"task",
          "Run one of the manifest's tasks, or list them",
          "envforge task train -- --epochs 3",
          own + launch_options() + json_option(),
          run_task,
          require_marked_arguments};
}

}  // namespace envforge::cli
