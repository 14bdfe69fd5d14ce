#pragma once

#include <chrono>
#include <exception>

namespace envforge {

struct Interrupted : std::exception {};

/// Blocks SIGINT, SIGTERM and SIGHUP, so that long work can notice them and unwind.
void defer_interrupts();
/// Unblocks them. One that is pending now ends the process, as it would have at the time.
void allow_interrupts();
[[nodiscard]] bool interrupted();
void throw_if_interrupted();
/// Forgets those that are pending, once they have had their effect.
void dismiss_interrupts();
void interruptible_sleep(std::chrono::milliseconds duration);

}  // namespace envforge
