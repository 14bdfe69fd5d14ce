#include "util/ini.h"

namespace envforge {

std::map<std::string, StringMap> parse_ini(const std::string& text) {
  std::map<std::string, StringMap> sections;
  std::string section;
  std::string* value = nullptr;
  std::size_t key_indent = 0;
  for (const std::string& raw : split(text, '\n')) {
    const std::string line(trim(raw));
    if (line.empty() || line[0] == '#' || line[0] == ';') continue;
    const std::size_t indent = raw.find_first_not_of(" \t");
    if (value != nullptr && indent > key_indent) {
      *value += "\n" + line;
    } else if (line[0] == '[') {
      section = lower(trim(line.substr(1, line.find(']') - 1)));
      value = nullptr;
    } else if (const auto mark = line.find_first_of("=:"); mark != std::string::npos) {
      value = &(sections[section][replace_all(lower(trim(line.substr(0, mark))), "-", "_")] =
                    trim(line.substr(mark + 1)));
      key_indent = indent;
    }
  }
  return sections;
}

}  // namespace envforge
