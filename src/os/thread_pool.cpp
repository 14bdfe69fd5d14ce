#include "os/thread_pool.h"

#include <condition_variable>
#include <utility>

#include "os/interrupt.h"
#include "os/system.h"

namespace envforge {

unsigned busy_threads() {
  return std::min(usable_cores() + 2, 32U);
}

ThreadPool::~ThreadPool() {
  stopping_ = true;
  join_all();
}

void ThreadPool::enqueue(std::function<void()> job, bool at_front) {
  const std::lock_guard lock(mutex_);
  queue_.insert(at_front ? queue_.begin() : queue_.end(), std::move(job));
  if (working_ >= limit_) return;
  threads_.emplace_back([this] { work(); });
  ++working_;
}

void ThreadPool::work() {
  std::unique_lock lock(mutex_);
  while (!queue_.empty()) {
    const std::function<void()> job = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();
    run_guarded(job);
    lock.lock();
  }
  --working_;
}

void ThreadPool::run_guarded(const std::function<void()>& job) {
  try {
    if (!stopping_) job();
  } catch (...) {
    const std::lock_guard lock(mutex_);
    if (!first_error_) first_error_ = std::current_exception();
    stopping_ = true;
  }
}

void ThreadPool::join_all() {
  // A running job may start more threads.
  for (;;) {
    std::unique_lock lock(mutex_);
    std::vector<std::thread> threads = std::exchange(threads_, {});
    lock.unlock();
    if (threads.empty()) return;
    for (std::thread& thread : threads) thread.join();
  }
}

void ThreadPool::throw_if_failed() {
  const std::lock_guard lock(mutex_);
  if (first_error_) std::rethrow_exception(first_error_);
  // The pool is being destroyed, and the caller must not take its skipped work for done.
  if (stopping_) throw Interrupted();
}

void ThreadPool::start(std::function<void()> job) {
  enqueue(std::move(job), false);
}

void ThreadPool::wait() {
  join_all();
  throw_if_failed();
}

void ThreadPool::for_each(std::size_t count, const std::function<void(std::size_t)>& job) {
  struct Progress {
    std::atomic<std::size_t> next = 0;
    std::size_t ended = 0;
    std::mutex mutex;
    std::condition_variable changed;
  };
  // A helper may get a thread only after this call has returned. It then finds no item left, and so never
  // uses `job`.
  const auto progress = std::make_shared<Progress>();
  const auto take_items = [this, progress, count, &job] {
    for (std::size_t i = progress->next++; i < count; i = progress->next++) {
      run_guarded([&] { job(i); });
      const std::lock_guard lock(progress->mutex);
      if (++progress->ended == count) progress->changed.notify_all();
    }
  };
  for (std::size_t helpers = 0; helpers < limit_ && helpers + 1 < count; ++helpers) enqueue(take_items, true);
  take_items();
  {
    std::unique_lock lock(progress->mutex);
    progress->changed.wait(lock, [&] { return progress->ended == count; });
  }
  throw_if_failed();
}

}  // namespace envforge
