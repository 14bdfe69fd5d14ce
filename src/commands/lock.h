#pragma once

#include "locking/relax.h"
#include "plan/planner.h"
#include "workspace/difference.h"
#include "workspace/fetching.h"
#include "workspace/hosts.h"

namespace envforge {

struct LockOptions {
  fs::path manifest;
  bool upgrade = false;
  HostOptions hosts;
  SourceOptions sources;
  bool relax = false;
  bool prune = false;
  bool dry_run = false;
  Strings users{};  ///< other homes and results in which to look for the users of pruned entries
};

struct Locked {
  struct Entry {
    lock::Entry entry;
    Strings hosts;  ///< the names of those that take it
  };

  fs::path path;
  bool changed = false;
  std::vector<Entry> entries{};
  Relaxations changes{};
  std::vector<EntryChange> moves{};
  std::vector<lock::Entry> outdated{};
  Strings users{};  ///< those who have a pruned entry installed
};

Locked lock_manifest(Workspace& workspace, const LockOptions& options);

}  // namespace envforge
