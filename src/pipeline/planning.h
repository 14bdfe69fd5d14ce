// The use cases that plan or lock a manifest, and install no environment.
#pragma once

#include "pipeline/difference.h"
#include "pipeline/fetching.h"
#include "pipeline/hosts.h"
#include "pipeline/relax.h"
#include "plan/planner.h"

namespace envforge::pipeline {

struct Probed {
  host::Machine machine;
  std::string host_file;
};

Probed probe(Workspace& workspace);

struct Planned {
  plan::Plan plan;
  Relaxations changes;
};
Planned plan_manifest(Workspace& workspace, const fs::path& manifest, const HostOptions& hosts, bool relax);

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

}  // namespace envforge::pipeline
