#include "os/interrupt.h"

#include <windows.h>

#include <atomic>

namespace envforge {
namespace {

/// Windows calls the handler in a thread of its own, and gives it no argument of ours.
std::atomic<bool>& pending_interrupt() {
  static std::atomic<bool> pending = false;
  return pending;
}

BOOL WINAPI note_interrupt(DWORD /*event*/) {
  pending_interrupt() = true;
  return TRUE;
}

}  // namespace

void defer_interrupts() {
  ::SetConsoleCtrlHandler(note_interrupt, FALSE);
  ::SetConsoleCtrlHandler(note_interrupt, TRUE);
}

void allow_interrupts() {
  ::SetConsoleCtrlHandler(note_interrupt, FALSE);
  if (interrupted()) ::ExitProcess(STATUS_CONTROL_C_EXIT);
}

std::thread start_without_signals(std::function<void()> work) {
  return std::thread(std::move(work));
}

bool interrupted() {
  return pending_interrupt();
}

void dismiss_interrupts() {
  pending_interrupt() = false;
}

}  // namespace envforge
