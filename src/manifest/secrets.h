// A manifest as others may see it.
#pragma once

#include "manifest/manifest.h"

namespace envforge::manifest {

struct Shareable {
  Manifest manifest;
  Strings left_out;  ///< names each secret without showing it
};

/// The manifest with no password or token. Its comments stay if only addresses have to change.
Shareable to_share(const Manifest& manifest, const Vocabulary& known);

/// Who may read a stored copy: the readers of its own file, but never everyone if it has a secret.
Readers readers_of_copies(const Manifest& manifest);
/// Whether a variable of the manifest is only for those readers.
bool is_private_variable(const Manifest& manifest, const std::string& name, const std::string& value);
/// One line of comment that says who may read a stored copy, and why. It is empty if everyone may.
std::string privacy_note(const Manifest& manifest);
/// What the other users of an environment may know of its manifest. Anything in a private file may be a
/// secret, so of such a file they get little more than the stack and the packages. It starts with the line
/// above.
std::string text_for_others(const Manifest& manifest);

/// The passwords and the secret variables' values themselves, for finding them in other texts.
Strings secrets_in(const Manifest& manifest);

}  // namespace envforge::manifest
