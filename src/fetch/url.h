#pragma once

#include <string>

namespace envforge::fetch {

/// Turns each %XX of a part of a URL into the byte that it stands for.
std::string percent_decode(const std::string& text);

}  // namespace envforge::fetch
