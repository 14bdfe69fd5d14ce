#pragma once

#include <chrono>
#include <cstdint>
#include <exception>
#include <string>

namespace envforge {

/// What a task does with its bytes.
enum class Work { fetching, reading, unannounced };

/// Receives progress and warnings, so that only the command line prints. Calls may come from any thread.
class Reporter {
 public:
  virtual ~Reporter() = default;
  virtual void note(const std::string& text) = 0;
  virtual void warn(const std::string& text) = 0;
  /// What is shown only on request, such as a client's command and its output.
  virtual void detail(const std::string& /*text*/) {}
  [[nodiscard]] virtual bool shows_details() const { return false; }

 private:
  friend class Task;

  virtual int begin(const std::string& label, std::uint64_t total_bytes, Work work) = 0;
  virtual void advance(int task, std::uint64_t bytes) = 0;
  virtual void end(int task, bool done) = 0;
};

/// A piece of long work. It counts as failed if an exception ends it.
class Task {
 public:
  /// A total of zero means that the size is unknown.
  Task(Reporter& reporter, const std::string& label, std::uint64_t total_bytes = 0,
       Work work = Work::fetching)
      : reporter_(reporter), id_(reporter.begin(label, total_bytes, work)) {}
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;
  ~Task() { reporter_.end(id_, std::uncaught_exceptions() == exceptions_); }
  void reached(std::uint64_t bytes) { reporter_.advance(id_, bytes); }

 private:
  Reporter& reporter_;
  int id_;
  int exceptions_ = std::uncaught_exceptions();
};

/// A piece of work that is mostly too short to announce. A terminal shows it if it takes long, and its time
/// is a detail.
class Stage : Task {
 public:
  Stage(Reporter& reporter, const std::string& label) : Task(reporter, label, 0, Work::unannounced) {}
};

}  // namespace envforge
