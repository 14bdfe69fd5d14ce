// --relax moves as few of a manifest's pins as possible, as little as possible, until it has a stack.
#pragma once

#include "locking/relocking.h"

namespace envforge {

struct Relaxation {
  std::string subject;  ///< a manifest's key, or a package
  std::string from;
  std::string to;
  std::string reason;
};
using Relaxations = std::vector<Relaxation>;

/// A manifest's text and its place, where it may not have been saved yet.
struct ManifestFile {
  fs::path path;
  std::string bytes;
};

/// Changes `file.bytes` until a stack fits every host. It uses only the tables.
Relaxations relax_plan(const plan::Matrix& matrix, ManifestFile& file, const host::Hosts& hosts,
                       Reporter& reporter);

struct Relaxed {
  Relaxations changes;
  lock::Lock lock;
};

/// Changes it until it can also be locked. Neither function writes anything.
Relaxed relax_and_lock(const plan::Matrix& matrix, ManifestFile& file, const host::Hosts& hosts,
                       Solver& solver, const build::Consent& consent, const lock::Lock& old,
                       const RelockOptions& relocking);

}  // namespace envforge
