// What to say to someone who types what pip, uv, conda or pixi would take.
#pragma once

#include "util/text.h"

namespace envforge::cli {

/// These two return an empty text for a word that no other tool has either.
std::string pointer_for_command(const std::string& word);
std::string pointer_for_options(const std::string& command, const Strings& typed);

}  // namespace envforge::cli
