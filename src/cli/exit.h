#pragma once

#include "util/error.h"

namespace envforge::cli {

/// The exit statuses. Scripts depend on these numbers. The last two are what a shell gives.
enum class Exit {
  done = 0,
  failed = 1,
  bad_input = 2,
  no_stack = 3,
  check_failed = 4,
  not_runnable = 126,
  not_found = 127
};

inline Exit exit_for(const Error& error) {
  switch (error.kind()) {
    case ErrorKind::failed: return Exit::failed;
    case ErrorKind::bad_input: return Exit::bad_input;
    case ErrorKind::no_stack: return Exit::no_stack;
    case ErrorKind::program_not_found: return Exit::not_found;
    case ErrorKind::program_not_runnable: return Exit::not_runnable;
  }
  return Exit::failed;
}

inline Exit exit_for_check(bool passed) {
  return passed ? Exit::done : Exit::check_failed;
}

}  // namespace envforge::cli
