#include "manifest/editor.h"

#include <fmt/format.h>

#include "util/encoding.h"
#include "util/error.h"
#include "util/yaml.h"

namespace envforge::manifest {

namespace {

using Style = ListLayout::Style;

/// Everything that a document says, apart from `key`.
std::string meaning_except(const yaml::Node& node, const std::string& key) {
  std::string text = yaml::quote(node.value) + "(";
  for (const yaml::Node& child : node.children) {
    if (lower(child.key) != key) text += child.key + ":" + meaning_except(child, key);
  }
  return text + ")";
}

/// Quotes are left out where people would leave them out.
std::string as_item(const std::string& item, Style style) {
  const bool is_plain =
      style == Style::lines && made_of(item, "._-<>=!~,[]*+") && is_letter(item[0]) && !made_of(item, "._-");
  return is_plain ? item : yaml::quote(item);
}

}  // namespace

Editor::Editor(std::string_view bytes, std::string file)
    : file_(std::move(file)),
      text_(decode_text(bytes, file_)),
      start_(bytes.substr(0, 3)),
      line_end_(contains(bytes, "\r") ? "\r\n" : "\n") {
  if (!text_.ends_with('\n')) text_ += '\n';
}

std::string Editor::text() const {
  return encode_like(replace_all(text_, "\n", line_end_), start_);
}

void Editor::require_same_except(const std::string& key, const std::string& before,
                                 const std::string& advice) const {
  try {
    if (meaning_except(yaml::parse(text_, file_), key) == meaning_except(yaml::parse(before, file_), key))
      return;
  } catch (const Error&) {
    // The edit has broken the file. It is never saved.
  }
  throw bad_input(fmt::format("{} is formatted in a way that envforge cannot edit safely", file_),
                  advice + " by hand");
}

/// A YAML parser must find the items that the text seems to have. With an alias, a tag or an item over
/// several lines it finds others, and an edit would change the wrong thing.
void Editor::require_plain_lists(const std::string& key, const std::string& advice) const {
  const yaml::Node root = yaml::parse(text_, file_);
  const auto letters = [](const std::string& text) { return join(words(text, " \t\n,"), ""); };
  std::string parsed;
  const auto add = [&](const yaml::Node& list) {
    for (const yaml::Node& item : list.items()) parsed += letters(item.value);
  };
  add(root[key]);
  for (const yaml::Node& row : root["matrix"].items()) add(row[key]);
  std::string seen;
  for (const ListLayout& list : find_lists(text_, key)) {
    for (const ListLayout::Item& item : list.items) seen += letters(item.value);
  }
  std::ranges::sort(parsed);
  std::ranges::sort(seen);
  if (parsed != seen)
    throw bad_input(fmt::format("{} is formatted in a way that envforge cannot edit safely", file_),
                    advice + " by hand");
}

void Editor::add_key(const std::string& key) {
  const std::size_t last = text_.find_last_not_of('\n');
  const std::size_t end =
      last != std::string::npos && text_.compare(start_of_line(text_, last), 4, "...\n") == 0
          ? start_of_line(text_, last)
          : last + 2;
  text_.insert(std::min(end, text_.size()), key + ":\n");
}

void Editor::set(const std::string& key, const std::string& value) {
  const std::string before = text_;
  const bool is_list = value.starts_with('[') && made_of(value, " .,-[]");
  const std::string written =
      is_list || (made_of(value, " .") && is_letter(value[0])) ? value : yaml::quote(value);
  const auto is_top = [](const ListLayout& list) { return !list.is_in_row; };
  if (std::ranges::none_of(find_lists(text_, key), is_top)) add_key(key);
  for (const ListLayout& old : find_lists(text_, key)) {
    const std::size_t end = old.style == Style::lines && !old.items.empty() ? old.items.back().end
                            : old.style == Style::brackets                  ? old.close + 1
                                                           : end_of_value(text_, old.after_colon);
    if (is_top(old)) text_.replace(old.after_colon, end - old.after_colon, " " + written);
  }
  require_same_except(key, before, fmt::format("put {} under `{}`", yaml::quote(value), key));
}

void Editor::append_to(const ListLayout& list, const std::string& item) {
  if (list.style == Style::brackets && list.items.empty()) {
    text_.insert(list.close, yaml::quote(item));
  } else if (list.items.empty()) {
    const std::string indent(list.key - start_of_line(text_, list.key) + 2, ' ');
    text_.insert(end_of_line(text_, list.key), "\n" + indent + "- " + as_item(item, Style::lines));
  } else if (const ListLayout::Item& last = list.items.back(); list.style == Style::lone_value) {
    text_.replace(last.start, last.end - last.start,
                  fmt::format("[{}, {}]", yaml::quote(last.value), yaml::quote(item)));
  } else if (const std::string lead = text_.substr(start_of_line(text_, last.start),
                                                   last.start - start_of_line(text_, last.start));
             list.style == Style::lines) {
    text_.insert(end_of_line(text_, last.end), "\n" + lead + as_item(item, Style::lines));
  } else if (trim(lead).empty() && list.close > end_of_line(text_, last.end)) {
    // Each item has a line of its own, and perhaps a comment there.
    const bool has_comma = trim(std::string_view(text_).substr(last.end)).starts_with(',');
    text_.insert(end_of_line(text_, last.end), "\n" + lead + yaml::quote(item) + (has_comma ? "," : ""));
    if (!has_comma) text_.insert(last.end, ",");
  } else {
    text_.insert(last.end, ", " + yaml::quote(item));
  }
}

void Editor::put_item(const std::string& key, const Matcher& matches,
                      const std::function<std::string(const std::string&)>& change) {
  const std::string before = text_;
  for (const ListLayout& list : find_lists(text_, key)) {
    const bool is_null =
        list.style == Style::lone_value && list.items.size() == 1 &&
        has({"~", "null"}, lower(text_.substr(list.items[0].start, list.items[0].end - list.items[0].start)));
    if (is_null) text_.erase(list.after_colon, list.items[0].end - list.after_colon);
  }
  require_plain_lists(key, fmt::format("put {} under `{}`", yaml::quote(change("")), key));
  const yaml::Node root = yaml::parse(text_, file_);
  const auto rows = root["matrix"].items();
  const bool uses_top =
      rows.empty() || std::ranges::any_of(rows, [&](const yaml::Node& row) { return row[key].empty(); });
  if (uses_top && std::ranges::all_of(find_lists(text_, key), &ListLayout::is_in_row)) add_key(key);
  for (const ListLayout& list : find_lists(text_, key)) {
    if (list.is_in_row ? list.style == Style::empty : !uses_top) continue;
    bool is_there = false;
    for (auto item = list.items.rbegin(); item != list.items.rend(); ++item) {
      if (!matches(item->value)) continue;
      is_there = true;
      if (const std::string changed = change(item->value); changed != item->value)
        text_.replace(item->start, item->end - item->start, as_item(changed, list.style));
    }
    if (!is_there) append_to(list, change(""));
  }
  require_same_except(key, before, fmt::format("put {} under `{}`", yaml::quote(change("")), key));
}

void Editor::add_item(const std::string& key, const std::string& item) {
  put_item(
      key, [&](const std::string& each) { return each == item; }, [&](const std::string&) { return item; });
}

void Editor::amend(const Amendment& amendment) {
  const auto& [key, value, reason, is_optional] = amendment;
  // A file's name may have any character.
  const std::string comment = "  # " + replace_all(printable(as_utf8(reason)), "\n", " ");
  const bool is_list = has({"pip", "conda", "constraints", "overrides", "python_path"}, key);
  is_list ? add_item(key, value) : set(key, value);
  for (const ListLayout& list : find_lists(text_, key)) {
    const auto item = std::ranges::find(list.items, value, &ListLayout::Item::value);
    if (is_list ? item != list.items.end() : !list.is_in_row)
      text_.insert(end_of_line(text_, is_list ? item->end : list.after_colon), comment);
  }
  if (is_optional) add_item("optional", value);
}

bool Editor::replace_item(const std::string& key, const std::string& old_item, const std::string& item) {
  const bool is_there = std::ranges::any_of(find_lists(text_, key), [&](const ListLayout& list) {
    return std::ranges::find(list.items, old_item, &ListLayout::Item::value) != list.items.end();
  });
  if (is_there)
    put_item(
        key, [&](const std::string& each) { return each == old_item; },
        [&](const std::string&) { return item; });
  return is_there;
}

void Editor::remove_from(const ListLayout& list, std::size_t index) {
  const ListLayout::Item& item = list.items[index];
  const auto erase = [&](std::size_t from, std::size_t to) { text_.erase(from, to - from); };
  const std::size_t line = start_of_line(text_, item.start);
  const std::size_t next_line = end_of_line(text_, item.end) + 1;
  const bool is_last = index + 1 == list.items.size();
  const bool has_own_line = trim(text_.substr(line, item.start - line)).empty() && list.close >= next_line &&
                            (is_last || list.items[index + 1].start >= next_line);
  if (list.style == Style::lone_value) {
    text_.replace(item.start, item.end - item.start, "[]");
  } else if (list.style == Style::lines || has_own_line) {
    erase(line, next_line);
    if (list.style != Style::lines || list.items.size() > 1) return;
    // A row with an empty key would get the top-level list.
    if (list.is_in_row) return void(text_.insert(list.after_colon, " []"));
    if (line == list.after_colon + 1) erase(list.key, line);
  } else if (index > 0 && list.items[index - 1].end > line) {
    erase(list.items[index - 1].end, item.end);
  } else {
    const std::size_t comma = text_.find_first_not_of(' ', item.end);
    erase(item.start, text_[comma] == ',' ? (is_last || list.items[index + 1].start >= next_line
                                                 ? comma + 1
                                                 : list.items[index + 1].start)
                                          : item.end);
  }
}

bool Editor::remove_items(const std::string& key, const Matcher& matches) {
  const std::string before = text_;
  for (bool found = true; found;) {
    found = false;
    for (const ListLayout& list : find_lists(text_, key)) {
      const auto item = std::ranges::find_if(list.items, matches, &ListLayout::Item::value);
      if (item == list.items.end()) continue;
      remove_from(list, static_cast<std::size_t>(item - list.items.begin()));
      found = true;
    }
  }
  require_same_except(key, before, fmt::format("take it out of `{}`", key));
  return text_ != before;
}

}  // namespace envforge::manifest
