#pragma once

#include "locking/relocking.h"

namespace envforge {

/// The lock of a manifest with `base`. It has one entry for each of the base's, with every package of both,
/// so that it can be installed without the base too.
Result<lock::Lock> lock_layer(const Locker& locker, const lock::Lock& old, const host::Hosts& hosts,
                              const RelockOptions& options);

/// The refusal for a host that no entry of a base fits.
Refusal base_does_not_fit(const manifest::Base& base, const host::Host& host);

}  // namespace envforge
