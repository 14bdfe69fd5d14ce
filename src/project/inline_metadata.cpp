#include "project/inline_metadata.h"

#include <fmt/format.h>

#include "project/merging.h"
#include "project/pyproject.h"
#include "util/toml_file.h"

namespace envforge::project {

std::optional<std::string> inline_metadata(const std::string& script, const std::string& file) {
  if (!contains(script, "# /// script")) return std::nullopt;
  const Strings lines = split(replace_all(script, "\r\n", "\n"), '\n');
  // The PEP allows no space at the end of these lines, but an editor does not show one.
  const auto is = [&](std::size_t i, std::string_view text) {
    return lines[i].starts_with('#') && trim(lines[i]) == text;
  };
  std::optional<std::string> toml;
  for (std::size_t start = 0; start < lines.size(); ++start) {
    if (!is(start, "# /// script")) continue;
    // The block ends at the last `# ///` before a line that cannot be a part of it.
    std::size_t end = 0;
    bool is_second = toml.has_value();
    for (std::size_t i = start + 1; i < lines.size() && (lines[i] == "#" || lines[i].starts_with("# "));
         ++i) {
      if (is(i, "# ///")) end = i;
      is_second = is_second || (is(i, "# /// script") && end == i - 1);
    }
    const std::string place = fmt::format("{}:{}", file, start + 1);
    if (end == 0)
      throw bad_input(place + ": the `# /// script` block is not closed",
                      "end it with the line `# ///`, and start each line in it with `#` and a space");
    if (is_second)
      throw bad_input(place + ": the script has two `# /// script` blocks", "join them into one");
    toml = std::string(start + 1, '\n');
    for (std::size_t i = start + 1; i < end; ++i)
      *toml += lines[i].substr(std::min<std::size_t>(2, lines[i].size())) + "\n";
    start = end;
  }
  return toml;
}

void read_inline_metadata(const std::string& toml, const fs::path& file, Dependencies& found) {
  const yaml::Node block = parse_toml(toml, file.string());
  for (const yaml::Node& entry : block.entries()) {
    const Strings known{"dependencies", "requires-python", "tool"};
    if (!has(known, entry.key))
      found.leave(fmt::format("`{}` in the script's block", entry.key), suggest(entry.key, known));
  }
  // Its keys are those of a pyproject.toml's `project`.
  yaml::Node project = block;
  put(project, {}, "name");
  yaml::Node root = block;
  put(root, project, "project");
  found.is_complete = true;
  read_pyproject(root, {}, absolute_path(file).parent_path(), found);
}

}  // namespace envforge::project
