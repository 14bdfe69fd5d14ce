#include "cli/output/terminal.h"

#include <fmt/format.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <array>

#include "os/interrupt.h"

namespace envforge::cli {
namespace {

std::size_t columns() {
  winsize size{};
  return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 1 ? size.ws_col : 80;
}

void put(std::FILE* stream, const std::string& text) {
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

std::string clock_time(double seconds) {
  const auto whole = static_cast<long>(seconds);
  return fmt::format("{}:{:02}", whole / 60, whole % 60);
}

}  // namespace

std::string Terminal::Bar::figures() const {
  const double rate = static_cast<double>(done) / std::max(seconds(), 0.001);
  const std::string speed = format_bytes(static_cast<std::uint64_t>(rate)) + "/s";
  if (done >= total) return fmt::format("{}, {}", format_bytes(done), speed);
  return fmt::format("{} of {}, {}, {} left", format_bytes(done), format_bytes(total), speed,
                     done == 0 ? "?" : clock_time(static_cast<double>(total - done) / rate));
}

std::string Terminal::Bar::drawn() const {
  constexpr std::uint64_t width = 12;
  if (total == 0) return seconds() < 1 ? label : fmt::format("{} {}", label, clock_time(seconds()));
  const std::uint64_t filled = std::min(done, total) * width / total;
  return fmt::format("{:<24.24} [{}{}] {}", label, std::string(filled, '='), std::string(width - filled, ' '),
                     done < total ? figures() : "unpacking " + clock_time(seconds()));
}

Terminal::Terminal(const Environ& env)
    : live_(::isatty(STDERR_FILENO) != 0 && value_of(env, "TERM") != "dumb"),
      colour_(live_ && value_of(env, "NO_COLOR").empty()) {}

void Terminal::draw(const std::string& lines) {
  std::string text = rows_drawn_ > 0 ? fmt::format("\x1b[{}A\x1b[J", rows_drawn_) : "";
  text += lines;
  rows_drawn_ = live_ ? bars_.size() : 0;
  for (const auto& entry : bars_) {
    // Cut to the width: a wrapped line could not be erased again.
    if (live_) text += printable(entry.second.drawn()).substr(0, columns() - 1) + "\n";
  }
  drawn_at_ = Clock::now();
  put(stderr, text);
}

std::string Terminal::tagged(std::string_view tag, int colour, const std::string& text) const {
  const std::string body = replace_all(printable(text), "\n", "\n  ");
  return colour_ ? fmt::format("\x1b[1;{}m{}:\x1b[0m {}\n", colour, tag, body)
                 : fmt::format("{}: {}\n", tag, body);
}

void Terminal::print(const std::string& text) {
  const std::lock_guard lock(mutex_);
  put(stdout, printable(text));
}

void Terminal::note(const std::string& text) {
  const std::lock_guard lock(mutex_);
  draw(printable(text) + "\n");
}

void Terminal::warn(const std::string& text) {
  const std::lock_guard lock(mutex_);
  draw(tagged("warning", 33, text));
}

void Terminal::error(const std::string& text, const std::string& fix) {
  const std::lock_guard lock(mutex_);
  draw(tagged("error", 31, text) + (fix.empty() ? "" : "  " + tagged("fix", 36, fix)));
}

bool Terminal::confirm(const std::string& question) {
  if (::isatty(STDIN_FILENO) == 0 || ::isatty(STDERR_FILENO) == 0) return false;
  {
    const std::lock_guard lock(mutex_);
    // What is shown is what is agreed to, so nothing may reorder or hide a part of it.
    std::string shown;
    for (const char c : printable(question))
      shown += static_cast<unsigned char>(c) >= 0x80 ? fmt::format("\\x{:02x}", static_cast<unsigned char>(c))
                                                     : std::string(1, c);
    put(stderr, shown + " [y/N] ");
    rows_drawn_ = 0;
  }
  for (pollfd input{STDIN_FILENO, POLLIN, 0}; ::poll(&input, 1, 50) <= 0;) throw_if_interrupted();
  std::array<char, 256> answer{};
  const std::size_t count = File::standard_input().read(answer);
  return has({"y", "yes"}, lower(trim({answer.data(), count})));
}

void Terminal::show_live(const std::string& lines) {
  const std::lock_guard lock(mutex_);
  // A wrapped line could not be erased again.
  if (!live_ || columns() < 80) return;
  draw(printable(lines));
  rows_drawn_ += static_cast<std::size_t>(std::ranges::count(lines, '\n'));
}

int Terminal::begin(const std::string& label, std::uint64_t total_bytes) {
  const std::lock_guard lock(mutex_);
  bars_.emplace(++last_task_, Bar{label, total_bytes});
  draw(live_ || total_bytes > 0 ? "" : printable(label) + "\n");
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
    draw(fmt::format("Fetching {}: {}\n", printable(bar.label), bar.figures()));
  }
}

void Terminal::end(int task, bool done) {
  const std::lock_guard lock(mutex_);
  const Bar bar = bars_.extract(task).mapped();
  std::string line;
  if (done && bar.total > 0) line = fmt::format("Fetched {}: {}\n", bar.label, bar.figures());
  if (done && bar.total == 0 && live_) line = bar.label + "\n";
  draw(printable(line));
}

}  // namespace envforge::cli
