#include "os/system.h"

#include <gnu/libc-version.h>
#include <pwd.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

#include "os/files.h"

namespace envforge {

namespace {

/// The folders of this process's control group, and of the groups above it.
std::vector<fs::path> control_groups() {
  std::vector<fs::path> groups;
  for (const std::string& line : words(try_read_file("/proc/self/cgroup").value_or(""), "\n")) {
    for (fs::path group = line.starts_with("0::/") ? "/sys/fs/cgroup" + line.substr(3) : "";
         group.has_relative_path(); group = group.parent_path())
      groups.push_back(group);
  }
  return groups;
}

}  // namespace

std::string host_name() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string login_name() {
  const passwd* entry = ::getpwuid(::getuid());
  return entry != nullptr ? entry->pw_name : "";
}

unsigned process_id() {
  return static_cast<unsigned>(::getpid());
}

Version glibc_version() {
  return Version::leading(gnu_get_libc_version()).first(2);
}

unsigned usable_cores() {
  cpu_set_t set;
  std::uint64_t cores =
      ::sched_getaffinity(0, sizeof set, &set) == 0 ? static_cast<unsigned>(CPU_COUNT(&set)) : 1;
  // Containers and systemd limit the time, not the cores.
  for (const fs::path& group : control_groups()) {
    const Strings limit = words(try_read_file(group / "cpu.max").value_or(""));
    const auto quota = limit.size() == 2 ? parse_number(limit[0]) : std::nullopt;
    if (quota) cores = std::min(cores, (*quota - 1) / parse_number(limit[1]).value_or(1) + 1);
  }
  return static_cast<unsigned>(cores);
}

std::uint64_t available_memory() {
  std::uint64_t bytes = 0;
  for (const std::string& line : words(try_read_file("/proc/meminfo").value_or(""), "\n")) {
    if (line.starts_with("MemAvailable:")) bytes = parse_number(words(line).at(1)).value_or(0) * 1024;
  }
  for (const fs::path& group : control_groups())
    bytes =
        std::min(bytes, parse_number(trim(try_read_file(group / "memory.max").value_or(""))).value_or(bytes));
  return bytes;
}

void make_new_files_readable() {
  ::umask(::umask(022) & 022U);
}

std::size_t allow_many_open_files() {
  rlimit limit{1024, 1024};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  const rlim_t before = limit.rlim_cur;
  limit.rlim_cur = std::max<rlim_t>(before, std::min<rlim_t>(limit.rlim_max, 16384));
  return ::setrlimit(RLIMIT_NOFILE, &limit) == 0 ? limit.rlim_cur : before;
}

}  // namespace envforge
