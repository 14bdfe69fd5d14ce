#include "fetch/url.h"

#include <fmt/format.h>

#include <memory>

#include "fetch/curl_calls.h"
#include "util/text.h"

namespace envforge::fetch {

std::string as_url(const std::string& location) {
  if (!location.starts_with('/')) return location;
  std::string url = "file://";
  for (const char c : location)
    url +=
        made_of({&c, 1}, "/._-+") ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  return url;
}

std::string percent_decode(const std::string& text) {
  int length = 0;
  const std::unique_ptr<char, void (*)(void*)> decoded(
      curl_easy_unescape(nullptr, text.c_str(), static_cast<int>(text.size()), &length), curl_free);
  if (!decoded) throw std::bad_alloc();
  return {decoded.get(), static_cast<std::size_t>(length)};
}

}  // namespace envforge::fetch
