#include "os/side_process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "os/system_error.h"

namespace envforge {

SideProcess::SideProcess(const Strings& argv, const Environ& env, const fs::path& log) : pid_(::fork()) {
  if (pid_ < 0) throw system_failure("start", argv.at(0), errno);
  if (pid_ > 0) return;
  ::setpgid(0, 0);
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  sigset_t none;
  sigemptyset(&none);
  ::pthread_sigmask(SIG_SETMASK, &none, nullptr);
  std::signal(SIGINT, SIG_DFL);
  ::dup2(::open("/dev/null", O_RDONLY | O_CLOEXEC), 0);
  ::dup2(::open(log.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600), 1);
  ::dup2(1, 2);
  std::ignore = exec(argv[0], argv, env);
  ::_exit(127);
}

SideProcess::~SideProcess() {
  if (has_ended()) return;
  ::kill(pid_, SIGKILL);
  ::waitpid(pid_, nullptr, 0);
}

bool SideProcess::has_ended() {
  if (pid_ > 0 && ::waitpid(pid_, nullptr, WNOHANG) != 0) pid_ = -1;
  return pid_ < 0;
}

void SideProcess::interrupt(std::chrono::milliseconds patience) {
  if (!has_ended()) ::kill(pid_, SIGINT);
  const auto end = std::chrono::steady_clock::now() + patience;
  while (!has_ended() && std::chrono::steady_clock::now() < end)
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
}

}  // namespace envforge
