// Brings a whole lock up to date, and moves it only as far as the manifest and the user demand.
#pragma once

#include "locking/locker.h"

namespace envforge {

struct RelockOptions {
  bool raise_all = false;
  Strings raise{};     ///< packages, frameworks, `python`, `cuda` or `cudnn`
  Packages adopted{};  ///< versions to take where they fit, because they have been installed by hand
  bool prune = false;  ///< keep only the entries that the hosts take

  bool names_remarks = true;  ///< says what the files under `requirements` have that is not taken

  [[nodiscard]] bool moves_versions() const { return raise_all || !raise.empty() || !adopted.empty(); }
};

/// Returns a lock that is current for `hosts`, and for the machines that could use `old`. An entry that
/// cannot be locked again for those is named in a warning, and set aside as outdated.
Result<lock::Lock> relock(const Locker& locker, const lock::Lock& old, const std::vector<host::Host>& hosts,
                          const RelockOptions& options = {});

}  // namespace envforge
