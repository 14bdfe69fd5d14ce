#pragma once

#include "os/files.h"
#include "util/text.h"

namespace envforge {

/// A process and its descendants, as they are now.
struct ProcessTree {
  std::vector<unsigned> pids;  ///< empty once it has ended
  double cpu_seconds = 0;      ///< with those of the children that have been waited for
  std::uint64_t bytes_moved = 0;
  bool waits_for_disk = false;
  bool has_context = false;   ///< one of them has the GPU's device mapped; Windows does not tell
  bool has_compiler = false;  ///< one of them has loaded the driver's PTX compiler
};

ProcessTree read_process_tree(const fs::path& proc, unsigned root);
/// The name of its program, or an empty text if that cannot be read.
std::string process_name(const fs::path& proc, unsigned pid);
/// Only for Linux.
std::vector<unsigned> children_of(unsigned parent);

/// This process's parent, that one's parent, and so on. On Windows there are none.
std::vector<unsigned> own_ancestors();

/// The variables that a process was started with. There are none if they cannot be read.
StringMap variables_of_process(unsigned pid);

}  // namespace envforge
