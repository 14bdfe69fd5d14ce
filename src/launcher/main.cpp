// The small program in every generation. As bin/python it holds the generation, sets the variables and
// becomes the interpreter. As .envforge/launcher it tells `activate` what to set.
#include <fmt/format.h>
#include <sys/auxv.h>

#include "activate/drift.h"
#include "activate/launch.h"
#include "activate/shells.h"
#include "os/file_lock.h"
#include "os/system_error.h"

namespace envforge {
namespace {

void print_activation(const fs::path& generation, activate::Shell shell) {
  // bash and zsh have the file open as our input, so the lock outlives us.
  hold_shared(0);
  const activate::Launch launch = activate::read_launch(generation);
  activate::require_python(generation, launch);
  const Environ before = current_environ();
  const Environ after = activate::apply(launch, before);
  fmt::print("{}", activate::activation_for(shell, before, after));
  if (const auto notice = activate::DriftDetector(before).notice(generation, launch.name))
    fmt::print(stderr, "envforge: {}\n", printable(*notice));
}

/// Python finds its environment from argv[0]. A venv made on top of ours links to this file, and keeps its
/// own.
fs::path python_path(const fs::path& self) {
  const auto* called_as =
      reinterpret_cast<const char*>(::getauxval(AT_EXECFN));  // NOLINT(performance-no-int-to-ptr)
  const fs::path called = fs::absolute(called_as != nullptr ? called_as : self.c_str());
  const fs::path folder = real_path(called.parent_path());
  return folder != self.parent_path() && present(folder.parent_path() / "pyvenv.cfg") ? called : self;
}

void become_python(const fs::path& self, Strings argv) {
  const fs::path generation = self.parent_path().parent_path();
  auto held = activate::hold(generation);
  if (!held)
    throw failure(generation.string() + " is being removed",
                  "start Python again from the environment's path");
  held->keep_open_across_exec();
  const activate::Launch launch = activate::read_launch(generation);
  activate::require_python(generation, launch);
  argv.at(0) = python_path(self);
  const std::error_code code = exec(launch.interpreter, argv, activate::apply(launch, current_environ()));
  throw failure(system_failure("start", launch.interpreter.string(), code).what(),
                fmt::format("run `envforge verify {} --repair`", launch.name));
}

}  // namespace
}  // namespace envforge

int main(int argc, char** argv) try {
  using namespace envforge;
  const fs::path self = link_target("/proc/self/exe");
  if (self.parent_path().filename() == activate::records_folder) {
    print_activation(self.parent_path().parent_path(),
                     activate::parse_shell(argc > 1 ? argv[1] : "").value_or(activate::Shell::posix));
  } else {
    become_python(self, Strings(argv, argv + argc));
  }
  return 0;
} catch (const std::exception& error) {
  const auto* ours = dynamic_cast<const envforge::Error*>(&error);
  std::fprintf(stderr, "envforge: %s\n  fix: %s\n", error.what(),
               ours != nullptr ? ours->fix().c_str() : "run `envforge verify`");
  return 1;
}
