#include "activate/launch.h"

#include <fmt/format.h>

#include "os/conventions.h"
#include "os/file_lock.h"
#include "util/error.h"

namespace envforge::activate {
namespace {

using Mode = Variable::Mode;

constexpr std::string_view heading = "envforge-launch ";
constexpr unsigned launch_format = 1;

Strings without(const std::string& list, const std::string& unwanted) {
  const Strings drop = words(unwanted, list_separator);
  // Empty elements go too: they mean the current folder.
  Strings kept = words(list, list_separator);
  std::erase_if(kept, [&](const std::string& element) { return has(drop, element); });
  return kept;
}

void put(const Variable& variable, Environ& env) {
  const std::string old = value_of(env, variable.name);
  switch (variable.mode) {
    case Mode::set: env[variable.name] = variable.value; break;
    case Mode::fallback: env.emplace(variable.name, variable.value); break;
    case Mode::prepend: {
      Strings list = words(variable.value, list_separator);
      // With no PATH, programs look in these; ours must not take them away.
      const Strings rest = without(
          variable.name == "PATH" && old.empty() && !on_windows ? "/usr/local/bin:/usr/bin:/bin" : old,
          variable.value);
      list.insert(list.end(), rest.begin(), rest.end());
      env[variable.name] = join(list, list_separator);
      break;
    }
    case Mode::flag:
      if (!contains(old, variable.value.substr(0, variable.value.find('='))))
        env[variable.name] = old + (old.empty() ? "" : " ") + variable.value;
      break;
  }
}

void take_out(const Variable& variable, Environ& env) {
  const auto found = env.find(variable.name);
  if (found == env.end()) return;
  std::string& value = found->second;
  if (value == variable.value) {
    env.erase(found);
  } else if (variable.mode == Mode::prepend) {
    value = join(without(value, variable.value), list_separator);
    if (value.empty()) env.erase(found);
  } else if (variable.mode == Mode::flag) {
    value = std::string(trim(replace_all(value, variable.value, "")));
  }
}

void take_out_forward_compat(const fs::path& stack, Environ& env) {
  const std::string folder = stack / forward_compat_folder;
  if (contains(value_of(env, "LD_LIBRARY_PATH"), folder))
    take_out({Mode::prepend, "LD_LIBRARY_PATH", folder}, env);
}

}  // namespace

fs::path further_stacks_path(const fs::path& generation) {
  return generation / records_folder / "stacks";
}
fs::path stack_path(const fs::path& generation, std::size_t stack) {
  return stack == 0 ? generation : further_stacks_path(generation) / std::to_string(stack + 1);
}
fs::path generation_of(const fs::path& stack) {
  const fs::path outer = stack.parent_path().parent_path().parent_path();
  return further_stacks_path(outer) == stack.parent_path() ? outer : stack;
}

fs::path launch_path(const fs::path& generation) {
  return generation / records_folder / "launch";
}
fs::path private_launch_path(const fs::path& generation) {
  return generation / records_folder / "launch-private";
}
fs::path launcher_path(const fs::path& generation) {
  return generation / records_folder / program_name("launcher");
}

fs::path in_use_path(const fs::path& generation) {
  return generation / records_folder / "in-use";
}

// Fields end in a zero byte, the one thing that no value can hold.
std::string format_launch(const Launch& launch, bool is_private) {
  Strings fields{fmt::format("{}{}", heading, launch_format), launch.name, launch.interpreter};
  for (const Variable& variable : launch.variables) {
    if (variable.is_private == is_private)
      fields.push_back(
          fmt::format("{}{}={}", static_cast<char>(variable.mode), variable.name, variable.value));
  }
  fields.emplace_back();
  return join(fields, {"\0", 1});
}

namespace {

Error damaged(const fs::path& file) {
  return failure(file.string() + " is damaged",
                 "run `envforge verify NAME --repair`, with the environment's name");
}

Launch parse_file(const fs::path& file, bool is_private) {
  const Strings fields = split(present(file) ? read_file(file) : "", '\0');
  if (fields.size() < 4 || !fields[0].starts_with(heading) || !fields.back().empty()) throw damaged(file);
  require_format(parse_number(fields[0].substr(heading.size())).value_or(0), launch_format, file.string());
  Launch launch{fields[1], fields[2], {}};
  for (std::size_t i = 3; i + 1 < fields.size(); ++i) {
    const auto equals = fields[i].find('=');
    if (equals == std::string::npos || equals < 2) throw damaged(file);
    launch.variables.push_back({static_cast<Mode>(fields[i][0]), fields[i].substr(1, equals - 1),
                                fields[i].substr(equals + 1), is_private});
  }
  return launch;
}

Launch parse_launch(const fs::path& generation) {
  Launch launch = parse_file(launch_path(generation), false);
  // The file may have been cut at the end of a field.
  if (std::ranges::find(launch.variables, "ENVFORGE_PREFIX", &Variable::name) == launch.variables.end())
    throw damaged(launch_path(generation));
  if (const fs::path file = private_launch_path(generation); present(file) && !is_private_to_others(file)) {
    // These are the manifest's, and envforge's own must come after them.
    const std::vector<Variable> hidden = parse_file(file, true).variables;
    launch.variables.insert(launch.variables.begin(), hidden.begin(), hidden.end());
  }
  return launch;
}

fs::path other_folder_in(const Launch& launch, const fs::path& generation) {
  // The manifest's own variables come first, and may have this name too.
  const fs::path made_in = std::ranges::find(launch.variables.rbegin(), launch.variables.rend(),
                                             "ENVFORGE_PREFIX", &Variable::name)
                               ->value;
  return made_in == generation || is_same_file(made_in, generation) ? "" : made_in;
}

bool is_program(const fs::path& file) {
  const std::string start = is_file(file) ? File::open(file).read_at(0, 4) : "";
  if (on_windows) return start.starts_with("MZ");
  return start == "\177ELF" || (start.starts_with("#!") && read_file(file).ends_with("\"$@\"\n"));
}

}  // namespace

fs::path former_place(const fs::path& generation) {
  try {
    return other_folder_in(parse_launch(generation), generation);
  } catch (const Error&) {
    // The listing shows that damage.
    return {};
  }
}

Launch read_launch(const fs::path& generation) {
  Launch launch = parse_launch(generation);
  if (const fs::path made_in = other_folder_in(launch, generation); !made_in.empty())
    throw failure(fmt::format("{} was made in {}, and has been moved or copied to {}", launch.name,
                              made_in.string(), generation.string()),
                  fmt::format("run `envforge verify {} --repair`, with ENVFORGE_HOME set to the new place",
                              launch.name));
  return launch;
}

void require_python(const fs::path& generation, const Launch& launch) {
  if (launch.interpreter.empty()) return;
  const auto require = [&](bool is_sound, const fs::path& file) {
    if (!is_sound)
      throw failure(fmt::format("the Python of {} cannot start, because {} is missing or damaged",
                                launch.name, file.string()),
                    fmt::format("run `envforge verify {} --repair`", launch.name));
  };
  for (const fs::path& file :
       {python_of_venv(generation), generation / scripts_folder / program_name("python3")})
    require(is_program(file) && (on_windows || status_of(real_path(file)).executable), file);
  require(is_file(launch.interpreter) && File::open(launch.interpreter).size() > 0, launch.interpreter);
  require(try_read_file(generation / "pyvenv.cfg").value_or("").starts_with("home = "),
          generation / "pyvenv.cfg");
}

Environ apply(const Launch& launch, Environ env) {
  if (const std::string active = value_of(env, "ENVFORGE_PREFIX"); !active.empty()) {
    // A job inherits the variables of the machine that has submitted it, whose driver may be another.
    take_out_forward_compat(active, env);
    try {
      const std::vector<Variable> earlier = parse_launch(active).variables;
      for (auto variable = earlier.rbegin(); variable != earlier.rend(); ++variable) take_out(*variable, env);
    } catch (const Error&) {
      // That environment is gone. Its paths lead nowhere, and ours go in front.
    }
  }
  // An editor may have saved the library path of an earlier start, without the other variables.
  for (const Variable& variable : launch.variables) {
    if (variable.name == "ENVFORGE_PREFIX") take_out_forward_compat(variable.value, env);
  }
  // It would make the interpreter load another Python's standard library.
  if (!launch.interpreter.empty()) env.erase("PYTHONHOME");
  for (const Variable& variable : launch.variables) put(variable, env);
  return env;
}

std::optional<File> hold(const fs::path& generation) {
  if (!present(in_use_path(generation))) return std::nullopt;
  File file = File::open(in_use_path(generation));
  if (!hold_shared(file.descriptor()) || !present(launch_path(generation))) return std::nullopt;
  return file;
}

}  // namespace envforge::activate
