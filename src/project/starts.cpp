#include "project/starts.h"

#include <re2/re2.h>

#include <functional>

#include "project/script_words.h"
#include "util/encoding.h"

namespace envforge::project {

namespace {

class StartFinder {
 public:
  explicit StartFinder(const code::SourceTree& tree) : tree_(tree) {}

  Starts run(const Readme& readme) {
    for (const std::string& line : readme.commands) read_line(line, "");
    add_console_scripts();
    const auto is_at_top = [&](const std::string& file) {
      return !contains(file, "/") && file.ends_with(".py") && !is_side(file);
    };
    add_where(is_at_top);
    if (starts_.files.empty()) add_where([&](const std::string& file) { return is_script(file); });
    if (std::ranges::none_of(tree_.files(), is_at_top))
      add_where([](const std::string& file) {
        return code::folder_of(file) == "scripts" && file.ends_with(".py");
      });
    for (const std::string& line : readme.commands) {
      std::string module;
      static const RE2 example(R"(^(?:>>> )?(?:from|import) ([\w.]+))");
      if (RE2::PartialMatch(line, example, &module)) add_module(module);
    }
    add_where([&](const std::string& file) {
      static const RE2 package(R"((src/)?\w+/__(init|main)__\.py)");
      return RE2::FullMatch(file, package) && has(tree_.installable(), "");
    });
    if (starts_.files.empty()) add_where([](const std::string& file) { return file.ends_with(".ipynb"); });
    if (starts_.files.empty()) add_where([](const std::string& /*file*/) { return true; });
    return std::move(starts_);
  }

 private:
  void add(const std::string& file, bool is_script) {
    if (!file.empty() && fs::path(file).filename() != "setup.py" && taken_.insert(file).second)
      starts_.files.push_back({file, is_script});
  }

  [[nodiscard]] bool is_side(const std::string& file) const {
    const Strings parts = words(lower(file), "/");
    return names_.listed("not_scripts", parts.back()) || file == "__init__.py" ||
           file.ends_with("_test.py") || std::ranges::any_of(parts, [&](const std::string& part) {
             return names_.listed("side_folders", part);
           });
  }

  void add_where(const std::function<bool(const std::string&)>& wanted) {
    for (const std::string& file : tree_.files()) {
      if (!is_side(file) && wanted(file)) add(file, false);
    }
  }

  /// Reading every file twice would double the time, so this looks only for the word.
  [[nodiscard]] bool is_script(const std::string& file) const {
    static const RE2 named_as_one(R"(scripts/[^/]*\.py|(.*/)?(train|main|run)[^/]*\.py)");
    const std::string folder = code::folder_of(file);
    const bool is_loose = file.ends_with(".py") && !contains(folder, "/") && !tree_.is_package(folder) &&
                          tree_.installable().empty();
    return is_loose || RE2::FullMatch(file, named_as_one) ||
           (file.ends_with(".py") && contains(text_of(file), "__main__"));
  }

  [[nodiscard]] std::string text_of(const std::string& file) const {
    const fs::path path = tree_.root() / file;
    return is_file(path) && status_of(real_path(path)).size < 500'000
               ? as_utf8(try_read_file(path).value_or(""))
               : "";
  }

  /// A README may have changed the folder many lines before, so the shortest path with this ending counts.
  [[nodiscard]] std::string find_file(const std::string& written, const std::string& folder) const {
    std::string path = fs::path(written).lexically_normal();
    if (std::string beside = fs::path(code::path_in(folder, written)).lexically_normal();
        tree_.files().contains(beside))
      return beside;
    while (path.starts_with("../")) path.erase(0, 3);
    std::string best;
    for (const std::string& file : tree_.files()) {
      if ((file == path || file.ends_with("/" + path)) && (best.empty() || file.size() < best.size()))
        best = file;
    }
    return best;
  }

  void add_module(const std::string& module) {
    for (const char* root : {"", "src"}) {
      const std::string path = code::path_in(root, replace_all(module, ".", "/"));
      add(tree_.module_file(path + "/__main__"), false);
      add(tree_.module_file(path), false);
    }
  }

  void read_line(const std::string& line, const std::string& folder) {
    const Strings words = shell_words(line);
    const bool runs_python = RE2::PartialMatch(line, launcher_);
    for (std::size_t i = 0; i < words.size(); ++i) {
      const std::string& word = words[i];
      if (runs_python && i > 0 && words[i - 1] == "-m") add_module(word);
      // What follows the script is its arguments.
      if (runs_python && (word.ends_with(".py") || word.ends_with(".ipynb")))
        return add(find_file(word, folder), true);
      const std::string script = fs::path(word).lexically_normal();
      if (word.ends_with(".sh") && is_contained_path(script) && taken_.insert(script).second) {
        for (const std::string& inner : logical_lines(text_of(script)))
          read_line(inner, code::folder_of(script));
      }
    }
  }

  /// pyproject.toml, setup.cfg and setup.py all write one as NAME = MODULE:FUNCTION, with or without quotes.
  void add_console_scripts() {
    static const RE2 script(R"([\w-]["']? *= *["']?([A-Za-z_][\w.]*):([A-Za-z_]\w*))");
    for (const char* name : {"pyproject.toml", "setup.cfg", "setup.py"}) {
      const std::string text = text_of(name);
      re2::StringPiece rest(text);
      for (std::string module, function;
           contains(text, "scripts") && RE2::FindAndConsume(&rest, script, &module, &function);) {
        add_module(module);
        for (code::Start& start : starts_.files) {
          for (const char* root : {"", "src"}) {
            if (start.file == tree_.module_file(code::path_in(root, replace_all(module, ".", "/"))))
              start.function = function;
          }
        }
        starts_.has_console_scripts =
            starts_.has_console_scripts || !tree_.folders_with(code::top_level(module)).empty();
      }
    }
  }

  const code::SourceTree& tree_;
  Names names_;
  RE2 launcher_{"(^|[ /])(" + join(names_["launchers"].texts(), "|") + ")( |$)"};
  Starts starts_;
  std::set<std::string> taken_;
};

}  // namespace

Starts find_starts(const code::SourceTree& tree, const Readme& readme) {
  return StartFinder(tree).run(readme);
}

}  // namespace envforge::project
