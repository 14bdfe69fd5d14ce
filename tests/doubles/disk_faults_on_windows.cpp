// Loaded into envforge.exe by tools/with_dll.cpp, this numbers every call that changes the disk.
//   DISK_TRACE=FILE        lists them
//   DISK_FAULT=N:kill      ends the process before call N
//   DISK_FAULT=N:ERROR     fails that call once, with this error number of Windows
//   DISK_SCANNER=1         refuses every other rename and delete at first, as a virus scanner makes Windows
//   do
#include <windows.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <string>

namespace {

struct Plan {
  Plan() {
    if (const char* fault = std::getenv("DISK_FAULT")) {
      char* rest = nullptr;
      at = std::strtol(fault, &rest, 10);
      error = std::strtoul(rest + 1, nullptr, 10);
    }
    if (const wchar_t* file = ::_wgetenv(L"DISK_TRACE")) trace = ::_wfopen(file, L"ab");
  }
  long at = 0;
  DWORD error = 0;
  std::FILE* trace = nullptr;
  bool has_scanner = std::getenv("DISK_SCANNER") != nullptr;
  std::atomic<long> calls = 0;
};

Plan plan;

/// True when the call must fail.
bool step(const std::string& call, const wchar_t* path) {
  if (plan.trace != nullptr) {
    std::string line = call + " ";
    for (const wchar_t* c = path; *c != 0; ++c) line += *c < 128 ? static_cast<char>(*c) : '?';
    std::fputs((line + "\n").c_str(), plan.trace);
    std::fflush(plan.trace);
  }
  thread_local bool was_refused = false;
  if (plan.has_scanner && (call == "rename" || call == "delete") && (was_refused = !was_refused)) {
    ::SetLastError(ERROR_SHARING_VIOLATION);
    return true;
  }
  if (++plan.calls != plan.at) return false;
  if (plan.error == 0) ::TerminateProcess(::GetCurrentProcess(), 137);
  ::SetLastError(plan.error);
  return true;
}

HANDLE WINAPI create_file(LPCWSTR path, DWORD access, DWORD sharing, LPSECURITY_ATTRIBUTES security,
                          DWORD creation, DWORD flags, HANDLE model) {
  if (creation != OPEN_EXISTING && step("create", path)) return INVALID_HANDLE_VALUE;
  return ::CreateFileW(path, access, sharing, security, creation, flags, model);
}
BOOL WINAPI write_file(HANDLE file, LPCVOID data, DWORD size, LPDWORD written, LPOVERLAPPED position) {
  return ::GetFileType(file) == FILE_TYPE_DISK && step("write", L"")
             ? FALSE
             : ::WriteFile(file, data, size, written, position);
}
BOOL WINAPI make_folder(LPCWSTR path, LPSECURITY_ATTRIBUTES security) {
  return step("mkdir", path) ? FALSE : ::CreateDirectoryW(path, security);
}
BOOL WINAPI make_link(LPCWSTR path, LPCWSTR original, LPSECURITY_ATTRIBUTES security) {
  return step("link", path) ? FALSE : ::CreateHardLinkW(path, original, security);
}
BOOL WINAPI move_file(LPCWSTR from, LPCWSTR to, DWORD flags) {
  return step("rename", to) ? FALSE : ::MoveFileExW(from, to, flags);
}
BOOL WINAPI delete_file(HANDLE file, FILE_INFO_BY_HANDLE_CLASS kind, LPVOID data, DWORD size) {
  return step("delete", L"") ? FALSE : ::SetFileInformationByHandle(file, kind, data, size);
}
BOOL WINAPI sync_file(HANDLE file) {
  return step("sync", L"") ? FALSE : ::FlushFileBuffers(file);
}

/// Changes where the program's table of imports leads for one function.
template <class Function>
void replace(const std::string& name, Function* replacement) {
  auto* base = reinterpret_cast<char*>(::GetModuleHandleW(nullptr));
  const auto* headers =
      reinterpret_cast<IMAGE_NT_HEADERS*>(base + reinterpret_cast<IMAGE_DOS_HEADER*>(base)->e_lfanew);
  auto* library = reinterpret_cast<IMAGE_IMPORT_DESCRIPTOR*>(
      base + headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress);
  for (; library->Name != 0; ++library) {
    auto* address = reinterpret_cast<Function**>(base + library->FirstThunk);
    for (const auto* entry = reinterpret_cast<ULONGLONG*>(base + library->OriginalFirstThunk); *entry != 0;
         ++entry, ++address) {
      if (IMAGE_SNAP_BY_ORDINAL(*entry) || name != base + *entry + 2) continue;
      DWORD before = 0;
      ::VirtualProtect(address, sizeof address, PAGE_READWRITE, &before);
      *address = replacement;
    }
  }
}

[[gnu::constructor]] void replace_all() {
  replace("CreateFileW", create_file);
  replace("WriteFile", write_file);
  replace("CreateDirectoryW", make_folder);
  replace("CreateHardLinkW", make_link);
  replace("MoveFileExW", move_file);
  replace("SetFileInformationByHandle", delete_file);
  replace("FlushFileBuffers", sync_file);
}

}  // namespace
