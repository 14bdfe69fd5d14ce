#include "util/markup.h"

#include <fmt/format.h>

#include "util/text.h"

namespace envforge {

std::string markdown_block(std::string_view text, std::string_view language) {
  std::string fence = "```";
  while (contains(text, fence)) fence += '`';
  return fmt::format("{0}{1}\n{2}{3}{0}\n", fence, language, text, text.ends_with('\n') ? "" : "\n");
}

std::string markdown_text(std::string_view text) {
  std::string result;
  for (const char c : join(words(printable(text)), " ")) {
    if (contains("\\`*_[]<>|#&~!$", {&c, 1})) result += '\\';
    result += c;
  }
  return result;
}

std::string html_text(std::string_view text) {
  std::string result;
  for (const char c : printable(text))
    result += contains("&<>\"'", {&c, 1}) ? fmt::format("&#{};", int{c}) : std::string(1, c);
  return result;
}

std::string percent_encode(std::string_view text, std::string_view kept) {
  std::string encoded;
  for (const char c : text)
    encoded +=
        made_of({&c, 1}, kept) ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  return encoded;
}

std::string file_url(std::string_view path) {
  // On Windows, a drive follows a third slash, and a server takes the place of that slash.
  if (on_windows) return (path.starts_with("//") ? "file:" : "file:///") + percent_encode(path, "/._-+:");
  return "file://" + percent_encode(path, "/._-+");
}

}  // namespace envforge
