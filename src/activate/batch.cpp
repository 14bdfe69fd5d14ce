#include "activate/batch.h"

#include <fmt/format.h>

#include "util/error.h"

namespace envforge::activate {
namespace {

constexpr const char* changed_names = "_ENVFORGE_CHANGED";
constexpr const char* old_value = "_ENVFORGE_OLD_";

Strings names_that_differ(const Environ& from, const Environ& to) {
  Environ both = from;
  both.insert(to.begin(), to.end());
  Strings names;
  for (const auto& variable : both) {
    if (value_of(from, variable.first) != value_of(to, variable.first)) names.push_back(variable.first);
  }
  return names;
}

}  // namespace

Environ with_way_back(const Environ& from, Environ to, const std::string& name) {
  to["PROMPT"] = fmt::format("({}) {}", name, from.contains("PROMPT") ? from.at("PROMPT") : "$P$G");
  const Strings names = names_that_differ(from, to);
  for (const std::string& each : names) to[old_value + each] = value_of(from, each);
  to[changed_names] = join(names, " ");
  return to;
}

Environ without_activation(Environ env) {
  for (const std::string& name : words(value_of(env, changed_names))) {
    env[name] = value_of(env, old_value + name);
    if (env[name].empty()) env.erase(name);
    env.erase(old_value + name);
  }
  env.erase(changed_names);
  return env;
}

std::string batch_assignments(const Environ& from, const Environ& to, bool is_delayed) {
  constexpr std::size_t longest_line = 8180;
  std::string lines;
  for (const std::string& name : names_that_differ(from, to)) {
    std::string line = name + "=" + value_of(to, name);
    if (is_delayed && contains(line, "!")) line = replace_all(replace_all(line, "^", "^^"), "!", "^!");
    if (line.size() > longest_line || line.find_first_of("\r\n") != std::string::npos)
      throw failure(fmt::format("cmd.exe cannot set {}, which is too long or has a line break", name),
                    "use `envforge shell`, `envforge run` or PowerShell");
    lines += line + "\r\n";
  }
  return lines;
}

}  // namespace envforge::activate
