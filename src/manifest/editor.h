// Changes the text of a manifest in place, so that its comments and its layout stay.
#pragma once

#include "util/yaml.h"

namespace envforge::manifest {

/// It edits the top-level keys. A change that the file's layout does not allow throws, and says what to write
/// by hand.
class Editor {
 public:
  Editor(std::string_view bytes, std::string file);

  void set(const std::string& key, const std::string& value);
  void add_item(const std::string& key, const std::string& item);
  /// `old_item` must be written as it is in the file. Returns false if the list does not have it.
  bool replace_item(const std::string& key, const std::string& old_item, const std::string& item);
  [[nodiscard]] std::string text() const;

 private:
  [[nodiscard]] std::optional<std::size_t> line_of(const std::string& key) const;
  void require(const std::string& key, const std::string& value) const;

  std::string file_;
  Strings lines_;
  std::string line_end_;
};

}  // namespace envforge::manifest
