#include "os/job.h"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "os/system_error.h"

namespace envforge {
namespace {

sigset_t job_signals() {
  sigset_t set;
  sigemptyset(&set);
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGCHLD})
    sigaddset(&set, number);
  return set;
}

}  // namespace

Job::Job(const fs::path& program, const Strings& argv, const Environ& env, bool output_to_stderr) {
  const sigset_t set = job_signals();
  sigset_t before;
  ::pthread_sigmask(SIG_BLOCK, &set, &before);
  std::signal(SIGCHLD, SIG_DFL);  // if it is ignored, there is no status to wait for
  pid_ = ::fork();
  if (pid_ < 0) throw system_failure("start", program.string(), errno);
  if (pid_ > 0) return;
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (output_to_stderr) ::dup2(2, 1);
  const std::error_code code = exec(program, argv, env);
  std::fprintf(stderr, "error: %s\n", system_failure("run", program.string(), code).what());
  ::_exit(code.value() == ENOENT ? 127 : 126);
}

Job::~Job() {
  // A program that is started later must not find these blocked.
  sigset_t set = job_signals();
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) sigdelset(&set, number);
  ::pthread_sigmask(SIG_UNBLOCK, &set, nullptr);
}

std::optional<int> Job::wait_for(std::chrono::milliseconds duration) {
  const sigset_t set = job_signals();
  const auto end = std::chrono::steady_clock::now() + duration;
  for (;;) {
    if (int status = 0; ::waitpid(pid_, &status, WNOHANG) == pid_)
      return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    const auto left = std::chrono::nanoseconds(end - std::chrono::steady_clock::now()).count();
    if (left <= 0) return std::nullopt;
    const timespec timeout{left / 1'000'000'000, left % 1'000'000'000};
    siginfo_t info{};
    const int number = ::sigtimedwait(&set, &info, &timeout);
    // What the terminal sends has reached the job already.
    if (number > 0 && number != SIGCHLD && info.si_code != SI_KERNEL) ::kill(pid_, number);
  }
}

}  // namespace envforge
