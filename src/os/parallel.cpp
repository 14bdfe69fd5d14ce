#include "os/parallel.h"

#include <sys/resource.h>

#include <future>
#include <thread>
#include <vector>

#include "os/process.h"

namespace envforge {

unsigned busy_threads() {
  return std::min(usable_cores() + 2, 32U);
}

void for_each_parallel(std::size_t count, unsigned threads,
                       const std::function<void(std::size_t, const std::atomic<bool>& stop)>& job) {
  std::atomic<std::size_t> next = 0;
  std::atomic<bool> stop = false;
  std::exception_ptr first;
  const auto work = [&] {
    for (std::size_t i = next++; i < count && !stop; i = next++) {
      try {
        job(i, stop);
      } catch (...) {
        if (!stop.exchange(true)) first = std::current_exception();
      }
    }
  };
  {
    std::vector<std::jthread> others;
    for (std::size_t i = 1; i < std::min<std::size_t>(threads, count); ++i) others.emplace_back(work);
    work();
  }
  if (first) std::rethrow_exception(first);
}

void run_at_low_priority(const std::function<void()>& job) {
  // On Linux a priority belongs to a thread, and only root can raise it again.
  std::async(std::launch::async, [&] {
    ::setpriority(PRIO_PROCESS, 0, ::getpriority(PRIO_PROCESS, 0) + 7);
    job();
  }).get();
}

}  // namespace envforge
