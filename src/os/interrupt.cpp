#include "os/interrupt.h"

#include <thread>

namespace envforge {

void throw_if_interrupted() {
  if (interrupted()) throw Interrupted();
}

void interruptible_sleep(std::chrono::milliseconds duration) {
  const auto end = std::chrono::steady_clock::now() + duration;
  while (std::chrono::steady_clock::now() < end) {
    throw_if_interrupted();
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

}  // namespace envforge
