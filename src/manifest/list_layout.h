// Where the items of a list stand in a manifest's text. A YAML parser keeps neither that nor the comments.
#pragma once

#include "util/text.h"

namespace envforge::manifest {

struct ListLayout {
  enum class Style { empty, lone_value, brackets, lines };
  struct Item {
    std::size_t start;
    std::size_t end;
    std::string value;
  };

  Style style = Style::empty;
  bool is_in_row = false;  ///< it is the key of a row under `matrix`, and not a top-level one
  std::size_t key = 0;
  std::size_t after_colon = 0;
  std::size_t close = 0;  ///< the `]`, if it has brackets
  std::vector<Item> items{};
};

/// The lists under `key`, at the top level and in the rows of `matrix`, from the last in the text to the
/// first.
std::vector<ListLayout> find_lists(const std::string& text, const std::string& key);

std::size_t start_of_line(const std::string& text, std::size_t position);
/// The position of the line's break, or the end of the text.
std::size_t end_of_line(const std::string& text, std::size_t position);
/// The end of a value that starts at `position` and is not in brackets, before any comment.
std::size_t end_of_value(const std::string& text, std::size_t position);

}  // namespace envforge::manifest
