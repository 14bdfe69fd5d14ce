// The YAML files that ship inside envforge are parsed while envforge is built, and stored as trees. Parsing
// them at each start would double the time of a `create` that has nothing to do.
#pragma once

#include "util/resources.h"
#include "util/yaml.h"

namespace envforge::yaml {

/// Turns a tree into the bytes that the build embeds.
std::string pack(const Node& root);
/// Reads those bytes back. `file` names the YAML file in errors.
Node unpack(std::string_view bytes, const std::string& file);

/// The tree of an embedded YAML file, by its path in the source tree.
inline Node builtin(const std::string& file) {
  return unpack(resource(file), file);
}

}  // namespace envforge::yaml
