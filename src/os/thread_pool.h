#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace envforge {

/// Two more than the usable cores, so that no core is idle while a thread waits for the network or the disk.
unsigned busy_threads();

/// A limited number of threads that share all the parallel work of a command. They exist only while there is
/// work. After one job has failed no other starts, and every later call throws that first error.
class ThreadPool {
 public:
  explicit ThreadPool(unsigned threads) : limit_(threads) {}
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  /// Stops the jobs, and waits until those that are running have ended.
  ~ThreadPool();

  /// Queues a job, which runs in the background. Jobs start in the order in which they were queued.
  void start(std::function<void()> job);
  /// Waits for every job that start() queued.
  void wait();
  /// Runs job(0) to job(count - 1) and returns when all have ended. The caller does the work, and free
  /// threads help it, so a job may call this too.
  void for_each(std::size_t count, const std::function<void(std::size_t)>& job);

  /// Becomes true when a job fails, so that long jobs can give up early.
  [[nodiscard]] const std::atomic<bool>& stopping() const { return stopping_; }

 private:
  void enqueue(std::function<void()> job, bool at_front);
  void work();
  void run_guarded(const std::function<void()>& job);
  void join_all();
  void throw_if_failed();

  unsigned limit_;
  unsigned working_ = 0;
  std::mutex mutex_;
  std::deque<std::function<void()>> queue_;
  std::vector<std::thread> threads_;
  std::exception_ptr first_error_;
  std::atomic<bool> stopping_ = false;
};

}  // namespace envforge
