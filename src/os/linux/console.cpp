#include "os/console.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <array>

#include "os/files.h"
#include "os/interrupt.h"

namespace envforge {

void write_text(std::FILE* stream, std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stream);
}

void prepare_console() {}

bool input_is_terminal() {
  return ::isatty(STDIN_FILENO) != 0;
}

bool output_is_terminal() {
  return ::isatty(STDOUT_FILENO) != 0;
}

bool error_output_is_terminal() {
  return ::isatty(STDERR_FILENO) != 0;
}

std::size_t terminal_columns() {
  winsize size{};
  return ::ioctl(error_output_is_terminal() ? STDERR_FILENO : STDOUT_FILENO, TIOCGWINSZ, &size) == 0 &&
                 size.ws_col > 1
             ? size.ws_col
             : 80;
}

std::string read_typed_line() {
  for (pollfd input{STDIN_FILENO, POLLIN, 0}; ::poll(&input, 1, 50) <= 0;) throw_if_interrupted();
  std::array<char, 256> line{};
  const std::size_t count = File::standard_input().read(line);
  return {line.data(), count};
}

}  // namespace envforge
