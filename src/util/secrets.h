// Recognises passwords and tokens, by the names and the shapes that they usually have.
#pragma once

#include "util/text.h"

namespace envforge {

/// What stands in the place of a secret that has been taken out of a text.
constexpr const char* secret_mark = "<secret>";

/// Whether a variable holds a secret, by its name or by its value.
bool is_secret(std::string_view name, const std::string& value);

/// Takes the secrets out of any text, such as a command or a note. Unlike redact(), it leaves an ordinary
/// query in a URL alone.
std::string hide_secrets(std::string text);

}  // namespace envforge
