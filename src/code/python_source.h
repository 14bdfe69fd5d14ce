// What one Python file imports and uses. It is parsed with tree-sitter, and never run.
#pragma once

#include <string>
#include <vector>

#include "util/text.h"

namespace envforge::code {

/// When a line runs. The first is the surest.
enum class When {
  at_start,  ///< whenever its file is run or imported
  later,     ///< in a function that may never be called, or under a condition
  optional,  ///< the code expects that it may fail, or it is only for some versions or systems
};

struct Import {
  std::string module;
  Strings names{};       ///< after `from MODULE import`
  std::size_t dots = 0;  ///< before a relative module
  unsigned line = 0;
  When when = When::at_start;
  std::string unless{};  ///< it runs only if this name could not be imported
};

/// A name that is reached through an import, in full: `np.float` is numpy.float.
struct NameUse {
  std::string name;
  unsigned line = 0;
  When when = When::at_start;
  bool is_call = false;
  std::size_t positional = 0;
  Strings keywords{};  ///< `**` stands for those that cannot be seen
};

struct PythonSource {
  unsigned error_line = 0;  ///< if it is not zero, the file does not parse and the rest is empty
  std::vector<Import> imports{};
  std::vector<NameUse> names{};
  std::vector<NameUse> commands{};  ///< the first words of lists and texts that may be command lines
  Strings assigned{};               ///< names in other modules that it sets itself
  bool changes_path = false;        ///< it adds to sys.path
  Strings path_texts{};             ///< the texts on those lines
  bool has_main = false;            ///< it tests whether it is `__main__`
};

/// Without `with_names`, only the imports and `has_main` are read, which is quicker.
PythonSource parse_python(const std::string& text, bool with_names);

/// The code cells of a notebook as one script, in which IPython's own lines do nothing. It throws if the
/// text is not a notebook.
std::string script_of_notebook(const std::string& json);

}  // namespace envforge::code
