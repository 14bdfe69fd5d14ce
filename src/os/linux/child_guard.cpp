#include "os/linux/child_guard.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "os/process_tree.h"

namespace envforge {
namespace {

/// The guard runs no other program, so it would keep the locks and pipes of the parent's other threads open.
void close_all_files() {
  for (const std::string& name : names_in("/proc/self/fd"))
    ::close(static_cast<int>(parse_number(name).value_or(0)));
}

/// A process that has left the group, as ninja's and a daemon's do, becomes our child when its parent dies.
void kill_descendants() {
  do {
    for (const unsigned child : children_of(static_cast<unsigned>(::getpid())))
      ::kill(static_cast<pid_t>(child), SIGKILL);
  } while (::waitpid(-1, nullptr, 0) > 0);
}

[[noreturn]] void end_like(const siginfo_t& ended) {
  if (ended.si_code != CLD_EXITED) {
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, ended.si_status);
    std::signal(ended.si_status, SIG_DFL);
    ::sigprocmask(SIG_UNBLOCK, &one, nullptr);
    ::kill(::getpid(), ended.si_status);
  }
  ::_exit(ended.si_status);
}

[[noreturn]] void guard(pid_t program) {
  sigset_t awaited;
  sigemptyset(&awaited);
  sigaddset(&awaited, SIGCHLD);
  sigaddset(&awaited, SIGTERM);
  try {
    close_all_files();
  } catch (...) {
    // Without /proc the files stay open until the program ends.
  }
  for (;;) {
    if (::sigwaitinfo(&awaited, nullptr) == SIGTERM) break;
    siginfo_t ended{};
    while (::waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && ended.si_pid != 0) {
      // What the program has left running in the background could write into a finished generation.
      if (ended.si_pid == program) ::kill(-program, SIGKILL);
      ::waitpid(ended.si_pid, nullptr, 0);
      if (ended.si_pid == program) end_like(ended);
      ended = {};
    }
  }
  ::kill(-program, SIGKILL);
  try {
    kill_descendants();
  } catch (...) {
    // The group at least is gone.
  }
  ::_exit(1);
}

}  // namespace

void fork_behind_guard(int parent) {
  sigset_t all;
  sigfillset(&all);
  ::sigprocmask(SIG_SETMASK, &all, nullptr);
  std::signal(SIGCHLD, SIG_DFL);
  ::prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (::getppid() != parent) ::_exit(1);
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  // Under its own name it outlives `pkill -9 envforge`.
  ::prctl(PR_SET_NAME, "child-guard");
  const pid_t program = ::fork();
  if (program < 0) ::_exit(127);
  ::setpgid(program, program);
  if (program > 0) guard(program);
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
}

}  // namespace envforge
