#pragma once

#include "manifest/manifest.h"
#include "prefix/generation.h"

namespace envforge::pipeline {

/// What `diff` compares: values by kind (stack, cuda, conda, pip, variable) and name.
using Snapshot = std::map<std::pair<std::string, std::string>, std::string>;

struct Difference {
  std::string kind;
  std::string name;
  std::string from;  ///< empty if it was added
  std::string to;    ///< empty if it was removed
};

Snapshot snapshot_of(const Stack& stack);
Snapshot snapshot_of(const lock::Entry& entry);
/// Takes the generation's lock entry, and applies what has been installed or removed by hand since.
Snapshot snapshot_of(const prefix::Generation& generation);
void add_variables(const manifest::Request& request, Snapshot& snapshot);

/// Differences in the stack come before those in packages.
std::vector<Difference> differences(const Snapshot& from, const Snapshot& to);

}  // namespace envforge::pipeline
