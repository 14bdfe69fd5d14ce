#include "os/console.h"

#include <fcntl.h>
#include <io.h>

#include <array>

#include "os/interrupt.h"
#include "os/windows/win32.h"

namespace envforge {

void write_text(std::FILE* stream, std::string_view text) {
  HANDLE output = ::GetStdHandle(stream == stderr ? STD_ERROR_HANDLE : STD_OUTPUT_HANDLE);
  if (DWORD unused = 0; ::GetConsoleMode(output, &unused) != 0) {
    const std::wstring wide = win32::wide(text);
    ::WriteConsoleW(output, wide.data(), static_cast<DWORD>(wide.size()), &unused, nullptr);
  } else {
    std::fwrite(text.data(), 1, text.size(), stream);
  }
}

void prepare_console() {
  for (const int stream : {1, 2}) ::_setmode(stream, _O_BINARY);
  ::SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
}

bool input_is_terminal() {
  DWORD mode = 0;
  return ::GetConsoleMode(::GetStdHandle(STD_INPUT_HANDLE), &mode) != 0;
}

// The progress line needs escape sequences, which a console takes only when it has been asked to.
bool output_is_terminal() {
  HANDLE output = ::GetStdHandle(STD_OUTPUT_HANDLE);
  DWORD mode = 0;
  return ::GetConsoleMode(output, &mode) != 0 &&
         ::SetConsoleMode(output, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

bool error_output_is_terminal() {
  HANDLE output = ::GetStdHandle(STD_ERROR_HANDLE);
  DWORD mode = 0;
  return ::GetConsoleMode(output, &mode) != 0 &&
         ::SetConsoleMode(output, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

std::size_t terminal_columns() {
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  const bool is_known =
      ::GetConsoleScreenBufferInfo(
          ::GetStdHandle(error_output_is_terminal() ? STD_ERROR_HANDLE : STD_OUTPUT_HANDLE), &screen) != 0 &&
      screen.srWindow.Right > screen.srWindow.Left;
  return is_known ? static_cast<std::size_t>(screen.srWindow.Right - screen.srWindow.Left + 1) : 80;
}

std::string read_typed_line() {
  std::array<char, 256> line{};
  const std::size_t count = File::standard_input().read(line);
  // Ctrl-C ends the read with nothing, a moment before its handler runs.
  if (count == 0) interruptible_sleep(std::chrono::milliseconds(100));
  return {line.data(), count};
}

}  // namespace envforge
