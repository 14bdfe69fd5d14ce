#pragma once

#include "home/home.h"
#include "host/detect.h"
#include "plan/matrix.h"
#include "workspace/frontend.h"

namespace envforge {

/// The surroundings of a command. Each part is read when it is first needed, so that `run` pays for none that
/// it does not use. Only use cases see this class; they hand the layers below just the parts that those need.
class Workspace {
 public:
  Workspace(Environ env, Frontend& frontend) : env_(std::move(env)), frontend_(frontend) {}
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  [[nodiscard]] const Environ& env() const { return env_; }
  [[nodiscard]] Frontend& frontend() const { return frontend_; }
  const Home& home();
  /// False if no variable says where it is, as under some schedulers.
  [[nodiscard]] bool has_home() const {
    return env_.contains("ENVFORGE_HOME") || env_.contains("XDG_DATA_HOME") ||
           env_.contains(on_windows ? "LOCALAPPDATA" : "HOME");
  }
  /// The built-in tables, then ENVFORGE_HOME/matrix.yaml, then the files that ENVFORGE_MATRIX names.
  const plan::Matrix& matrix();
  /// This machine. The first call starts a child process, so make it before any thread is running.
  const host::Machine& machine();
  /// The same for the launcher's code, which knows no tables and asks the driver only if it must.
  host::ThisMachine& this_machine() { return this_machine_; }
  /// For commands that delete, since a job on another node may then go unseen.
  void warn_of_local_locks();

 private:
  Environ env_;
  Frontend& frontend_;
  host::ThisMachine this_machine_{env_, [this](const std::string& text) { frontend_.note(text); }};
  std::optional<Home> home_;
  std::optional<plan::Matrix> matrix_;
  std::optional<host::Machine> machine_;
};

}  // namespace envforge
