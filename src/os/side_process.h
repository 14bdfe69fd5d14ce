#pragma once

#include <chrono>

#include "os/process.h"

namespace envforge {

/// A program that works beside a Job. It has a process group of its own, so the terminal's signals do not
/// reach it, and it ends when this object or this process does. It exists only on Linux.
class SideProcess {
 public:
  /// argv[0] is a path. All that the program prints goes into the file `log`.
  SideProcess(const Strings& argv, const Environ& env, const fs::path& log);
  SideProcess(const SideProcess&) = delete;
  SideProcess& operator=(const SideProcess&) = delete;
  ~SideProcess();

  bool has_ended();
  /// Does what Ctrl-C would, and waits for the program to end, but no longer than `patience`.
  void interrupt(std::chrono::milliseconds patience);

 private:
  int pid_ = -1;
};

}  // namespace envforge
