// --relax moves as few of a manifest's pins as possible, as little as possible, until it has a stack.
#pragma once

#include "lock/lock_file.h"
#include "pipeline/fetching.h"
#include "pipeline/importing.h"
#include "pipeline/relocking.h"

namespace envforge::pipeline {

struct Relaxation {
  std::string subject;  ///< a manifest's key, or a package
  std::string from;
  std::string to;
  std::string reason;
};
using Relaxations = std::vector<Relaxation>;

/// Changes `file.bytes` until a stack fits every host. It uses only the tables, and saves nothing.
Relaxations relax_plan(Workspace& workspace, ManifestFile& file, const std::vector<host::Host>& hosts);

/// Changes it until it can also be locked. Only then does it save the manifest, and its lock.
Relaxations relax_and_lock(Workspace& workspace, ManifestFile& file, const std::vector<host::Host>& hosts,
                           const SourceOptions& options, const lock::Lock& old,
                           const RelockOptions& relocking);

struct Relaxed {
  Relaxations changes;
  lock::LockFile lock;
};

/// The same, but it changes only `file`, and writes nothing.
Relaxed relax_in_memory(Workspace& workspace, ManifestFile& file, const std::vector<host::Host>& hosts,
                        const sources::Locations& locations, const build::Consent& consent,
                        const lock::Lock& old, const RelockOptions& relocking);

}  // namespace envforge::pipeline
