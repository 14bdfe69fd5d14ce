#pragma once

#include <chrono>
#include <exception>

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
void interruptible_sleep(std::chrono::milliseconds duration);

}  // namespace envforge
