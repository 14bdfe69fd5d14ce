// The small program in every stack of a generation. As bin/python it holds the generation, chooses the stack
// for this machine, sets the variables and becomes the interpreter. As .envforge/launcher it tells `activate`
// what to set, and the modulefile which stack to take.
#include <fmt/format.h>
#include <sys/auxv.h>

#include "activate/choosing.h"
#include "activate/drift.h"
#include "activate/launch.h"
#include "activate/shells.h"
#include "os/file_lock.h"
#include "os/system_error.h"

namespace envforge {
namespace {

void tell(const std::string& text) {
  fmt::print(stderr, "envforge: {}\n", printable(text));
}

/// It throws if the stack has been moved, or if its Python would not start.
activate::Launch sound_launch(const activate::Chosen& chosen) {
  activate::require_native(chosen);
  const fs::path& stack = chosen.stack;
  activate::Launch launch = activate::read_launch(stack);
  activate::require_python(stack, launch);
  return launch;
}

void print_activation(const fs::path& own, activate::Shell shell, host::ThisMachine& machine) {
  // bash and zsh have the file open as our input, so the lock outlives us.
  hold_shared(0);
  const activate::Chosen chosen = activate::choose_stack(machine, own);
  const activate::Launch launch = sound_launch(chosen);
  Environ after = activate::apply(launch, machine.env());
  activate::is_news(chosen, after);
  fmt::print("{}", activate::activation_for(shell, machine.env(), after));
  activate::mark_used(own);
  if (!chosen.misfit.empty()) tell(chosen.misfit);
  if (const auto notice = chosen.is_known ? std::nullopt : activate::drift_notice(machine, own, launch.name))
    tell(*notice);
}

/// The path is relative, so that it is plain ASCII whatever the home is called.
void print_for_module(const fs::path& own, host::ThisMachine& machine) {
  const activate::Chosen chosen = activate::choose_stack(machine, own);
  std::ignore = sound_launch(chosen);
  activate::mark_used(own);
  fmt::print("{}\n{}\n", chosen.stack.lexically_relative(own).string(), printable(chosen.misfit));
}

/// Python finds its environment from argv[0]. A venv made on top of ours links to this file, and keeps its
/// own path, which this returns. Otherwise it is empty.
fs::path python_of_other_venv(const fs::path& self, const fs::path& called) {
  const fs::path folder = real_path(called.parent_path());
  return folder != self.parent_path() && present(folder.parent_path() / "pyvenv.cfg") ? called : fs::path();
}

void become_python(const fs::path& self, const fs::path& called, Strings argv, host::ThisMachine& machine) {
  const fs::path own = self.parent_path().parent_path();
  auto held = activate::hold(activate::generation_of(own));
  if (!held)
    throw failure(own.string() + " is being removed", "start Python again from the environment's path");
  held->keep_open_across_exec();
  // Another venv's packages were installed for this stack's Python.
  const fs::path other = python_of_other_venv(self, called);
  const activate::Chosen chosen =
      other.empty() ? activate::choose_stack(machine, own) : activate::Chosen{own};
  const activate::Launch launch = sound_launch(chosen);
  Environ inside = activate::apply(launch, machine.env());
  if (activate::is_news(chosen, inside)) tell(chosen.misfit);
  // Whatever has set the variables already has counted this use, or is envforge's own check.
  if (value_of(machine.env(), "ENVFORGE_PREFIX") != chosen.stack.string()) activate::mark_used(own);
  argv.at(0) = other.empty() ? chosen.stack / "bin/python" : other;
  const std::error_code code = exec(launch.interpreter, argv, inside);
  throw failure(system_failure("start", launch.interpreter.string(), code).what(),
                fmt::format("run `envforge verify {} --repair`", launch.name));
}

}  // namespace
}  // namespace envforge

int main(int argc, char** argv) try {
  using namespace envforge;
  Strings words(argv, argv + argc);
  fs::path self = link_target("/proc/self/exe");
  const auto* called_as =
      reinterpret_cast<const char*>(::getauxval(AT_EXECFN));  // NOLINT(performance-no-int-to-ptr)
  fs::path called = fs::absolute(called_as != nullptr ? called_as : self.c_str());
  // In a generation for several processors, a script has started us, and we act in its place.
  if (self.parent_path().filename() == activate::launchers_folder) {
    words.erase(words.begin());
    called = fs::absolute(words.at(0));
    self = real_path(called);
  }
  const fs::path own = self.parent_path().parent_path();
  const std::string caller = words.size() > 1 ? words[1] : "";
  const Environ env = current_environ();
  host::ThisMachine machine(env);
  if (self.parent_path().filename() != activate::records_folder) {
    become_python(self, called, words, machine);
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
