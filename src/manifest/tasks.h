// The `tasks:` key, which names the commands of a project.
#pragma once

#include "util/yaml.h"

namespace envforge::manifest {

struct NamedTask {
  std::string name;
  std::string run;  ///< a line for the shell; it is empty if the task only needs others
  Strings needs{};
  std::string cwd{};  ///< it starts at the manifest's folder
  StringMap env{};
  std::string description{};
};
using Tasks = std::vector<NamedTask>;

Tasks read_tasks(const yaml::Node& map);
/// Throws if a task needs one that is not there, or itself.
void require_runnable(const Tasks& tasks, const yaml::Node& map);
/// The task of this name, after all that it needs. Each is there once.
Tasks tasks_to_run(const Tasks& tasks, const std::string& name);
/// The `tasks:` key, or an empty text if there are none.
std::string format_tasks(const Tasks& tasks);

}  // namespace envforge::manifest
