#include "project/names.h"

#include <algorithm>

#include "util/yaml_tables.h"

namespace envforge::project {

Names::Names() : root_(yaml::builtin("manifests/import/names.yaml")) {}

bool Names::listed(std::string_view list, std::string_view name) const {
  return std::ranges::any_of(root_[list].children, [&](const yaml::Node& node) {
    const std::string_view item = node.value;
    const std::string_view start = item.substr(0, item.size() - 1);
    if (item.ends_with('#'))
      return name.starts_with(start) && parse_number(name.substr(start.size())).has_value();
    return item.ends_with('*') ? name.starts_with(start) : name == item;
  });
}

}  // namespace envforge::project
