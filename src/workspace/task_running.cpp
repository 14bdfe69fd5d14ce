#include "workspace/task_running.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "os/conventions.h"
#include "os/interrupt.h"
#include "os/job.h"
#include "os/shell.h"
#include "util/secrets.h"

namespace envforge {

namespace {

/// The task with the folders in place of ${project} and ${prefix}.
manifest::NamedTask expanded(manifest::NamedTask task, const fs::path& prefix, const fs::path& project,
                             Reporter& reporter) {
  for (auto& [name, value] : task.env) {
    const std::string rest = replace_all(replace_all(value, "${prefix}", ""), "${project}", "");
    if (RE2::PartialMatch(rest, R"(\$\{?[A-Z_]{2})") && !is_secret(name, value))
      reporter.warn(fmt::format(
          "the `$` in {0} stays as it is. To have it expanded, start the task's command with {0}=...", name));
    value =
        replace_all(replace_all(value, "${prefix}", native_text(prefix)), "${project}", native_text(project));
  }
  return task;
}

/// The command as the user could type it, with no secret.
std::string shown_command(const manifest::NamedTask& task, const Strings& arguments) {
  std::string text = task.cwd.empty() ? "" : fmt::format("cd {} && ", typed_path(task.cwd));
  for (const auto& [name, value] : task.env)
    text += fmt::format("{}={} ", name, is_secret(name, value) ? secret_mark : shell_quote(value));
  text += task.run;
  for (const std::string& argument : arguments)
    text += " " + (on_windows ? windows_argument(argument) : shell_quote(argument));
  return hide_secrets(text);
}

Environ variables_for(const manifest::NamedTask& task, const Inside& inside, const fs::path& project) {
  Environ variables = inside.variables();
  variables["ENVFORGE_PROJECT"] = native_text(project);
  for (const auto& [name, written] : task.env) {
    const std::string key = on_windows ? upper(name) : name;
    std::string value = written;
    // As under the manifest's `env`, these two are added to, since the environment needs its own folders
    // there.
    if (has({"PATH", library_path_variable}, key) && !value_of(variables, key).empty())
      value += list_separator + variables[key];
    variables[key] = value;
  }
  return variables;
}

}  // namespace

int run_tasks(Inside& inside, const manifest::Tasks& tasks, const Strings& arguments, const fs::path& project,
              Frontend& frontend) {
  // If the arguments cannot be passed, that should show before hours of other tasks.
  if (!arguments.empty()) std::ignore = shell_command(tasks.back().run, arguments, inside.variables());
  for (const manifest::NamedTask& written : tasks) {
    if (written.run.empty()) continue;
    const bool is_last = &written == &tasks.back();
    const manifest::NamedTask task = expanded(written, inside.generation().root(), project, frontend);
    // An earlier task may have made the folder.
    const fs::path folder = project / task.cwd;
    if (!is_folder(folder))
      throw bad_input(
          fmt::format("the task {} runs in {}, which is not a folder", task.name, folder.string()),
          "correct its `cwd`, which starts at the manifest's folder");
    enter_folder(folder);
    const Strings own_arguments = is_last ? arguments : Strings();
    const Environ variables = variables_for(task, inside, project);
    const Strings command = shell_command(task.run, own_arguments, variables);
    frontend.note(fmt::format("{}: {}", task.name, shown_command(task, own_arguments)));
    if (is_last) inside.become(command, variables);

    Job job(inside.program(command[0]), command, variables, false);
    std::optional<int> status;
    while (!status) status = job.wait_for(std::chrono::hours(1));
    if (*status == 0) continue;
    frontend.note(fmt::format("The task {} has failed with status {}, so {} was not run.", task.name, *status,
                              tasks.back().name));
    dismiss_interrupts();
    return *status;
  }
  return 0;
}

}  // namespace envforge
