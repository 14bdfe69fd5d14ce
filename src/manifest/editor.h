// Changes the text of a manifest in place, so that its comments and its layout stay.
#pragma once

#include <functional>

#include "manifest/list_layout.h"

namespace envforge::manifest {

/// Something that envforge has found a project to need. It is written with its reason as a comment.
struct Amendment {
  std::string key;
  std::string value;  ///< the key's value, or an item of its list
  std::string reason;
  bool is_optional = false;  ///< it is also named under `optional`
};

/// A change that the file's layout does not allow throws, and says what to write by hand. A row under
/// `matrix` that has a list of its own gets the same change as the top-level list.
class Editor {
 public:
  using Matcher = std::function<bool(const std::string& item)>;

  Editor(std::string_view bytes, std::string file);

  /// Only for a top-level key.
  void set(const std::string& key, const std::string& value);
  /// Puts the item at the end of the list.
  void add_item(const std::string& key, const std::string& item);
  /// Gives each item that matches the value that `change` makes of it. A list that has none gets
  /// `change("")`.
  void put_item(const std::string& key, const Matcher& matches,
                const std::function<std::string(const std::string&)>& change);
  /// These two return false if no list has the item.
  bool replace_item(const std::string& key, const std::string& old_item, const std::string& item);
  bool remove_items(const std::string& key, const Matcher& matches);

  /// An item that is there already only gets the comment.
  void amend(const Amendment& amendment);

  [[nodiscard]] std::string text() const;

 private:
  void require_plain_lists(const std::string& key, const std::string& advice) const;
  void add_key(const std::string& key);
  void append_to(const ListLayout& list, const std::string& item);
  void remove_from(const ListLayout& list, std::size_t index);
  void require_same_except(const std::string& key, const std::string& before,
                           const std::string& advice) const;

  std::string file_;
  std::string text_;   ///< with plain line breaks
  std::string start_;  ///< the file's first bytes, which show its encoding
  std::string line_end_;
};

}  // namespace envforge::manifest
