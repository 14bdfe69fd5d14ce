// The small program in every stack of a generation. As bin/python it holds the generation, chooses the stack
// for this machine, sets the variables and becomes the interpreter. As .envforge/launcher it tells `activate`
// what to set, and the modulefile which stack to take.
#include <fmt/format.h>

#include "activate/bases.h"
#include "activate/batch.h"
#include "activate/choosing.h"
#include "activate/drift.h"
#include "activate/forwarding.h"
#include "activate/launch.h"
#include "activate/redirect_folder.h"
#include "activate/shells.h"
#include "os/conventions.h"
#include "os/disk.h"
#include "os/file_lock.h"
#include "os/system.h"
#include "os/system_error.h"

namespace envforge {
namespace {

void tell(const std::string& text) {
  fmt::print(stderr, "envforge: {}\n", printable(text));
}

/// It throws if the stack has been moved, or if its Python would not start.
activate::Launch sound_launch(const activate::Chosen& chosen, host::ThisMachine& machine) {
  activate::require_native(chosen);
  const fs::path& stack = chosen.stack;
  activate::Launch launch = activate::launch_on(machine, stack);
  activate::require_python(stack, launch);
  std::ignore = activate::hold_bases(stack);
  for (const fs::path& base : activate::bases_of(stack)) {
    if (real_path(base) != base && !activate::is_inside(machine.env(), activate::generation_of(stack)))
      tell(
          fmt::format("the base of {} has been replaced, so their packages may not fit together; run "
                      "`envforge create` in the project's folder",
                      launch.name));
  }
  return launch;
}

/// What activating makes of the variables `before`. It tells the user if the machine has changed.
Environ activated(const fs::path& own, const Environ& before, host::ThisMachine& machine) {
  const activate::Chosen chosen = activate::choose_stack(machine, own);
  const activate::Launch launch = sound_launch(chosen, machine);
  Environ after = activate::apply(launch, before);
  activate::mark_warning_shown(chosen, after);
  activate::mark_used(own);
  if (!chosen.misfit.empty()) tell(chosen.misfit);
  if (const auto notice = chosen.is_known ? std::nullopt : activate::drift_notice(machine, own, launch.name))
    tell(*notice);
  return after;
}

void print_activation(const fs::path& own, activate::Shell shell, host::ThisMachine& machine) {
  // bash and zsh have the file open as our input, so the lock outlives us.
  if (!on_windows) hold_shared(0);
  fmt::print("{}", activate::activation_for(shell, machine.env(), activated(own, machine.env(), machine)));
}

/// Returns the number of the file from which activate.bat takes the variables.
int write_for_batch(const fs::path& own, const Strings& words, host::ThisMachine& machine) {
  Environ env = machine.env();
  env.erase("_ENVFORGE_MODE");
  Environ after = activate::without_activation(env);
  if (words.at(1) == "cmd")
    after = activate::with_way_back(after, activated(own, after, machine), activate::read_launch(own).name);
  const fs::path file = temporary_folder(env) / fmt::format("envforge-{}.txt", process_id());
  disk::remove(file);
  // Wine's cmd.exe knows UTF-8 only by its mark. Microsoft's takes the mark as part of a name, so the first
  // line only unsets a variable that nobody has.
  disk::write_new(
      file, "\uFEFF_ENVFORGE_MARK=\r\n" + activate::batch_assignments(env, after, words.at(2) == "delayed"));
  return static_cast<int>(process_id());
}

/// Hands over to a program of the current generation.
void pass_on(const fs::path& program, const Strings& argv, const Environ& env) {
  throw failure(system_failure("start", program.string(), exec(program, argv, env)).what(),
                "run `envforge verify NAME --repair`, with the environment's name");
}

/// The path is relative, so that it is plain ASCII whatever the home is called.
void print_for_module(const fs::path& own, host::ThisMachine& machine) {
  const activate::Chosen chosen = activate::choose_stack(machine, own);
  std::ignore = sound_launch(chosen, machine);
  activate::mark_used(own);
  fmt::print("{}\n{}\n{}\n", chosen.stack.lexically_relative(own).string(), printable(chosen.misfit),
             activate::uses_forward_compat(machine, chosen.stack) ? "forward-compat" : "");
}

/// Python finds its environment from argv[0]. A venv made on top of ours links to this file, and keeps its
/// own path, which this returns. Otherwise it is empty.
fs::path python_of_other_venv(const fs::path& self, const fs::path& called) {
  const fs::path folder = real_path(called.parent_path());
  return folder != self.parent_path() && present(folder.parent_path() / "pyvenv.cfg") ? called : fs::path();
}

void become_python(const fs::path& self, const fs::path& called, Strings argv, host::ThisMachine& machine) {
  const fs::path own = self.parent_path().parent_path();
  // Another venv's packages were installed for this stack's Python.
  const fs::path other = python_of_other_venv(self, called);
  const bool is_python = has({"python", "python3"}, lower(self.stem().string()));
  if (other.empty() && is_python) {
    if (const fs::path newer = activate::python_to_forward_to(activate::generation_of(own), machine.env());
        !newer.empty())
      pass_on(newer, argv, machine.env());
  }
  auto held = activate::hold(activate::generation_of(own));
  if (!held)
    throw failure(own.string() + " is being removed", "start Python again from the environment's path");
  held->keep_open_across_exec();
  const activate::Chosen chosen =
      other.empty() ? activate::choose_stack(machine, own) : activate::Chosen{own};
  const activate::Launch launch = sound_launch(chosen, machine);
  std::vector<File> bases = activate::hold_bases(chosen.stack);
  for (File& base : bases) base.keep_open_across_exec();
  Environ inside = activate::apply(launch, machine.env());
  if (activate::mark_warning_shown(chosen, inside)) tell(chosen.misfit);
  // Whatever has set the variables already has counted this use, or is envforge's own check.
  if (value_of(machine.env(), "ENVFORGE_PREFIX") != native_text(chosen.stack)) activate::mark_used(own);
  argv.at(0) = other.empty() ? python_of_venv(chosen.stack) : other;
  if (on_windows) {
    // This is how Python learns on Windows which venv it is in.
    inside["__PYVENV_LAUNCHER__"] = native_text(argv[0]);
    // Windows has no #! line, so each script has a copy of this program beside it.
    if (!is_python)
      argv.insert(argv.begin() + 1,
                  native_text(chosen.stack / scripts_folder / (self.stem().string() + "-script.py")));
  }
  const std::error_code code = exec(launch.interpreter, argv, inside);
  throw failure(system_failure("start", launch.interpreter.string(), code).what(),
                fmt::format("run `envforge verify {} --repair`", launch.name));
}

}  // namespace
}  // namespace envforge

