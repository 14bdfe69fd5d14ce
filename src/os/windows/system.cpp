#include "os/system.h"

#include <array>
#include <thread>

#include "os/windows/win32.h"

namespace envforge {

std::string host_name() {
  std::array<wchar_t, 256> name{};
  DWORD size = name.size();
  ::GetComputerNameExW(ComputerNameDnsHostname, name.data(), &size);
  return win32::narrow(name.data());
}

std::string login_name() {
  std::array<wchar_t, 257> name{};
  DWORD size = name.size();
  ::GetUserNameW(name.data(), &size);
  return win32::narrow(name.data());
}

unsigned process_id() {
  return ::GetCurrentProcessId();
}

Version glibc_version() {
  return {};
}

unsigned usable_cores() {
  return std::max(std::thread::hardware_concurrency(), 1U);
}

std::uint64_t available_memory() {
  MEMORYSTATUSEX memory{};
  memory.dwLength = sizeof memory;
  ::GlobalMemoryStatusEx(&memory);
  return memory.ullAvailPhys;
}

// Windows has no umask, and no low limit on open files.
void make_new_files_readable() {}
std::size_t allow_many_open_files() {
  return 16384;
}

}  // namespace envforge
