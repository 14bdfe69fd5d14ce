// Tells a project's own modules from those that it takes from the environment.
#pragma once

#include "code/project_code.h"

namespace envforge::code {

/// Where Python looks while one start runs.
struct SearchPath {
  Strings folders;
  bool is_changed = false;  ///< the code adds to it, perhaps in ways that cannot be read
};

struct Resolved {
  bool is_own = false;
  Use::Kind kind = Use::Kind::import;  ///< any other kind says what an own module still needs
  std::string name{};
  std::string folder{};
  Strings files{};  ///< those that the import runs
  std::string module_file{};
  /// The imported names that `module_file` must define itself, each also in full.
  std::vector<std::pair<std::string, std::string>> attributes{};
};

class OwnModules {
 public:
  OwnModules(const SourceTree& tree, const Tables& tables) : tree_(tree), tables_(tables) {}

  [[nodiscard]] SearchPath search_path_of(const Start& start) const;
  /// Adds the folders that the file puts on sys.path.
  void extend(SearchPath& path, const std::string& file, const PythonSource& source) const;
  [[nodiscard]] Resolved resolve(const Import& import, const std::string& file, const SearchPath& path) const;

 private:
  [[nodiscard]] std::optional<Resolved> find_in(const std::string& folder, const Import& import) const;
  [[nodiscard]] Strings other_folders(const std::string& top, const std::string& file) const;

  const SourceTree& tree_;
  const Tables& tables_;
};

}  // namespace envforge::code
