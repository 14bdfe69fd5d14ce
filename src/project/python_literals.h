// Reads the literal values in a Python file, without running it.
#pragma once

#include <optional>

#include "util/text.h"

namespace envforge::project {

struct PythonValue {
  std::string key;  ///< in a dict
  std::string text;
  std::vector<PythonValue> items;  ///< of a list, a tuple or a dict
  bool is_text = false;
  bool is_complete = true;  ///< false if a part of it is computed when the file runs
};

/// The value that is last given to `name`: as a variable, a keyword argument or a dict's key.
std::optional<PythonValue> find_python_value(const std::string& source, const std::string& name);
/// The value of a keyword argument of the file's call to `function`.
std::optional<PythonValue> find_python_argument(const std::string& source, const std::string& function,
                                                const std::string& name);

}  // namespace envforge::project
