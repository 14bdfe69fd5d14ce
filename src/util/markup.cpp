#include "util/markup.h"

#include <fmt/format.h>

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

}  // namespace envforge
