// Starting a program.
#pragma once

#include <array>

#include "os/process.h"
#include "os/windows/win32.h"

namespace envforge::win32 {

/// After this argument, the next is a line that cmd.exe gets as it is.
constexpr const char* options_of_cmd = "/d /v:off /s /c";

struct Spawn {
  fs::path program;
  Strings argv;
  Environ env;
  fs::path folder{};
  std::array<HANDLE, 3> streams{::GetStdHandle(STD_INPUT_HANDLE), ::GetStdHandle(STD_OUTPUT_HANDLE),
                                ::GetStdHandle(STD_ERROR_HANDLE)};
  /// A user's command gets Ctrl-C and every inheritable handle, and may leave programs running. A helper of
  /// ours gets and may do none of that.
  bool is_users = true;
};

struct Started {
  File process;
  File job;  ///< the process is killed when this is closed, also by our own death
  unsigned pid = 0;
  std::error_code error{};
};

Started spawn(const Spawn& request);
/// The exit status, if the process ends within this time.
std::optional<DWORD> wait_for_exit(const File& process, DWORD milliseconds);
/// Ctrl-C reaches every program on the console, and from now on it is left to the child.
void leave_interrupts_to_child();

}  // namespace envforge::win32
