#pragma once

#include "util/text.h"

namespace envforge {

/// A URL as people write it, perhaps with spaces in its path or with a slash in its password.
struct Url {
  std::string scheme;       ///< in lower case
  std::string credentials;  ///< as written, with the `@` after them
  std::string server;       ///< the host in lower case, with the port if that is given
  std::string rest;         ///< the path and the query, as written
  std::string fragment;     ///< with its `#`

  /// It is absent for a path or a name, and for a URL whose server cannot be one.
  static std::optional<Url> parse(std::string_view text);
  [[nodiscard]] std::string text() const { return scheme + "://" + credentials + server + rest + fragment; }
};

/// Whether the text is meant as a URL, or holds one, and so is neither a path nor a name.
inline bool has_scheme(std::string_view text) {
  return contains(text, "://");
}

/// Writes each byte as %XX, apart from letters, digits, `._-~` and those in `kept`.
std::string percent_encode(std::string_view text, std::string_view kept = {});
std::string percent_decode(std::string text);

/// The file:// URL of an absolute path. Any other text stays as it is.
std::string as_url(const std::string& location);
/// The other way round: a file:// URL becomes a path.
std::string as_location(const std::string& url);
/// A text with no scheme is a server already.
std::string server_of(const std::string& url);
/// Gives `url` the user and the password of `model`, if both are on one server.
std::string with_credentials_of(const std::string& model, const std::string& url);

}  // namespace envforge
