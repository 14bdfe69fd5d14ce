// What the importer knows of names. The data is manifests/import/names.yaml.
#pragma once

#include "util/yaml.h"

namespace envforge::project {

class Names {
 public:
  Names();

  /// Whether a list has the name. A `*` at the end of an item stands for any ending, and a `#` for a number.
  [[nodiscard]] bool listed(std::string_view list, std::string_view name) const;
  [[nodiscard]] const yaml::Node& operator[](std::string_view key) const { return root_[key]; }

 private:
  yaml::Node root_;
};

}  // namespace envforge::project
