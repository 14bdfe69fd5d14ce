// Preloaded into envforge, this numbers every call that changes the disk.
//   DISK_TRACE=FILE             lists them
//   DISK_FAULT=N:kill|ERRNO     kills the process before call N, or fails that call once
#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <string>

namespace {

struct Plan {
  Plan() {
    if (const char* fault = std::getenv("DISK_FAULT")) {
      char* rest = nullptr;
      at = std::strtol(fault, &rest, 10);
      error = static_cast<int>(std::strtol(rest + 1, nullptr, 10));
    }
    if (const char* file = std::getenv("DISK_TRACE"))
      trace = ::syscall(SYS_openat, AT_FDCWD, file, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    ::unsetenv("LD_PRELOAD");
  }
  long at = 0;
  int error = 0;
  long trace = -1;
  pid_t process = ::getpid();
  std::atomic<long> calls = 0;
};

Plan plan;

/// True when the call must fail.
bool step(const std::string& call, const std::string& path) {
  if (::getpid() != plan.process) return false;
  const std::string line = call + " " + path + "\n";
  if (plan.trace >= 0) ::syscall(SYS_write, plan.trace, line.data(), line.size());
  if (++plan.calls != plan.at) return false;
  if (plan.error == 0) ::kill(plan.process, SIGKILL);
  errno = plan.error;
  return true;
}

std::string path_of(int descriptor) {
  std::array<char, 4096> path{};
  return ::readlink(("/proc/self/fd/" + std::to_string(descriptor)).c_str(), path.data(), path.size() - 1) > 0
             ? path.data()
             : "";
}

}  // namespace

#define REAL(name) reinterpret_cast<decltype(&(name))>(::dlsym(RTLD_NEXT, #name))

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

int mkdir(const char* path, mode_t mode) {
  return step("mkdir", path) ? -1 : REAL(mkdir)(path, mode);
}
char* mkdtemp(char* path) {
  return step("mkdir", path) ? nullptr : REAL(mkdtemp)(path);
}
int rmdir(const char* path) {
  return step("remove", path) ? -1 : REAL(rmdir)(path);
}
int remove(const char* path) {
  return step("remove", path) ? -1 : REAL(remove)(path);
}
int unlink(const char* path) {
  return step("remove", path) ? -1 : REAL(unlink)(path);
}
int unlinkat(int folder, const char* path, int flags) {
  return step("remove", path) ? -1 : REAL(unlinkat)(folder, path, flags);
}
int link(const char* from, const char* to) {
  return step("link", to) ? -1 : REAL(link)(from, to);
}
int linkat(int from_folder, const char* from, int to_folder, const char* to, int flags) {
  return step("link", to) ? -1 : REAL(linkat)(from_folder, from, to_folder, to, flags);
}
int mkdirat(int folder, const char* path, mode_t mode) {
  return step("mkdir", path) ? -1 : REAL(mkdirat)(folder, path, mode);
}
int symlink(const char* target, const char* path) {
  return step("symlink", path) ? -1 : REAL(symlink)(target, path);
}
int chmod(const char* path, mode_t mode) {
  return step("chmod", path) ? -1 : REAL(chmod)(path, mode);
}
int rename(const char* from, const char* to) {
  return step("rename", std::string(from) + " " + to) ? -1 : REAL(rename)(from, to);
}
int fsync(int descriptor) {
  return step("sync", path_of(descriptor)) ? -1 : REAL(fsync)(descriptor);
}
int syncfs(int descriptor) {
  return step("syncfs", path_of(descriptor)) ? -1 : REAL(syncfs)(descriptor);
}

int renameat2(int from_folder, const char* from, int to_folder, const char* to, unsigned flags) {
  return step("rename", std::string(from) + " " + to)
             ? -1
             : REAL(renameat2)(from_folder, from, to_folder, to, flags);
}

ssize_t write(int descriptor, const void* data, size_t count) {
  const std::string path = descriptor > 2 ? path_of(descriptor) : "";
  return path.starts_with('/') && !path.starts_with("/memfd:") && step("write", path)
             ? -1
             : REAL(write)(descriptor, data, count);
}

ssize_t copy_file_range(int from, off64_t* from_at, int to, off64_t* to_at, size_t count, unsigned flags) {
  return step("write", path_of(to)) ? -1 : REAL(copy_file_range)(from, from_at, to, to_at, count, flags);
}
int open(const char* path, int flags, ...) {
  if ((flags & O_CREAT) == 0) return REAL(open)(path, flags);
  va_list rest;
  va_start(rest, flags);
  const auto mode = va_arg(rest, mode_t);
  va_end(rest);
  return step("create", path) ? -1 : REAL(open)(path, flags, mode);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
