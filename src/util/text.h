#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace envforge {

using Strings = std::vector<std::string>;

std::string_view trim(std::string_view text);
std::string lower(std::string_view text);
/// Keeps empty fields.
Strings split(std::string_view text, char separator);
/// Drops empty fields.
Strings words(std::string_view text, std::string_view separators = " \t\r\n");
std::string join(const Strings& parts, std::string_view separator);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
std::optional<std::uint64_t> parse_number(std::string_view text);

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}
inline bool has(const Strings& list, std::string_view item) {
  return std::find(list.begin(), list.end(), item) != list.end();
}
inline bool is_digit(char c) {
  return c >= '0' && c <= '9';
}
inline bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}
/// True when `text` is not empty and has only ASCII letters, digits and characters of `others`.
bool made_of(std::string_view text, std::string_view others);

/// "did you mean `x`?" when one candidate is a slip away, and otherwise the list of them.
std::string suggest(std::string_view typed, const Strings& candidates);
std::size_t edit_distance(std::string_view a, std::string_view b);

/// One word for a POSIX shell, whatever it holds.
std::string shell_quote(std::string_view text);
/// Escapes control characters, so that foreign text cannot steer a terminal. Line breaks stay.
std::string printable(std::string_view text);
/// Removes passwords and tokens from every URL in `text`.
std::string redact(std::string_view text);
std::string last_lines(std::string_view text, std::size_t count);
std::string format_bytes(std::uint64_t bytes);
/// "1 file", "2 files".
std::string counted(std::size_t count, std::string_view noun);

}  // namespace envforge
