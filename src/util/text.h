#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "util/target.h"

namespace envforge {

using Strings = std::vector<std::string>;
using StringMap = std::map<std::string, std::string>;

/// The value for `key`, or an empty string if the map does not have it.
std::string value_of(const StringMap& map, const std::string& key);

std::string_view trim(std::string_view text);
std::string lower(std::string_view text);
std::string upper(std::string_view text);
/// Splits at each separator, and keeps empty fields.
Strings split(std::string_view text, char separator);
/// Splits at any of the separators, and drops empty fields.
Strings words(std::string_view text, std::string_view separators = " \t\r\n");
/// Returns what `text` has before its first `separator`, and leaves in it what comes after.
std::string_view take_until(std::string_view& text, char separator);
std::string join(const Strings& parts, std::string_view separator);
/// Gives "a, b or c".
std::string join_with_or(Strings parts);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
std::optional<std::uint64_t> parse_number(std::string_view text);

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}
inline bool has(const Strings& list, std::string_view item) {
  return std::find(list.begin(), list.end(), item) != list.end();
}
inline bool starts_with_any(std::string_view text, const Strings& prefixes) {
  return std::any_of(prefixes.begin(), prefixes.end(),
                     [&](const std::string& prefix) { return text.starts_with(prefix); });
}

inline void append(Strings& list, const Strings& more) {
  list.insert(list.end(), more.begin(), more.end());
}

inline bool is_digit(char c) {
  return c >= '0' && c <= '9';
}
inline bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}
/// True when `text` is not empty and has only ASCII letters, digits and characters of `others`.
bool made_of(std::string_view text, std::string_view others);

/// Whether a relative path stays inside its folder: it has no `..`, `.`, empty part or control character.
bool is_contained_path(std::string_view path);
/// Says why Windows would take a relative path for something else than it seems. It is empty for a safe one.
std::string fault_on_windows(std::string_view path);
/// Whether it starts with a slash, or with a drive letter or two backslashes as on Windows.
bool is_full_path(std::string_view path);

/// Returns "did you mean `x`?" if `typed` looks like a typing error for one candidate. Otherwise it lists
/// them all.
std::string suggest(std::string_view typed, const Strings& candidates);
std::size_t edit_distance(std::string_view a, std::string_view b);

/// Quotes any text as one word for a POSIX shell.
std::string shell_quote(std::string_view text);
/// Quotes any text as one argument in the command line of a Windows program.
std::string windows_argument(std::string_view text);
/// Quotes a path for a command that the user is told to type on this system.
std::string typed_path(std::string_view path);
/// Escapes control characters, so that foreign text cannot steer a terminal. Line breaks stay.
std::string printable(std::string_view text);
/// The position of the `@` before the revision in a git URL, or npos if the URL has no revision.
std::size_t revision_start(std::string_view url);
/// The user and the password of a URL, with the `@` after them. The scheme may be left out.
std::string_view credentials_of(std::string_view url);
/// Removes passwords and tokens from every URL in `text`.
std::string redact(std::string_view text);
std::string last_lines(std::string_view text, std::size_t count);
std::string format_bytes(std::uint64_t bytes);
/// Gives a text such as "1 file" or "2 files".
std::string counted(std::size_t count, std::string_view noun);

}  // namespace envforge
