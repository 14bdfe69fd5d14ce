#pragma once

#include <memory>

#include "util/error.h"
#include "util/text.h"
#include "util/version.h"

namespace envforge::yaml {

/// A YAML value that knows where it was written. Every scalar stays text, so 2.10 is never 2.1.
/// Each accessor throws bad input with file and line when the value has another shape.
struct Node {
  enum class Kind { empty, text, list, map };
  Kind kind = Kind::empty;
  std::string key;  ///< its key in the map above, or that of the list that holds it
  std::string value;
  std::vector<Node> children;
  int line = 1;
  std::shared_ptr<const std::string> file;

  [[nodiscard]] bool empty() const {
    return kind == Kind::empty || (kind == Kind::text && trim(value).empty());
  }
  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] std::uint64_t number() const;
  [[nodiscard]] bool flag() const;
  /// An empty value gives the empty version.
  [[nodiscard]] Version version() const;
  [[nodiscard]] VersionSpec spec() const;
  /// The items of a list; a lone value counts as a list of one.
  [[nodiscard]] std::vector<std::reference_wrapper<const Node>> items() const;
  [[nodiscard]] Strings texts() const;
  [[nodiscard]] const std::vector<Node>& entries() const;

  /// Finds a key, in any letter case. Returns null if it is absent.
  [[nodiscard]] const Node* find(std::string_view name) const;
  /// Returns an empty node if the key is absent.
  [[nodiscard]] const Node& operator[](std::string_view name) const;
  [[nodiscard]] const Node& required(std::string_view name) const;
  /// Refuses other keys, and one key written twice in different case.
  void allow_keys(const Strings& names) const;

  [[nodiscard]] Error error(const std::string& message, std::string fix) const;
};

/// Parses one document in any encoding that decode_text takes, with limits on depth and aliases.
Node parse(std::string_view bytes, const std::string& file);

/// Quotes `text` so that it reads back unchanged, whether it stands on a line of its own or inside brackets.
std::string quote(std::string_view text);
std::string flow_list(const Strings& items);
/// Writes a map or a list, so that it reads back the same. Comments are lost. Each line starts with a line
/// break.
std::string format(const Node& node, const std::string& indent = "");

}  // namespace envforge::yaml
