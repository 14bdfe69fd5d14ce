#pragma once

#include "lock/lock.h"
#include "manifest/manifest.h"
#include "plan/matrix.h"

namespace envforge::plan {

/// Throws if an entry lacks a package that its stack or the manifest asks for. The lock must be the
/// manifest's. Format 1 has no mark at its end, so this is how such a lock is found to be cut short.
void require_complete(const lock::Lock& lock, const Matrix& matrix, const manifest::Manifest& manifest);

/// Says which package of the lock has a hash that the manifest rules out. It is empty if none has.
std::string find_wrong_hash(const std::vector<lock::Entry>& entries, const manifest::Manifest& manifest);

/// Whether a folder under `pip` now needs other packages than the entry was resolved for. Where the entry
/// does not say what that was, a needed package that it lacks shows it.
bool folders_need_more(const lock::Entry& entry, const manifest::Request& request);
bool folders_need_more(const std::vector<lock::Entry>& entries, const manifest::Manifest& manifest);

}  // namespace envforge::plan
