#include "cli/output/layout.h"

#include <numeric>

namespace envforge::cli {

namespace {

constexpr std::size_t gap = 2;

/// Where the piece of `line` that starts at `start` ends, if it is to stay within `room` columns.
std::size_t end_of_piece(std::string_view line, std::size_t start, std::size_t room) {
  const std::size_t word_end = std::min(line.find(' ', start), line.size());
  const std::string_view word = line.substr(start, word_end - start);
  const std::string_view rest = line.substr(std::min(word_end + 1, line.size()));
  // A name keeps its version, and a number its unit.
  const bool is_bound =
      !rest.empty() && ((is_letter(word.back()) && is_digit(rest[0])) ||
                        (is_digit(word.back()) && starts_with_any(rest, {"kB", "MB", "GB", "MiB", "GiB"})));
  const bool opens_quote = std::ranges::count(word, '`') % 2 == 1;
  if (!opens_quote && !is_bound) return word_end;
  const std::size_t close = opens_quote ? line.find('`', word_end) : word_end + 1;
  const std::size_t end =
      close == std::string_view::npos ? word_end : std::min(line.find(' ', close), line.size());
  return display_width(line.substr(start, end - start)) <= room ? end : word_end;
}

/// Later lines are indented by `hang` more than the first.
Strings wrap_line(std::string_view line, std::size_t columns, std::size_t hang) {
  if (columns == 0 || display_width(line) <= columns) return {std::string(line)};
  // The lines that draw a tree count as indentation, and go on below.
  std::size_t at = 0;
  while (line.substr(at).starts_with(' ') || starts_with_any(line.substr(at), {"│", "├", "└", "─"}))
    at += line[at] == ' ' ? 1 : std::string_view("│").size();
  Strings lines{std::string(line.substr(0, at))};
  std::string margin =
      replace_all(replace_all(replace_all(lines[0], "├", "│"), "└", " "), "─", " ") + std::string(hang, ' ');
  if (display_width(margin) > columns / 2) margin = std::string(columns / 2, ' ');
  const std::size_t indent = display_width(margin);
  for (std::size_t used = display_width(lines[0]); at < line.size();) {
    const std::size_t start = line.find_first_not_of(' ', at);
    if (start == std::string_view::npos) break;
    const std::size_t end = end_of_piece(line, start, columns - indent);
    const std::size_t size = display_width(line.substr(start, end - start));
    if (start > at && used + start - at + size > columns && (indent + size <= columns || used > columns)) {
      lines.push_back(margin);
      used = indent;
      at = start;
    }
    lines.back() += line.substr(at, end - at);
    used += start - at + size;
    at = end;
  }
  return lines;
}

Strings wrap_cell(const std::string& cell, std::size_t columns) {
  Strings lines;
  for (const std::string& line : split(cell, '\n')) append(lines, wrap_line(line, columns, 0));
  return lines.empty() ? Strings{""} : lines;
}

/// The width that each column takes as it is, and the least with which it still reads well.
struct Widths {
  std::vector<std::size_t> full;
  std::vector<std::size_t> least;
};

Widths measure(const std::vector<Strings>& rows) {
  constexpr std::size_t narrowest_text = 22;
  Widths widths;
  for (const Strings& row : rows) {
    for (auto* list : {&widths.full, &widths.least}) list->resize(std::max(list->size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) {
      for (const std::string& line : split(row[i], '\n'))
        widths.full[i] = std::max(widths.full[i], display_width(line));
      for (const std::string& word : words(row[i]))
        widths.least[i] = std::max(widths.least[i], display_width(word));
    }
  }
  for (std::size_t i = 0; i < widths.full.size(); ++i) {
    // A long path in the last column may run over the edge, since no column follows it.
    if (i + 1 == widths.full.size()) widths.least[i] = 0;
    widths.least[i] = std::min(widths.full[i], std::max(widths.least[i], narrowest_text));
  }
  return widths;
}

std::size_t total_width(const std::vector<std::size_t>& widths, std::size_t count) {
  return std::accumulate(widths.begin(), widths.begin() + static_cast<std::ptrdiff_t>(count),
                         gap * (count - 1));
}

/// The widths of the columns that stay side by side.
std::vector<std::size_t> fit_widths(const Widths& measured, std::size_t room) {
  std::size_t count = measured.full.size();
  if (total_width(measured.least, count) > room) {
    while (count > 1 && total_width(measured.full, count) > room) --count;
  }
  std::vector<std::size_t> widths = measured.full;
  widths.resize(count);
  for (std::size_t& width : widths) width = std::min(width, room);
  while (total_width(widths, count) > room) {
    std::size_t widest = count;
    for (std::size_t i = 0; i < count; ++i) {
      if (widths[i] > measured.least[i] && (widest == count || widths[i] > widths[widest])) widest = i;
    }
    if (widest == count) break;
    --widths[widest];
  }
  return widths;
}

std::string format_row(const Strings& row, const std::vector<std::size_t>& widths, std::string_view indent) {
  std::vector<Strings> cells;
  std::size_t height = 0;
  for (std::size_t i = 0; i < std::min(row.size(), widths.size()); ++i)
    height = std::max(height, cells.emplace_back(wrap_cell(row[i], widths[i])).size());
  std::string text;
  for (std::size_t number = 0; number < height; ++number) {
    std::string line(indent);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::string part = number < cells[i].size() ? cells[i][number] : "";
      line += part + std::string(widths[i] + gap - std::min(widths[i], display_width(part)), ' ');
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

}  // namespace

std::size_t display_width(std::string_view text) {
  // In UTF-8, the bytes after a character's first start with the bits 10.
  return static_cast<std::size_t>(
      std::ranges::count_if(text, [](char c) { return (static_cast<unsigned char>(c) & 0xC0U) != 0x80U; }));
}

std::string wrap_lines(std::string_view text, std::size_t columns) {
  if (columns == 0) return std::string(text);
  Strings lines;
  for (const std::string& line : split(text, '\n')) append(lines, wrap_line(line, columns, 2));
  return join(lines, "\n");
}

std::string lay_out_table(const std::vector<Strings>& rows, std::string_view indent, std::size_t columns) {
  const Widths measured = measure(rows);
  if (measured.full.empty()) return {};
  const std::vector<std::size_t> widths =
      columns > indent.size() ? fit_widths(measured, columns - indent.size()) : measured.full;
  const bool has_headings = rows[0].size() > 2 && !rows[0][0].empty() && is_letter(rows[0][0][0]) &&
                            upper(rows[0][0]) == rows[0][0];
  std::string text;
  for (const Strings& row : rows) {
    text += format_row(row, widths, indent);
    for (std::size_t i = widths.size(); i < row.size() && !(has_headings && &row == rows.data()); ++i) {
      if (row[i].empty() || row[i] == "-") continue;
      const std::string label = has_headings && i < rows[0].size() ? rows[0][i] + ": " : "";
      text += wrap_lines(std::string(indent) + "  " + label +
                             replace_all(row[i], "\n", "\n" + std::string(indent) + "    "),
                         columns) +
              "\n";
    }
  }
  return text;
}

}  // namespace envforge::cli
