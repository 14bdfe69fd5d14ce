#pragma once

#include "project/dependencies.h"
#include "util/yaml.h"

namespace envforge::project {

/// Adds the tasks of one of pixi's tables. A later one replaces an earlier one of its name.
void add_pixi_tasks(const yaml::Node& table, Dependencies& found);
/// Takes out the tasks that need one that is not there, or themselves.
void leave_unrunnable_tasks(Dependencies& found);

}  // namespace envforge::project
