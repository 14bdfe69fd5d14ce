#include "layout/conda_variables.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace envforge {
namespace {

using Mode = activate::Variable::Mode;

constexpr const char* scripts_place = "etc/conda/activate.d";
constexpr const char* values_place = "etc/conda/env_vars.d";
constexpr const char* system_path = "/usr/bin:/bin";
/// It stands for a value that the user has set before.
constexpr const char* marker = "/envforge-earlier-value";

Strings files_in(const fs::path& folder, std::string_view ending) {
  Strings files;
  for (const std::string& name : names_in(folder)) {
    if (name.ends_with(ending)) files.push_back(folder / name);
  }
  return files;
}

/// The variables after the scripts have been sourced. It is absent if the shell did not get to the end.
std::optional<Environ> source(const Strings& scripts, const fs::path& root, Environ env, std::string& said) {
  env["CONDA_PREFIX"] = root;
  env["PATH"] = fmt::format("{}:{}", system_path, (root / "bin").string());
  Strings argv{is_file("/bin/bash") ? "/bin/bash" : "/bin/sh", "-c",
               R"(for _script; do . "$_script" >&2; done; exec /usr/bin/env -0)", "activate"};
  append(argv, scripts);
  const ProcessResult finished = run({argv, env, root, std::chrono::seconds(60)});
  said = finished.err;
  if (!finished.ok() || finished.out.empty()) return std::nullopt;
  Environ after;
  for (const std::string& entry : split(finished.out, '\0')) {
    if (const std::size_t equals = entry.find('='); equals != std::string::npos)
      after[entry.substr(0, equals)] = entry.substr(equals + 1);
  }
  return after;
}

/// The shell's own variables, and those in which scripts keep old values for their undoing.
bool is_bookkeeping(const std::string& name) {
  return name.starts_with('_') || !made_of(name, "_") || contains(name, "BACKUP") ||
         name.ends_with("_PREV") || has({"CONDA_PREFIX", "OLDPWD", "PATH", "PWD", "SHLVL"}, name);
}

/// `with_marker` is what the scripts have made of a value that was there already.
Mode mode_for(const std::string& with_marker, const fs::path& root) {
  if (with_marker == marker) return Mode::fallback;
  // A path from elsewhere, such as the system's JAVA_HOME, would not fit these packages. Any other value is
  // the user's choice.
  if (!contains(with_marker, marker))
    return contains(with_marker, root.string()) ? Mode::set : Mode::fallback;
  const bool is_search_path =
      contains(with_marker, std::string(":") + marker) || contains(with_marker, std::string(marker) + ":");
  return is_search_path ? Mode::prepend : Mode::flag;
}

void add_variables_of(const Strings& scripts, const fs::path& root, const Environ& after,
                      std::vector<activate::Variable>& variables) {
  Environ marked;
  for (const auto& [name, value] : after) {
    if (!is_bookkeeping(name) && !trim(value).empty()) marked[name] = marker;
  }
  std::string said;
  const Environ again = source(scripts, root, marked, said).value_or(after);
  for (const auto& each : marked) {
    const Mode mode = mode_for(value_of(again, each.first), root);
    const std::string& value = after.at(each.first);
    variables.push_back({mode, each.first, mode == Mode::flag ? std::string(trim(value)) : value});
  }
  Strings folders = words(value_of(after, "PATH"), ":");
  std::erase_if(folders, [&](const std::string& folder) {
    return has(split(system_path, ':'), folder) || folder == (root / "bin").string();
  });
  if (!folders.empty()) variables.push_back({Mode::prepend, "PATH", join(folders, ":")});
}

}  // namespace

bool is_activation_file(std::string_view path) {
  return contains(path, scripts_place) || contains(path, values_place);
}

std::vector<activate::Variable> conda_variables(const fs::path& root, Reporter& reporter) {
  std::vector<activate::Variable> variables;
  for (const std::string& file : files_in(root / values_place, ".json")) {
    const auto values = nlohmann::json::parse(read_file(file), nullptr, false);
    for (const auto& [name, value] : values.items()) {
      if (value.is_string() && made_of(name, "_"))
        variables.push_back({Mode::fallback, name, value.get<std::string>()});
    }
  }
  Strings scripts = files_in(root / scripts_place, on_windows ? ".bat" : ".sh");
  if (scripts.empty()) return variables;
  if (on_windows) {
    reporter.warn(
        fmt::format("on Windows, envforge does not run the activation scripts in {}. If a package "
                    "misses a variable, find it there and add it to `env`",
                    (root / scripts_place).string()));
    return variables;
  }
  std::string said;
  std::optional<Environ> after = source(scripts, root, {}, said);
  if (!after) {
    std::erase_if(scripts, [&](const std::string& script) {
      if (source({script}, root, {}, said)) return false;
      reporter.warn(
          fmt::format("the activation script {} did not run to its end, so its variables are not set:\n{}",
                      script, last_lines(said, 5)));
      return true;
    });
    after = source(scripts, root, {}, said);
  }
  add_variables_of(scripts, root, after.value_or(Environ()), variables);
  return variables;
}

}  // namespace envforge
