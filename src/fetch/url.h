#pragma once

#include <string>

namespace envforge::fetch {

/// Turns each %XX of a part of a URL into the byte that it stands for.
std::string percent_decode(const std::string& text);
/// Gives the file:// URL of an absolute path. A text that is a URL already stays as it is.
std::string as_url(const std::string& location);
/// The other way round: a file:// URL becomes a path.
std::string as_location(const std::string& url);
/// The server of a URL, with its port if it states one. A text with no scheme is a server already.
std::string server_of(const std::string& url);
/// Gives `url` the user and the password of `model`, if both are on one server.
std::string with_credentials_of(const std::string& model, const std::string& url);

}  // namespace envforge::fetch
