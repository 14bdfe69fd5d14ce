#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "os/process.h"
#include "workspace/frontend.h"

namespace envforge::cli {

/// Prints results to stdout, and everything else to stderr. Progress is drawn as bars on a terminal, and as
/// plain lines elsewhere.
class Terminal : public Frontend {
 public:
  explicit Terminal(const Environ& env);
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal() override;

  /// Control characters in `text` are escaped, and on a terminal its lines are wrapped.
  void print(const std::string& text);
  /// For a text that a program reads, which must keep its lines.
  void print_unwrapped(const std::string& text);
  /// From now on, nothing on stdout is wrapped.
  void keep_lines() { wraps_output_ = false; }
  /// Control characters are escaped only on a terminal. A file or a pipe gets every byte as it is.
  void print_exactly(const std::string& text);
  void note(const std::string& text) override;
  void warn(const std::string& text) override;
  void detail(const std::string& text) override;
  [[nodiscard]] bool shows_details() const override { return verbose_; }
  void show_details() { verbose_ = true; }
  void error(const std::string& text, const std::string& fix);
  /// Findings go to stderr, beside the progress.
  void show(const Findings& findings) override;
  bool confirm(const std::string& question) override;
  /// On a terminal, shows `lines` until the next call. An empty text erases them.
  void show_live(const std::string& lines);

 private:
  using Clock = std::chrono::steady_clock;
  struct Bar {
    std::string label;
    std::uint64_t total;
    Work work;
    std::uint64_t done = 0;
    Clock::time_point start = Clock::now();
    Clock::time_point told = Clock::now();

    [[nodiscard]] double seconds() const {
      return std::chrono::duration<double>(Clock::now() - start).count();
    }
    [[nodiscard]] std::string figures(bool with_speed = true) const;
    [[nodiscard]] std::string drawn(std::size_t columns) const;
  };

  int begin(const std::string& label, std::uint64_t total_bytes, Work work) override;

  void advance(int task, std::uint64_t bytes) override;
  void end(int task, bool done) override;
  /// Writes `lines` above the bars. The caller must hold the mutex.
  void draw(const std::string& lines);
  /// Shows life while there are bars, even when the work reports nothing: it redraws them, or writes a line
  /// now and then.
  void tick();
  [[nodiscard]] std::string wrapped(const std::string& text) const;
  [[nodiscard]] std::string tagged(std::string_view tag, int colour, const std::string& text) const;

  bool live_;
  bool colour_;
  bool verbose_ = false;
  bool wraps_output_;
  bool wraps_errors_;
  bool is_asking_ = false;
  std::mutex mutex_;
  std::map<int, Bar> bars_;
  int last_task_ = 0;
  std::size_t rows_drawn_ = 0;
  Clock::time_point drawn_at_ = Clock::now();
  std::condition_variable bars_ended_;
  std::thread ticker_;
  bool is_ticking_ = false;
};

}  // namespace envforge::cli
