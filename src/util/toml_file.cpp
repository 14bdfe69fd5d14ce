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

}  // namespace

yaml::Node parse_toml(const std::string& text, const std::string& file) {
  try {
    return to_node(toml::parse(text), "", std::make_shared<const std::string>(file));
  } catch (const toml::parse_error& error) {
    throw bad_input(fmt::format("{}:{}: this is not valid TOML: {}", file, error.source().begin.line,
                                error.description()),
                    "correct that line");
  }
}

}  // namespace envforge
