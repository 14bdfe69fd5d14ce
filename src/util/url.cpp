#include "util/url.h"

#include <uriparser/Uri.h>

namespace envforge {

std::optional<Url> Url::parse(std::string_view text) {
  const std::size_t start = text.find("://");
  if (start == std::string_view::npos) return std::nullopt;
  const std::string_view credentials = credentials_of(text);
  const std::string_view after = text.substr(start + 3 + credentials.size());
  const std::size_t path = std::min(after.find_first_of("/?#"), after.size());
  const std::size_t fragment = std::min(after.find('#'), after.size());
  // Clients escape the path themselves, so only the scheme and the server have to be valid as they stand.
  const std::string head =
      std::string(text.substr(0, start + 3)) + percent_encode(after.substr(0, path), ":[]");
  UriUriA parsed;
  if (uriParseSingleUriA(&parsed, head.c_str(), nullptr) != URI_SUCCESS) return std::nullopt;
  const std::string scheme(parsed.scheme.first, parsed.scheme.afterLast);
  uriFreeUriMembersA(&parsed);
  if (scheme.size() != start || scheme.empty()) return std::nullopt;
  return Url{lower(scheme), std::string(credentials), lower(after.substr(0, path)),
             std::string(after.substr(path, fragment - path)), std::string(after.substr(fragment))};
}

std::string percent_encode(std::string_view text, std::string_view kept) {
  const auto escape = [](std::string_view plain) {
    std::string escaped(3 * plain.size() + 1, '\0');
    escaped.resize(static_cast<std::size_t>(
        uriEscapeExA(plain.data(), plain.data() + plain.size(), escaped.data(), URI_FALSE, URI_FALSE) -
        escaped.data()));
    return escaped;
  };
  std::string encoded = text.empty() ? "" : escape(text);
  for (const char& c : kept) encoded = replace_all(encoded, escape({&c, 1}), {&c, 1});
  return encoded;
}

std::string percent_decode(std::string text) {
  text.resize(static_cast<std::size_t>(uriUnescapeInPlaceA(text.data()) - text.data()));
  return text;
}

std::string as_url(const std::string& location) {
  if (!on_windows) return location.starts_with('/') ? "file://" + percent_encode(location, "/+") : location;
  // A drive follows a third slash, and a server takes the place of that slash.
  const std::string path = replace_all(location, "\\", "/");
  return is_full_path(location)
             ? (path.starts_with("//") ? "file:" : "file:///") + percent_encode(path, "/+:")
             : location;
}

std::string as_location(const std::string& url) {
  if (!url.starts_with("file://")) return url;
  std::string path = percent_decode(url.substr(7));
  if (!on_windows) return path;
  if (path.starts_with('/')) return is_full_path(path.substr(1)) ? path.substr(1) : path;
  return is_full_path(path) ? path : "//" + path;
}

std::string server_of(const std::string& url) {
  return Url::parse(has_scheme(url) ? url : "https://" + url).value_or(Url()).server;
}

std::string with_credentials_of(const std::string& model, const std::string& url) {
  const std::optional<Url> with = Url::parse(model);
  std::optional<Url> without = Url::parse(url);
  if (!with || !without || with->credentials.empty() || with->scheme != without->scheme ||
      with->server != without->server || !without->credentials.empty())
    return url;
  without->credentials = with->credentials;
  return without->text();
}

}  // namespace envforge
