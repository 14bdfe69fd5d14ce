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
  Result<lock::Lock> lock;
};

/// Changes it until it can also be locked, or no change helps. Neither function writes anything. `unasked` is
/// as for a Locker.
Relaxed relax_and_lock(const plan::Matrix& matrix, ManifestFile& file, const host::Hosts& hosts,
                       Solver& solver, const build::Consent& consent, const lock::Lock& old,
                       const RelockOptions& relocking, Strings* unasked);

/// Such as "numpy: ==1.13.3 -> ==1.19.2, because ...".
std::string describe(const Relaxation& change);

}  // namespace envforge
