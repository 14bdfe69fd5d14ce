#pragma once

#include "generation/generation.h"
#include "manifest/manifest.h"

namespace envforge {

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
Snapshot snapshot_of(const Generation& generation);
void add_variables(const manifest::Request& request, Snapshot& snapshot);

/// Differences in the stack come before those in packages.
std::vector<Difference> differences(const Snapshot& from, const Snapshot& to);

/// Gives a text such as "added six 1.17.0, numpy 1.26.4 -> 2.1.0", with only the first few.
std::string summarise(const std::vector<Difference>& differences);

/// What has become of one entry of a lock.
struct EntryChange {
  std::string from;  ///< the summary of its stack; empty if the entry is new
  std::string to;    ///< empty if it is gone
  std::vector<Difference> differences{};
};

/// Pairs each new entry with the nearest old one, and leaves out the pairs that are equal.
std::vector<EntryChange> changes_between(const lock::Lock& from, const lock::Lock& to);

}  // namespace envforge
