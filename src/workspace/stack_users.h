// Who still uses a stack that is to be retired.
#pragma once

#include <set>

#include "lock/lock.h"
#include "workspace/workspace.h"

namespace envforge {

/// One installed stack: in this home, in another, or on a machine that has sent a result.
struct StackUser {
  std::string label;
  std::string digest;                ///< of its lock entry
  std::optional<lock::Entry> entry;  ///< absent for a result
  std::set<std::string> borrowed;    ///< the keys of the entries that it takes from a shared store
  std::string generation{};          ///< in this home, such as lab@3; otherwise it is empty

  [[nodiscard]] bool has_stack(const lock::Entry& other) const;
};

struct StackUsers {
  std::vector<StackUser> users;
  Strings unread;  ///< the places of which nothing could be learnt
};

/// The home in a user's home folder, or the folder itself if it is one. It throws if this user may not look.
std::optional<Home> home_in(const fs::path& place);

/// Reads every kept generation of this home and of `places`. Each of those is a user's home folder, an
/// ENVFORGE_HOME, a result of `check --json`, or a folder of results. It warns of what it cannot read.
StackUsers find_stack_users(Workspace& workspace, const Strings& places);

}  // namespace envforge
