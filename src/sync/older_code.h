#pragma once

#include "host/host.h"
#include "manifest/manifest.h"
#include "os/files.h"
#include "plan/matrix.h"

namespace envforge {

/// Throws NoStack if the manifest's `code` is written for an earlier major version of its framework, and the
/// hosts can run only a later one. No relaxing of pins would make that code run.
void require_stack_for_older_code(const plan::Matrix& matrix, const manifest::Manifest& manifest,
                                  const fs::path& path, const host::Hosts& hosts);

}  // namespace envforge
