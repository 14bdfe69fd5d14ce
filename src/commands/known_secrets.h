// The secrets that envforge can know of, so that `doctor` can take them out of the lines that it quotes.
#pragma once

#include "workspace/workspace.h"

namespace envforge {

/// Those of the user's variables, and of the manifests of all their environments and of the one in `folder`,
/// which may be empty. Each is also given in the other forms in which programs log it. The longest come
/// first.
Strings known_secrets(Workspace& workspace, const fs::path& folder);

}  // namespace envforge
