#include "util/toml_file.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <sstream>

namespace envforge {

namespace {

yaml::Node to_node(const toml::node& source, const std::string& key,
                   const std::shared_ptr<const std::string>& file) {
  yaml::Node node{yaml::Node::Kind::text, key, "", {}, static_cast<int>(source.source().begin.line), file};
  if (const toml::table* table = source.as_table()) {
    node.kind = yaml::Node::Kind::map;
    for (const auto& [name, value] : *table)
      node.children.push_back(to_node(value, std::string(name.str()), file));
  } else if (const toml::array* array = source.as_array()) {
    node.kind = yaml::Node::Kind::list;
    for (const toml::node& item : *array) node.children.push_back(to_node(item, key, file));
  } else if (source.is_string()) {
    node.value = source.value_or(std::string());
  } else {
    std::ostringstream text;
    source.visit([&](const auto& value) { text << value; });
    node.value = text.str();
  }
  return node;
}

/// Text from a web page or a chat often brings one of the first two along.
const char* fix_for(const std::string& line) {
  if (line.starts_with("```")) return "this is a Markdown code fence: remove the lines of backticks";
  if (contains(line, "\u00a0")) return "this line has a no-break space: type an ordinary space in its place";
  if (line.starts_with("<<<<<<<"))
    return "this is a merge conflict: keep what you want, and remove the markers";
  return "correct that line";
}

}  // namespace

yaml::Node parse_toml(const std::string& text, const std::string& file) {
  try {
    return to_node(toml::parse(text), "", std::make_shared<const std::string>(file));
  } catch (const toml::parse_error& error) {
    const Strings lines = split(text, '\n');
    const std::size_t place = std::clamp<std::size_t>(error.source().begin.line, 1, lines.size()) - 1;
    throw bad_input(fmt::format("{}:{}: this is not valid TOML: {}", file, error.source().begin.line,
                                error.description()),
                    fix_for(lines[place]));
  }
}

}  // namespace envforge
