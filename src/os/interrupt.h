#pragma once

#include <chrono>
#include <exception>
#include <functional>
#include <thread>

namespace envforge {

struct Interrupted : std::exception {};

/// Blocks SIGINT, SIGTERM and SIGHUP, so that long work can notice them and unwind.
void defer_interrupts();
/// Unblocks those signals. If one has arrived meanwhile, it ends the process now.
void allow_interrupts();
[[nodiscard]] bool interrupted();
void throw_if_interrupted();
/// Forgets the signals that have arrived, after they have been dealt with.
void dismiss_interrupts();
/// Starts a thread that never receives a signal, so that it changes nothing about how the process takes them.
std::thread start_without_signals(std::function<void()> work);
void interruptible_sleep(std::chrono::milliseconds duration);

}  // namespace envforge
