#include "model/wheel_metadata.h"

namespace envforge {

std::vector<RecordRow> parse_record_file(std::string_view text) {
  std::vector<RecordRow> rows;
  while (!text.empty()) {
    std::string_view line = trim(take_until(text, '\n'));
    // A path is in quotes if it has a comma.
    const bool is_quoted = line.starts_with('"');
    const std::size_t end = is_quoted ? line.rfind('"') + 1 : std::min(line.find(','), line.size());
    std::string path =
        is_quoted ? replace_all(line.substr(1, end - 2), "\"\"", "\"") : std::string(line.substr(0, end));
    line.remove_prefix(std::min(end + 1, line.size()));
    const std::string_view hash = take_until(line, ',');
    if (!path.empty()) rows.push_back({std::move(path), std::string(hash), parse_number(line)});
  }
  return rows;
}

std::string format_record_row(const RecordRow& row) {
  const bool is_plain = row.path.find_first_of(",\"") == std::string::npos;
  return (is_plain ? row.path : '"' + replace_all(row.path, "\"", "\"\"") + '"') + "," + row.hash + "," +
         (row.size ? std::to_string(*row.size) : "") + "\n";
}

std::string as_record_hash(const std::string& sha256) {
  constexpr std::string_view letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  // Three hexadecimal digits make two letters, and the last letter is filled up with zeros.
  const std::string digits = sha256 + "00";
  std::string hash;
  for (std::size_t at = 0; at < digits.size(); at += 3) {
    const std::size_t bits = std::stoul(digits.substr(at, 3), nullptr, 16);
    hash += {letters[bits / 64], letters[bits % 64]};
  }
  hash.pop_back();
  return "sha256=" + hash;
}

Strings metadata_values(std::string_view text, std::string_view name) {
  Strings values;
  // An empty line ends the headers. One that has only spaces continues a header.
  for (std::string_view line = take_until(text, '\n'); !line.empty() && line != "\r";
       line = take_until(text, '\n')) {
    if (take_until(line, ':') == name) values.emplace_back(trim(line));
  }
  return values;
}

}  // namespace envforge
