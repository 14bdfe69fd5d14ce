#include "fetch/url.h"

#include <memory>

#include "fetch/curl_calls.h"
#include "util/markup.h"
#include "util/text.h"

namespace envforge::fetch {

std::string as_url(const std::string& location) {
  return location.starts_with('/') ? file_url(location) : location;
}

std::string percent_decode(const std::string& text) {
  int length = 0;
  const std::unique_ptr<char, void (*)(void*)> decoded(
      curl_easy_unescape(nullptr, text.c_str(), static_cast<int>(text.size()), &length), curl_free);
  if (!decoded) throw std::bad_alloc();
  return {decoded.get(), static_cast<std::size_t>(length)};
}

}  // namespace envforge::fetch
