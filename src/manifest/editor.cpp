#include "manifest/editor.h"

#include <fmt/format.h>

#include <algorithm>

#include "util/encoding.h"

namespace envforge::manifest {

namespace {

bool is_blank_or_comment(const std::string& line) {
  return trim(line).empty() || trim(line).starts_with('#');
}

std::size_t comment_start(const std::string& line) {
  const auto mark = line.find(" #");
  return mark == std::string::npos ? line.size() : line.find_last_not_of(' ', mark) + 1;
}

/// Whether line[start, end) is a whole item of a list, and not a part of another item or of a comment.
bool is_whole_item(const std::string& line, std::size_t start, std::size_t end) {
  const std::string_view before = trim(std::string_view(line).substr(0, start));
  const std::string_view after = trim(std::string_view(line).substr(end));
  return !contains(before, "#") &&
         (before.empty() || before == "-" || contains("[,:", before.substr(before.size() - 1))) &&
         (after.empty() || contains("],#", after.substr(0, 1)));
}

}  // namespace

Editor::Editor(std::string_view bytes, std::string file)
    : file_(std::move(file)),
      lines_(split(decode_text(bytes, file_), '\n')),
      line_end_(contains(bytes, "\r") ? "\r\n" : "\n") {
  while (!lines_.empty() && lines_.back().empty()) lines_.pop_back();
}

std::string Editor::text() const {
  return join(lines_, line_end_) + line_end_;
}

std::optional<std::size_t> Editor::line_of(const std::string& key) const {
  for (std::size_t i = 0; i < lines_.size(); ++i) {
    const std::string line = lower(lines_[i]);
    if (line.starts_with(key) && trim(line.substr(key.size())).starts_with(':')) return i;
  }
  return std::nullopt;
}

void Editor::require(const std::string& key, const std::string& value) const {
  try {
    const Strings values = yaml::parse(text(), file_)[key].texts();
    if (has(values, value)) return;
  } catch (const Error&) {
    // The edit has broken the file. It is never saved.
  }
  throw bad_input(fmt::format("{} is laid out in a way that envforge cannot edit", file_),
                  fmt::format("put {} under `{}` by hand", yaml::quote(value), key));
}

void Editor::set(const std::string& key, const std::string& value) {
  const bool is_list = value.starts_with('[') && made_of(value, " .,-[]");
  const std::string written =
      is_list || (made_of(value, " .") && is_letter(value[0])) ? value : yaml::quote(value);
  if (const auto at = line_of(key)) {
    std::string& line = lines_[*at];
    line = line.substr(0, line.find(':')) + ": " + written + line.substr(comment_start(line));
  } else {
    lines_.push_back(key + ": " + written);
  }
  require(key, is_list ? words(value, "[,]").at(0) : value);
}

void Editor::add_item(const std::string& key, const std::string& item) {
  if (!line_of(key)) lines_.push_back(key + ":");
  const std::size_t at = line_of(key).value_or(0);
  std::string& line = lines_[at];
  const std::size_t start = line.find(':') + 1;
  const std::size_t end = std::max(start, comment_start(line));
  const std::string value(trim(line.substr(start, end - start)));
  if (value.starts_with('[')) {
    line.insert(line.find('[') + 1, yaml::quote(item) + (trim(value.substr(1)) == "]" ? "" : ", "));
  } else if (!value.empty()) {
    line.replace(start, end - start, fmt::format(" [{}, {}]", value, yaml::quote(item)));
  } else {
    const auto after = lines_.begin() + static_cast<std::ptrdiff_t>(at) + 1;
    const auto first = std::find_if_not(after, lines_.end(), is_blank_or_comment);
    const bool has_items = first != lines_.end() && trim(*first).starts_with('-');
    lines_.insert(after, (has_items ? first->substr(0, first->find('-')) : "  ") + "- " + yaml::quote(item));
  }
  require(key, item);
}

bool Editor::replace_item(const std::string& key, const std::string& old_item, const std::string& item) {
  const auto first = line_of(key);
  for (std::size_t i = first.value_or(lines_.size()); i < lines_.size(); ++i) {
    std::string& line = lines_[i];
    if (i != first && !line.empty() && is_letter(line[0])) break;
    for (const std::string& form :
         {yaml::quote(old_item), '"' + old_item + '"', '\'' + old_item + '\'', old_item}) {
      for (auto at = line.find(form); at != std::string::npos; at = line.find(form, at + 1)) {
        if (!is_whole_item(line, at, at + form.size())) continue;
        line.replace(at, form.size(), yaml::quote(item));
        require(key, item);
        return true;
      }
    }
  }
  return false;
}

}  // namespace envforge::manifest
