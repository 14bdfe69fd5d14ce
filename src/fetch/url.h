#pragma once

#include <string>

namespace envforge::fetch {

/// Turns each %XX of a part of a URL into the byte that it stands for.
std::string percent_decode(const std::string& text);
/// Gives the file:// URL of an absolute path. A text that is a URL already stays as it is.
std::string as_url(const std::string& location);

}  // namespace envforge::fetch
