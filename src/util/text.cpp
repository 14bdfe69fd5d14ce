#include "util/text.h"

#include <fmt/format.h>

#include <charconv>
#include <numeric>

namespace envforge {

std::string_view trim(std::string_view text) {
  const auto first = text.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(" \t\r\n") - first + 1);
}

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return result;
}

std::string upper(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'a' && c <= 'z') c = static_cast<char>(c - 'a' + 'A');
  }
  return result;
}

Strings split(std::string_view text, char separator) {
  Strings parts;
  for (;;) {
    const auto end = text.find(separator);
    parts.emplace_back(text.substr(0, end));
    if (end == std::string_view::npos) return parts;
    text.remove_prefix(end + 1);
  }
}

Strings words(std::string_view text, std::string_view separators) {
  Strings parts;
  for (auto at = text.find_first_not_of(separators); at != std::string_view::npos;) {
    const auto end = text.find_first_of(separators, at);
    parts.emplace_back(text.substr(at, end - at));
    at = text.find_first_not_of(separators, end);
  }
  return parts;
}

std::string join(const Strings& parts, std::string_view separator) {
  std::string result;
  for (const std::string& part : parts) {
    if (&part != parts.data()) result += separator;
    result += part;
  }
  return result;
}

std::string join_with_or(Strings parts) {
  if (parts.size() < 2) return join(parts, "");
  const std::string last = parts.back();
  parts.pop_back();
  return join(parts, ", ") + " or " + last;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (auto at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

std::optional<std::uint64_t> parse_number(std::string_view text) {
  std::uint64_t value = 0;
  const auto [end, code] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (code != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

bool made_of(std::string_view text, std::string_view others) {
  return !text.empty() && std::ranges::all_of(text, [&](char c) {
    return is_digit(c) || is_letter(c) || others.find(c) != std::string_view::npos;
  });
}

bool is_contained_path(std::string_view path) {
  const auto is_control = [](char c) { return static_cast<unsigned char>(c) < 0x20; };
  if (path.empty() || path.ends_with('/') || std::ranges::any_of(path, is_control)) return false;
  if (on_windows && path.find_first_of(":\\") != std::string_view::npos) return false;
  while (!path.empty()) {
    const std::string_view part = take_until(path, '/');
    if (part.empty() || part == "." || part == "..") return false;
  }
  return true;
}

std::string fault_on_windows(std::string_view path) {
  if (contains(path, "\\")) return "has a backslash, which separates folders on Windows";
  if (contains(path, ":")) return "has a colon, which names a drive or a hidden stream on Windows";
  if (path.find_first_of("<>\"|?*") != std::string_view::npos)
    return "has a character that Windows does not allow in names";
  for (const std::string& part : words(path, "/")) {
    if (part == "." || part == "..") continue;
    if (part.ends_with('.') || part.ends_with(' '))
      return "ends a name with a dot or a space, which Windows drops";
    const std::string stem = lower(trim(part.substr(0, part.find('.'))));
    const bool is_port = starts_with_any(stem, {"com", "lpt"}) &&
                         ((stem.size() == 4 && is_digit(stem[3])) || has({"¹", "²", "³"}, stem.substr(3)));
    if (is_port || has({"con", "prn", "aux", "nul", "conin$", "conout$"}, stem))
      return "has the name of a Windows device";
  }
  return {};
}

bool is_full_path(std::string_view path) {
  const bool has_drive =
      path.size() > 2 && is_letter(path[0]) && path[1] == ':' && (path[2] == '/' || path[2] == '\\');
  return path.starts_with('/') || has_drive || path.starts_with("\\\\");
}

std::string value_of(const StringMap& map, const std::string& key) {
  const auto found = map.find(key);
  return found == map.end() ? std::string() : found->second;
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t cost = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (c == b[j - 1] ? 0 : 1)});
      diagonal = row[j];
      row[j] = cost;
    }
  }
  return row.back();
}

std::string suggest(std::string_view typed, const Strings& candidates) {
  const std::string word = lower(typed.substr(0, 64));
  const auto distance = [&](const std::string& candidate) { return edit_distance(word, lower(candidate)); };
  const auto best = std::ranges::min_element(candidates, {}, distance);
  if (best != candidates.end() && distance(*best) <= std::min<std::size_t>(2, word.size() / 2)) {
    return fmt::format("did you mean `{}`?", *best);
  }
  return "use one of: " + join(candidates, ", ");
}

