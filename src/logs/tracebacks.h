// Follows Python's tracebacks, as the interpreter, a notebook or `rich` prints them, for each rank apart.
#pragma once

#include <memory>

#include "util/text.h"

namespace envforge::logs {

/// The line that ends a traceback.
struct Raised {
  std::string own_place;  ///< the last file and line outside the installed packages; it may be empty
  /// Own code raised it, and it is not of a type that compiled libraries raise through their caller's line.
  bool is_own_mistake = false;
};

struct TracebackLine {
  bool is_source = false;  ///< it shows code, which may name errors that never happened
  std::optional<Raised> raised{};
};

class Tracebacks {
 public:
  Tracebacks();
  ~Tracebacks();

  TracebackLine read(std::string_view line);
  /// For each traceback, the innermost frame's file that belongs to an installed package.
  [[nodiscard]] Strings package_files() const;

 private:
  struct Open {
    std::string own_place;
    std::string package_file;
    bool is_in_own_code = false;
    bool numbers_its_source = false;
  };
  struct Patterns;
  bool read_frame(std::string_view line, Open& open) const;
  static void keep_package_file(const Open& open, Strings& files);

  std::unique_ptr<Patterns> patterns_;
  std::map<std::string, Open> open_;  ///< by rank
  unsigned lines_since_frame_ = 0;
  Strings package_files_;
};

}  // namespace envforge::logs
