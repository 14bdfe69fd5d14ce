#include "util/yaml_tables.h"

#include <fmt/format.h>

namespace envforge::yaml {

namespace {

// A node is five fields and then its children. Each field ends in a zero byte, which no value can hold.
void pack_node(const Node& node, std::string& bytes) {
  bytes += fmt::format("{1}{0}{2}{0}{3}{0}{4}{0}{5}{0}", '\0', static_cast<int>(node.kind), node.line,
                       node.key, node.value, node.children.size());
  for (const Node& child : node.children) pack_node(child, bytes);
}

void unpack_node(std::string_view& bytes, Node& node) {
  const auto field = [&] {
    const std::string_view text = bytes.substr(0, bytes.find('\0'));
    bytes.remove_prefix(text.size() + 1);
    return text;
  };
  node.kind = static_cast<Node::Kind>(parse_number(field()).value());
  node.line = static_cast<int>(parse_number(field()).value());
  node.key = field();
  node.value = field();
  node.children.resize(parse_number(field()).value());
  for (Node& child : node.children) {
    child.file = node.file;
    unpack_node(bytes, child);
  }
}

}  // namespace

std::string pack(const Node& root) {
  std::string bytes;
  pack_node(root, bytes);
  return bytes;
}

Node unpack(std::string_view bytes, const std::string& file) {
  Node root;
  root.file = std::make_shared<const std::string>(file);
  unpack_node(bytes, root);
  return root;
}

}  // namespace envforge::yaml