std::string shell_quote(std::string_view text) {
  if (made_of(text, "_-./:@+,")) return std::string(text);
  return "'" + replace_all(text, "'", R"('\'')") + "'";
}

std::string windows_argument(std::string_view text) {
  if (!text.empty() && text.find_first_of(" \t\n\v\"") == std::string_view::npos) return std::string(text);
  std::string quoted = "\"";
  // Backslashes are doubled only where a quote follows them.
  std::size_t backslashes = 0;
  for (const char c : text) {
    if (c == '"') quoted.append(backslashes + 1, '\\');
    backslashes = c == '\\' ? backslashes + 1 : 0;
    quoted += c;
  }
  return quoted.append(backslashes, '\\') + '"';
}

std::string typed_path(std::string_view path) {
  if (!on_windows) return shell_quote(path);
  const std::string native = replace_all(path, "/", "\\");
  return made_of(native, "_-.\\:") ? native : '"' + native + '"';
}

std::string printable(std::string_view text) {
  std::string result;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if ((byte < 0x20 && c != '\n' && c != '\t') || byte == 0x7f) {
      result += fmt::format("\\x{:02x}", byte);
    } else {
      result += c;
    }
  }
  return result;
}

namespace {

/// Where the path of a URL without its scheme starts. People paste passwords with their slashes unescaped, so
/// that is not always at the first slash.
std::size_t path_start(std::string_view url) {
  const std::size_t slash = std::min(url.find('/'), url.size());
  const std::size_t later_at = url.substr(0, url.find('?')).find('@', slash);
  const std::string_view start = url.substr(0, slash);
  const std::string_view server = start.substr(start.rfind('@') + 1);
  // A port, unlike a password, is a number. And what follows an `@` inside a password seldom looks like a
  // host.
  const bool has_bad_port =
      contains(server, ":") && !server.ends_with(']') && !parse_number(server.substr(server.rfind(':') + 1));
  const bool has_bad_host = contains(start.substr(0, start.size() - server.size()), ":") &&
                            server.find_first_of(".:") == std::string_view::npos && server != "localhost";
  if (later_at == std::string_view::npos || !(has_bad_port || has_bad_host)) return slash;
  return later_at + 1 + path_start(url.substr(later_at + 1));
}

}  // namespace

std::size_t revision_start(std::string_view url) {
  const std::size_t server = contains(url, "://") ? url.find("://") + 3 : 0;
  return url.find('@', server + path_start(url.substr(server)));
}

std::string_view credentials_of(std::string_view url) {
  if (contains(url.substr(0, url.find('/') + 2), "://")) url.remove_prefix(url.find("://") + 3);
  return url.substr(0, url.substr(0, path_start(url)).rfind('@') + 1);
}

std::string redact(std::string_view text) {
  std::string result;
  for (auto at = text.find("://"); at != std::string_view::npos; at = text.find("://")) {
    result += text.substr(0, at + 3);
    text.remove_prefix(at + 3);
    std::string url(text.substr(0, text.find_first_of(" \t\r\n")));
    text.remove_prefix(url.size());
    const std::string_view credentials = credentials_of(url);
    // ssh needs the user's name, and takes no password.
    if (!result.ends_with("ssh://") || contains(credentials, ":")) url.erase(0, credentials.size());
    if (const auto query = url.find('?'); query != std::string::npos)
      url.erase(query, url.find('#', query) - query);
    if (const auto token = url.find("/t/"); token != std::string::npos && token == url.find('/')) {
      url.replace(token + 3, url.find('/', token + 3) - token - 3, "***");
    }
    result += url;
  }
  return result.append(text);
}

std::string last_lines(std::string_view text, std::size_t count) {
  Strings lines = words(text, "\r\n");
  if (lines.size() > count) lines.erase(lines.begin(), lines.end() - static_cast<std::ptrdiff_t>(count));
  for (std::string& line : lines) line = line.substr(0, 600);
  return join(lines, "\n");
}

std::string format_bytes(std::uint64_t bytes) {
  const auto value = static_cast<double>(bytes);
  if (value >= 999.5e6) return fmt::format("{:.1f} GB", value / 1e9);
  if (value >= 999.5e3) return fmt::format("{:.0f} MB", value / 1e6);
  if (value >= 1e3) return fmt::format("{:.0f} kB", value / 1e3);
  return fmt::format("{} B", bytes);
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view start = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(start.size() + 1, text.size()));
  return start;
}

}  // namespace envforge
