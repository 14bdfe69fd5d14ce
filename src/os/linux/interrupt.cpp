#include "os/interrupt.h"

#include <algorithm>
#include <array>
#include <csignal>

namespace envforge {
namespace {

constexpr std::array signals{SIGINT, SIGTERM, SIGHUP};

void mask(int how) {
  sigset_t set;
  sigemptyset(&set);
  for (const int number : signals) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    // Blocking would make an ignored signal pending, and nohup would stop working.
    if (action.sa_handler != SIG_IGN) sigaddset(&set, number);
  }
  pthread_sigmask(how, &set, nullptr);
}

}  // namespace

void defer_interrupts() {
  mask(SIG_BLOCK);
  // A closed socket or a file size limit should fail the call, not end the process.
  sigset_t never;
  sigemptyset(&never);
  sigaddset(&never, SIGPIPE);
  sigaddset(&never, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &never, nullptr);
}
void allow_interrupts() {
  mask(SIG_UNBLOCK);
}

std::thread start_without_signals(std::function<void()> work) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  std::thread thread(std::move(work));
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return thread;
}

bool interrupted() {
  sigset_t pending;
  sigpending(&pending);
  return std::ranges::any_of(signals, [&](int number) { return sigismember(&pending, number) == 1; });
}

void dismiss_interrupts() {
  sigset_t set;
  sigemptyset(&set);
  for (const int number : signals) sigaddset(&set, number);
  for (const timespec now{}; sigtimedwait(&set, nullptr, &now) > 0;) {
  }
}

}  // namespace envforge
