#include "util/yaml.h"

#include <fmt/format.h>
#include <yaml-cpp/emitter.h>

namespace envforge::yaml {
namespace {

// Word processors and web pages put these where a keyboard has ASCII.
std::string as_typed(std::string text) {
  for (const char* mark : {"\u201c", "\u201d", "\u2018", "\u2019", "\u200b"})
    text = replace_all(text, mark, "");
  text = replace_all(replace_all(text, "\u2265", ">="), "\u2264", "<=");
  return std::string(trim(replace_all(text, "\u00a0", " ")));
}

bool same_key(std::string_view a, std::string_view b) {
  return a.size() == b.size() && (a == b || lower(a) == lower(b));
}

Error not_a_version(const Node& node, const std::string& text) {
  const std::string dotted = replace_all(text, ",", ".");
  return node.error(
      fmt::format("`{}` is not a valid version for `{}`", text, node.key),
      Version::parse(dotted)
          ? fmt::format("write it with dots: {}", dotted)
          : R"(write numbers and dots, as in 11.8; a manifest also takes ranges, as in ">=11.2,<12")");
}

}  // namespace

Error Node::error(const std::string& message, std::string fix) const {
  return bad_input(fmt::format("{}:{}: {}", file ? *file : "", line, message), std::move(fix));
}

const std::string& Node::text() const {
  if (kind == Kind::list || kind == Kind::map) {
    throw error(
        fmt::format("`{}` takes a single value here, not a {}", key, kind == Kind::list ? "list" : "map"),
        "write one value, in quotes if it has brackets or a colon");
  }
  return value;
}

std::uint64_t Node::number() const {
  const auto number = parse_number(text());
  if (!number)
    throw error(fmt::format("`{}` is not a whole number, which `{}` needs", value, key),
                "write digits alone");
  return *number;
}

bool Node::flag() const {
  const std::string word = lower(as_typed(text()));
  if (has({"true", "yes", "on"}, word)) return true;
  if (has({"false", "no", "off", ""}, word)) return false;
  throw error(fmt::format("`{}` is not a valid value for `{}`", value, key), "write true or false");
}

Version Node::version() const {
  if (const auto plain = Version::parse(text())) return *plain;
  const std::string typed = as_typed(value);
  if (typed.empty()) return {};
  const auto parsed = Version::parse(lower(typed).starts_with('v') ? typed.substr(1) : typed);
  if (!parsed) throw not_a_version(*this, typed);
  return *parsed;
}

VersionSpec Node::spec() const {
  const std::string typed = as_typed(text());
  const auto parsed = VersionSpec::parse(typed);
  if (!parsed) throw not_a_version(*this, typed);
  return *parsed;
}

std::vector<std::reference_wrapper<const Node>> Node::items() const {
  if (empty()) return {};
  if (kind != Kind::list) return {*this};
  std::vector<std::reference_wrapper<const Node>> result;
  result.reserve(children.size());
  for (const Node& child : children) {
    if (!child.empty()) result.emplace_back(child);
  }
  return result;
}

Strings Node::texts() const {
  Strings result;
  for (const Node& item : items()) result.emplace_back(trim(item.text()));
  return result;
}

const std::vector<Node>& Node::entries() const {
  if (kind != Kind::map && !empty()) {
    throw error(
        key.empty() ? "expected lines of `key: value`" : fmt::format("`{}` takes pairs of `key: value`", key),
        "write each as `key: value`, with a space after the colon");
  }
  return children;
}

const Node* Node::find(std::string_view name) const {
  for (const Node& child : entries()) {
    if (same_key(child.key, name)) return &child;
  }
  return nullptr;
}

const Node& Node::operator[](std::string_view name) const {
  static const Node absent;
  const Node* found = find(name);
  return found != nullptr ? *found : absent;
}

const Node& Node::required(std::string_view name) const {
  const Node* found = find(name);
  if (found == nullptr || found->items().empty()) {
    throw(found != nullptr ? found : this)
        ->error(fmt::format("`{}` is missing", name), fmt::format("add `{}: ...`", name));
  }
  return *found;
}

void Node::allow_keys(const Strings& names) const {
  for (const Node& child : entries()) {
    if (!has(names, lower(child.key)))
      throw child.error(fmt::format("unknown key `{}`", child.key), suggest(child.key, names));
    if (const Node* first = find(child.key); first != &child) {
      throw child.error(fmt::format("duplicate key `{}`; it is also on line {}", child.key, first->line),
                        "merge the two into one, or remove one");
    }
  }
}

std::string quote(std::string_view text) {
  const bool keyword = has({"null", "true", "false", "yes", "no", "on", "off", "y", "n"}, lower(text));
  if (made_of(text, "_-./+") && is_letter(text[0]) && !keyword) return std::string(text);
  YAML::Emitter emitter;
  emitter << YAML::DoubleQuoted << std::string(text);
  return emitter.c_str();
}

std::string format(const Node& node, const std::string& indent) {
  if (node.children.empty() && node.kind == Node::Kind::map) return " {}";
  if (node.children.empty())
    return node.kind == Node::Kind::text ? " " + quote(node.value)
                                         : (node.kind == Node::Kind::list ? " []" : "");
  std::string text;
  for (const Node& child : node.children)
    text += "\n" + indent + (node.kind == Node::Kind::list ? "-" : quote(child.key) + ":") +
            yaml::format(child, indent + "  ");
  return text;
}

std::string flow_list(const Strings& items) {
  Strings quoted;
  for (const std::string& item : items) quoted.push_back(quote(item));
  return "[" + join(quoted, ", ") + "]";
}

}  // namespace envforge::yaml
