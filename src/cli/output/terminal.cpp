#include "cli/output/terminal.h"

#include <fmt/format.h>

#include <array>

#include "cli/output/layout.h"
#include "cli/output/render.h"
#include "os/console.h"
#include "os/interrupt.h"

namespace envforge::cli {
namespace {

void put(std::FILE* stream, const std::string& text) {
  write_text(stream, text);
  std::fflush(stream);
}

std::string clock_time(double seconds) {
  const auto whole = static_cast<long>(seconds);
  return fmt::format("{}:{:02}", whole / 60, whole % 60);
}

}  // namespace

std::string Terminal::Bar::figures(bool with_speed) const {
  const double rate = static_cast<double>(done) / std::max(seconds(), 0.001);
  const std::string speed = format_bytes(static_cast<std::uint64_t>(rate)) + "/s";
  if (done >= total) return fmt::format("{}, {}", format_bytes(done), speed);
  return fmt::format("{} of {}, {}{} left", format_bytes(done), format_bytes(total),
                     with_speed ? speed + ", " : "",
                     done == 0 ? "?" : clock_time(static_cast<double>(total - done) / rate));
}

/// The figures matter most, so the bar and then the label give way to them.
std::string Terminal::Bar::drawn(std::size_t columns) const {
  const std::string name = printable(label);
  if (total == 0)
    return seconds() < 1 ? name
                         : fmt::format("{} {}", name.substr(0, std::max<std::size_t>(columns, 8) - 8),
                                       clock_time(seconds()));
  const bool is_wide = columns >= 76;
  // The figures' own length changes from moment to moment, and the bar should not.
  const std::size_t room =
      std::max<std::size_t>(columns - std::min<std::size_t>(columns, is_wide ? 42 : 34), 4);
  const std::uint64_t width = std::min<std::size_t>(20, room - std::min(room, name.size() + 3));
  const std::uint64_t filled = std::min(done, total) * width / total;
  return fmt::format(
      "{} {}{}", name.substr(0, room),
      width < 5 ? "" : fmt::format("[{}{}] ", std::string(filled, '='), std::string(width - filled, ' ')),
      done < total ? figures(is_wide) : "finishing " + clock_time(seconds()));
}

Terminal::Terminal(const Environ& env)
    : live_(error_output_is_terminal() && value_of(env, "TERM") != "dumb"),
      colour_(live_ && value_of(env, "NO_COLOR").empty()),
      wraps_output_(output_is_terminal()),
      wraps_errors_(error_output_is_terminal()) {}

Terminal::~Terminal() {
  if (ticker_.joinable()) ticker_.join();
}

std::string Terminal::wrapped(const std::string& text) const {
  return wrap_lines(text, wraps_errors_ ? terminal_columns() : 0);
}

void Terminal::tick() {
  std::unique_lock lock(mutex_);
  while (!bars_ended_.wait_for(lock, std::chrono::milliseconds(500), [&] { return bars_.empty(); })) {
    const Clock::duration silence = is_asking_ ? Clock::duration() : Clock::now() - drawn_at_;
    if (live_ && silence > std::chrono::milliseconds(400)) draw("");
    const Bar& newest = bars_.rbegin()->second;
    if (!live_ && silence > std::chrono::seconds(30))
      draw(fmt::format("{} ({} so far)\n", printable(newest.label), clock_time(newest.seconds())));
  }
  is_ticking_ = false;
}

void Terminal::draw(const std::string& lines) {
  std::string text = rows_drawn_ > 0 ? fmt::format("\x1b[{}A\x1b[J", rows_drawn_) : "";
  text += lines;
  std::vector<const Bar*> shown;
  for (const auto& entry : bars_) {
    if (live_ && entry.second.work != Work::unannounced) shown.push_back(&entry.second);
  }
  // A stage is shown only where the screen would otherwise stand still.
  for (auto bar = bars_.rbegin(); live_ && shown.empty() && bar != bars_.rend(); ++bar) {
    if (bar->second.seconds() > 1) shown.push_back(&bar->second);
  }
  rows_drawn_ = shown.size();
  // Cut to the width: a wrapped line could not be erased again.
  for (const Bar* bar : shown)
    text += bar->drawn(terminal_columns()).substr(0, terminal_columns() - 1) + "\n";
  if (live_ || !lines.empty()) drawn_at_ = Clock::now();
  put(stderr, text);
}

std::string Terminal::tagged(std::string_view tag, int colour, const std::string& text) const {
  const std::size_t indent = tag.find_first_not_of(' ');
  const std::string lines =
      wrapped(fmt::format("{}: {}", tag, replace_all(printable(text), "\n", "\n  "))) + "\n";
  return colour_ ? fmt::format("{}\x1b[1;{}m{}:\x1b[0m{}", tag.substr(0, indent), colour, tag.substr(indent),
                               lines.substr(tag.size() + 1))
                 : lines;
}

void Terminal::print(const std::string& text) {
  print_unwrapped(wraps_output_ ? wrap_lines(printable(text), terminal_columns()) : text);
}

void Terminal::print_unwrapped(const std::string& text) {
  const std::lock_guard lock(mutex_);
  put(stdout, printable(text));
}

void Terminal::print_exactly(const std::string& text) {
  const std::lock_guard lock(mutex_);
  put(stdout, output_is_terminal() ? printable(text) : text);
}

void Terminal::note(const std::string& text) {
  const std::lock_guard lock(mutex_);
  draw(wrapped(printable(text)) + "\n");
}

void Terminal::warn(const std::string& text) {
  const std::lock_guard lock(mutex_);
  draw(tagged("warning", 33, text));
}

void Terminal::detail(const std::string& text) {
  if (verbose_) note("  " + replace_all(text, "\n", "\n  "));
}

void Terminal::error(const std::string& text, const std::string& fix) {
  const std::lock_guard lock(mutex_);
  draw(tagged("error", 31, text) + (fix.empty() ? "" : tagged("  fix", 36, fix)));
}

void Terminal::show(const Findings& findings) {
  if (!findings.empty()) note(std::string(trim(format_findings(findings))));
}

bool Terminal::confirm(const std::string& question) {
  if (!input_is_terminal() || !error_output_is_terminal()) return false;

  {
    const std::lock_guard lock(mutex_);
    // What is shown is what is agreed to, so nothing may reorder or hide a part of it.
    std::string shown;
    for (const char c : printable(question))
      shown += static_cast<unsigned char>(c) >= 0x80 ? fmt::format("\\x{:02x}", static_cast<unsigned char>(c))
                                                     : std::string(1, c);
    put(stderr, wrapped(shown + " [y/N]") + " ");
    rows_drawn_ = 0;
    is_asking_ = true;
  }
  const std::string answer = read_typed_line();
  const std::lock_guard lock(mutex_);
  is_asking_ = false;
  return has({"y", "yes"}, lower(trim(answer)));
}

void Terminal::show_live(const std::string& lines) {
  const std::lock_guard lock(mutex_);
  // A wrapped line could not be erased again.
  if (!live_ || terminal_columns() < 80) return;
  draw(printable(lines));
  rows_drawn_ += static_cast<std::size_t>(std::ranges::count(lines, '\n'));
}

int Terminal::begin(const std::string& label, std::uint64_t total_bytes, Work work) {
  const std::lock_guard lock(mutex_);
  bars_.emplace(++last_task_, Bar{label, total_bytes, work});
  if (work != Work::unannounced) draw(live_ || total_bytes > 0 ? "" : printable(label) + "\n");
  if (!std::exchange(is_ticking_, true)) {
    if (ticker_.joinable()) ticker_.join();
    ticker_ = start_without_signals([this] { tick(); });
  }
  return last_task_;
}

void Terminal::advance(int task, std::uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  Bar& bar = bars_.at(task);
  bar.done = bytes;
  const auto now = Clock::now();
  if (live_ && now - drawn_at_ > std::chrono::milliseconds(100)) draw("");
  if (!live_ && bar.done < bar.total && now - bar.told > std::chrono::seconds(10)) {
    bar.told = now;
    draw(fmt::format("{} {}: {}\n", bar.work == Work::fetching ? "Fetching" : "Reading", printable(bar.label),
                     bar.figures()));
  }
}

void Terminal::end(int task, bool done) {
  const std::lock_guard lock(mutex_);
  const Bar bar = bars_.extract(task).mapped();
  std::string line;
  if (done && bar.total > 0 && bar.work == Work::fetching)
    line = fmt::format("Fetched {}: {}\n", bar.label, bar.figures());
  if (done && bar.total == 0 && live_ && bar.work != Work::unannounced) line = bar.label + "\n";
  if (verbose_) line += fmt::format("  {}: {:.3f} s\n", bar.label, bar.seconds());
  if (bars_.empty()) bars_ended_.notify_all();
  draw(wrapped(printable(line)));
}

}  // namespace envforge::cli