int main(int argc, char** argv) try {
  using namespace envforge;
  Strings words = program_arguments(argc, argv);
  fs::path self = own_program();
  fs::path called = program_as_called();
  // In a generation for several processors, a script has started us, and we act in its place.
  if (self.parent_path().filename() == activate::launchers_folder) {
    words.erase(words.begin());
    called = absolute_path(words.at(0));
    self = real_path(called);
  }
  const fs::path own = self.parent_path().parent_path();
  const std::string caller = words.size() > 1 ? words[1] : "";
  const Environ env = current_environ();
  host::ThisMachine machine(
      env, [](const std::string& text) { std::fprintf(stderr, "envforge: %s\n", text.c_str()); });
  if (const fs::path current = activate::folder_behind(own); !current.empty()) {
    pass_on(current / self.lexically_relative(own), words, env);
  } else if (self.parent_path().filename() != activate::records_folder) {
    become_python(self, called, words, machine);
  } else if (caller.starts_with("cmd")) {
    return write_for_batch(own, words, machine);
  } else if (caller == "module") {
    print_for_module(own, machine);
  } else {
    print_activation(own, activate::parse_shell(caller).value_or(activate::Shell::posix), machine);
  }
  return 0;
} catch (const std::exception& error) {
  const auto* ours = dynamic_cast<const envforge::Error*>(&error);
  std::fprintf(stderr, "envforge: %s\n  fix: %s\n", error.what(),
               ours != nullptr ? ours->fix().c_str() : "run `envforge verify`");
  return 1;
}
