#include "check/transcript.h"

#include <charconv>

#include "smoke/protocol.h"

namespace envforge::check {

Transcript::Transcript(ProcessResult finished) : result_(std::move(finished)) {
  for (const std::string& line : words(result_.out, "\n")) {
    Strings fields = split(line, '\t');
    if (fields.size() < 2 || fields[0] != smoke::line_mark) continue;
    fields.resize(std::max<std::size_t>(fields.size(), 6));
    lines_.push_back(std::move(fields));
  }
}

std::vector<Strings> Transcript::all(std::string_view kind) const {
  std::vector<Strings> found;
  for (const Strings& line : lines_) {
    if (line[1] == kind) found.emplace_back(line.begin() + 2, line.end());
  }
  return found;
}

Strings Transcript::last(std::string_view kind) const {
  const std::vector<Strings> found = all(kind);
  return found.empty() ? Strings(4) : found.back();
}

double to_real(const std::string& text) {
  double value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

}  // namespace envforge::check
