#include "fetch/url.h"

#include <memory>

#include "fetch/curl_calls.h"
#include "os/files.h"
#include "util/markup.h"
#include "util/text.h"

namespace envforge::fetch {

std::string as_url(const std::string& location) {
  return fs::path(location).is_absolute() ? file_url(absolute_path(location).string()) : location;
}

std::string as_location(const std::string& url) {
  if (!url.starts_with("file://")) return url;
  std::string path = percent_decode(url.substr(7));
  if (!on_windows) return path;
  if (path.starts_with('/')) return is_full_path(path.substr(1)) ? path.substr(1) : path;
  return is_full_path(path) ? path : "//" + path;
}

std::string server_of(const std::string& url) {
  const std::string plain = redact(url);
  const std::string rest = contains(plain, "://") ? plain.substr(plain.find("://") + 3) : plain;
  return lower(rest.substr(0, rest.find('/')));
}

std::string with_credentials_of(const std::string& model, const std::string& url) {
  const auto start = model.find("://");
  if (start == std::string::npos || !url.starts_with(model.substr(0, start + 3)) ||
      server_of(model) != server_of(url) || !credentials_of(url).empty())
    return url;
  return url.substr(0, start + 3) + std::string(credentials_of(model)) + url.substr(start + 3);
}

std::string percent_decode(const std::string& text) {
  int length = 0;
  const std::unique_ptr<char, void (*)(void*)> decoded(
      curl_easy_unescape(nullptr, text.c_str(), static_cast<int>(text.size()), &length), curl_free);
  if (!decoded) throw std::bad_alloc();
  return {decoded.get(), static_cast<std::size_t>(length)};
}

}  // namespace envforge::fetch
