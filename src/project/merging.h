// What merging other files into a manifest needs, for `requirements` and for `base`.
#pragma once

#include <algorithm>

#include "util/readers.h"
#include "util/yaml.h"

namespace envforge::project {

/// Sets a key of a map, or takes it out if the value is empty.
inline void put(yaml::Node& map, yaml::Node value, const std::string& key) {
  std::erase_if(map.children, [&](const yaml::Node& child) { return lower(child.key) == key; });
  value.key = key;
  if (!value.empty()) map.children.push_back(std::move(value));
}

/// The result is as private as the more private of the two.
inline Readers readers_of_both(const Readers& one, const Readers& other) {
  if (one.are_everyone || one == other) return other;
  return other.are_everyone ? one : Readers{false};
}

}  // namespace envforge::project
