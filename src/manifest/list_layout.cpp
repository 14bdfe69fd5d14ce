#include "manifest/list_layout.h"

#include "util/yaml.h"

namespace envforge::manifest {

namespace {

constexpr auto nowhere = std::string::npos;

/// Moves past spaces, line breaks and comments.
std::size_t skip_blank(const std::string& text, std::size_t position) {
  for (;;) {
    position = std::min(text.find_first_not_of(" \t\n", position), text.size());
    if (position == text.size() || text[position] != '#') return position;
    position = end_of_line(text, position);
  }
}

std::size_t end_of_scalar(const std::string& text, std::size_t start, std::string_view stops) {
  std::size_t end = start;
  if (const char quote = text[start]; quote == '"' || quote == '\'') {
    for (++end; end < text.size(); ++end) {
      const bool is_escape = quote == '"' ? text[end] == '\\' : text.compare(end, 2, "''") == 0;
      if (is_escape) ++end;
      if (!is_escape && text[end] == quote) return end + 1;
    }
    return text.size();
  }
  // The brackets of extras, as in pandas[excel], belong to the item.
  for (int depth = 0; end < text.size() && text[end] != '\n'; ++end) {
    if ((depth == 0 && contains(stops, {&text[end], 1})) ||
        (text[end] == '#' && contains(" \t", {&text[end - 1], 1})))
      break;
    depth += static_cast<int>(text[end] == '[') - static_cast<int>(text[end] == ']');
  }
  return std::max(start, text.find_last_not_of(" \t", end - 1) + 1);
}

std::size_t read_item(const std::string& text, std::size_t start, std::string_view stops, ListLayout& list) {
  const std::size_t end = end_of_scalar(text, start, stops);
  std::string value = text.substr(start, end - start);
  if (value.starts_with('"') || value.starts_with('\''))
    value = trim(yaml::parse("item: " + value, "")["item"].text());
  // In [numpy>=1.20,<2] YAML splits the requirement at its comma.
  if (!list.items.empty() && !value.empty() && contains("<>=!~", value.substr(0, 1))) {
    list.items.back().value += "," + value;
    list.items.back().end = end;
  } else if (!value.empty()) {
    list.items.push_back({start, end, value});
  }
  return end;
}

ListLayout read_list(const std::string& text, std::size_t key, bool is_in_row) {
  ListLayout list{ListLayout::Style::empty, is_in_row, key, text.find(':', key) + 1};
  const auto is_dash = [&](std::size_t at) {
    return text.compare(at, 2, "- ") == 0 && at - start_of_line(text, at) >= key - start_of_line(text, key);
  };
  std::size_t at = skip_blank(text, list.after_colon);
  if (text[at] == '[') {
    list.style = ListLayout::Style::brackets;
    for (at = skip_blank(text, at + 1); at < text.size() && text[at] != ']'; at = skip_blank(text, at))
      at = text[at] == ',' ? at + 1 : std::max(at + 1, read_item(text, at, ",]", list));
    list.close = at;
  } else if (at < end_of_line(text, key)) {
    list.style = ListLayout::Style::lone_value;
    const bool is_in_braces =
        contains(text.substr(start_of_line(text, key), key - start_of_line(text, key)), "{");
    read_item(text, at, is_in_braces ? ",}" : "", list);
  } else {
    for (; is_dash(at); at = skip_blank(text, end_of_line(text, at))) {
      list.style = ListLayout::Style::lines;
      read_item(text, text.find_first_not_of(' ', at + 1), "", list);
    }
  }
  return list;
}

bool has_key_at(const std::string& line, std::size_t at, const std::string& key) {
  const std::size_t quotes = line[at] == '"' || line[at] == '\'' ? 1 : 0;
  return line.compare(at + quotes, key.size(), key) == 0 && at + key.size() + 2 * quotes < line.size() &&
         trim(line.substr(at + key.size() + 2 * quotes)).starts_with(':');
}

}  // namespace

std::size_t start_of_line(const std::string& text, std::size_t position) {
  return position == 0 ? 0 : text.rfind('\n', position - 1) + 1;
}

std::size_t end_of_line(const std::string& text, std::size_t position) {
  return std::min(text.find('\n', position), text.size());
}

std::size_t end_of_value(const std::string& text, std::size_t position) {
  const std::size_t start = std::min(text.find_first_not_of(" \t", position), text.size());
  return start == text.size() || text[start] == '#' || text[start] == '\n' ? position
                                                                           : end_of_scalar(text, start, "");
}

std::vector<ListLayout> find_lists(const std::string& text, const std::string& key) {
  std::vector<ListLayout> lists;
  bool is_in_matrix = false;
  for (std::size_t start = 0; start < text.size(); start = end_of_line(text, start) + 1) {
    const std::string line = lower(text.substr(start, end_of_line(text, start) - start));
    if (line.empty()) continue;
    if (!contains(" \t#-", line.substr(0, 1))) {
      is_in_matrix = has_key_at(line, 0, "matrix");
      if (has_key_at(line, 0, key)) lists.insert(lists.begin(), read_list(text, start, false));
    }
    const std::size_t comment = trim(line).starts_with('#') ? 0 : line.find(" #");
    for (std::size_t at = 1; is_in_matrix && at < std::min(line.size(), comment); ++at) {
      const std::size_t before = line.find_last_not_of(' ', at - 1);
      if ((before == nowhere || contains("-{,", line.substr(before, 1))) &&
          contains(" {,", line.substr(at - 1, 1)) && has_key_at(line, at, key))
        lists.insert(lists.begin(), read_list(text, start + at, true));
    }
  }
  return lists;
}

}  // namespace envforge::manifest
