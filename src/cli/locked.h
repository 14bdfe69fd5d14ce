// What create, mirror and bundle share: they follow a current lock, and write one otherwise.
#pragma once

#include "cli/command.h"
#include "pipeline/locking.h"

namespace envforge::cli {

Options locked_option();

class LockFile {
 public:
  /// With `must_be_current`, throws if it is not.
  LockFile(const fs::path& manifest_path, const manifest::Manifest& manifest, const plan::Matrix& matrix,
           const std::vector<host::Host>& hosts, bool must_be_current);

  /// The lock, once `locker` has brought it up to date if need be.
  const lock::Lock& current(const pipeline::Locker& locker, Terminal& terminal);

 private:
  fs::path path_;
  std::vector<host::Host> hosts_;
  lock::Lock lock_;
  std::string stale_;
};

}  // namespace envforge::cli
