#pragma once

#include <atomic>
#include <functional>

namespace envforge {

/// Two more than the usable cores, which would otherwise idle while the network or the disk is slow.
unsigned busy_threads();

/// Runs job(0) to job(count - 1), started in that order, on up to `threads` threads. The first exception
/// is rethrown once all have ended; `stop` turns true then, so that running jobs can give up early.
void for_each_parallel(std::size_t count, unsigned threads,
                       const std::function<void(std::size_t, const std::atomic<bool>& stop)>& job);

/// Runs `job`, and the threads and programs that it starts, at a lower priority than the caller's others.
void run_at_low_priority(const std::function<void()>& job);

}  // namespace envforge
