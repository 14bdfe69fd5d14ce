// Facts about this machine and this process.
#pragma once

#include <string>

#include "util/version.h"

namespace envforge {

std::string host_name();
/// The user's name, or an empty string if the system has no entry for the user.
std::string login_name();
unsigned process_id();
/// It is empty on Windows.
Version glibc_version();
/// How many cores this process may use, within the limits of its container or job.
unsigned usable_cores();
/// How many bytes of memory this process could still take, within the same limits.
std::uint64_t available_memory();

/// From now on, everyone may read the files that this process and its children make, whatever the umask was.
void make_new_files_readable();

/// Raises this process's limit on open files as far as it may, and returns the limit.
std::size_t allow_many_open_files();

}  // namespace envforge
