#pragma once

#include "check/report.h"
#include "cleanup/sizes.h"
#include "generation/edits.h"
#include "home/config.h"
#include "plan/serving.h"
#include "workspace/workspace.h"

namespace envforge {

struct GenerationSummary {
  unsigned number = 0;
  std::string stack_summary;
  Stack stack;
  Platform platform;
  check::Verdict verdict = check::Verdict::unchecked;
  Time made{};
  std::string change{};  ///< from the generation that it was made from; it is empty if that is not known
};

/// What an administrator asks before deleting an environment.
struct Upkeep {
  DiskUse size{};
  Time made{};
  std::optional<Time> last_use{};  ///< absent if none is known
  Strings damage{};                ///< the paths that are not as recorded
};

struct ListedEnvironment {
  std::string name;
  fs::path path;
  GenerationSummary current{};
  plan::ServedStacks stacks{};
  Upkeep upkeep{};
  std::optional<std::string> drift_notice{};
  bool is_damaged = false;
  std::optional<std::string> error{};  ///< why it cannot be read
};

struct EnvironmentList {
  fs::path home;
  bool has_read_files = false;  ///< otherwise, only damage to the records is seen
  std::vector<ListedEnvironment> environments{};
};

/// Of an environment with several stacks, `current` describes the one that this machine takes.
EnvironmentList list_environments(Workspace& workspace, bool must_read_files);

struct EnvironmentInfo {
  fs::path path;
  fs::path python;  ///< empty if it has none
  fs::path cuda;
  fs::path prefix;  ///< empty unless it was made with --prefix
  fs::path modules;
  GenerationSummary current;
  lock::Entry entry;
  host::Host planned_for;
  std::string notes;
  std::vector<PackageChange> by_hand;
  plan::ServedStacks stacks;
  std::size_t own_stack = 0;  ///< the place of the one that all the above describes
  Upkeep upkeep{};
  std::vector<GenerationSummary> generations{};
  std::vector<UserFile> files{};
  bool uses_forward_compat = false;  ///< on this machine
};

EnvironmentInfo describe_environment(Workspace& workspace, const std::string& name);

}  // namespace envforge
