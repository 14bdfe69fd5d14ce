#include "os/shared_library.h"

#include <windows.h>
// It needs windows.h first.
#include <psapi.h>

#include <algorithm>
#include <sstream>
#include <system_error>

// The CNN's program has this file too, and none of the others. Its text is UTF-8 for the A functions, since
// program.manifest says so.
namespace envforge {
namespace {

/// Windows's own search would also look in the current folder, which may be somebody else's project.
std::string find_library(const std::string& name) {
  std::string system(MAX_PATH, '\0');
  system.resize(::GetSystemDirectoryA(system.data(), MAX_PATH));
  const char* path = std::getenv("PATH");
  std::istringstream folders(system + ";" + (path == nullptr ? "" : path));
  for (std::string folder; std::getline(folders, folder, ';');) {
    std::erase(folder, '"');
    std::string file = folder + "\\" + name;
    if (folder.size() > 2 && ::GetFileAttributesA(file.c_str()) != INVALID_FILE_ATTRIBUTES) return file;
  }
  return {};
}

}  // namespace

SharedLibrary::SharedLibrary(const std::string& name) {
  std::string file = name.find_first_of("/\\") == std::string::npos ? find_library(name) : name;
  std::ranges::replace(file, '/', '\\');
  if (file.empty() || ::GetFileAttributesA(file.c_str()) == INVALID_FILE_ATTRIBUTES) {
    error_ = name + ": No such file or directory";
    return;
  }
  // The DLLs that it needs are looked for beside it first.
  handle_ = ::LoadLibraryExA(file.c_str(), nullptr, LOAD_WITH_ALTERED_SEARCH_PATH);
  if (handle_ != nullptr) return;
  const DWORD code = ::GetLastError();
  error_ = name + ": " +
           (code == ERROR_MOD_NOT_FOUND ? "a DLL that it needs is missing"
                                        : std::system_category().message(static_cast<int>(code)));
}

void* SharedLibrary::address_of(const char* name) const {
  return reinterpret_cast<void*>(::GetProcAddress(static_cast<HMODULE>(handle_), name));
}

std::vector<std::string> loaded_libraries() {
  std::vector<HMODULE> modules(2048);
  DWORD bytes = 0;
  ::EnumProcessModules(::GetCurrentProcess(), modules.data(),
                       static_cast<DWORD>(modules.size() * sizeof(HMODULE)), &bytes);
  modules.resize(std::min(modules.size(), bytes / sizeof(HMODULE)));
  std::vector<std::string> files;
  for (HMODULE module : modules) {
    std::string file(32768, '\0');
    file.resize(::GetModuleFileNameA(module, file.data(), static_cast<DWORD>(file.size())));
    std::ranges::replace(file, '\\', '/');
    files.push_back(file);
  }
  return files;
}

}  // namespace envforge
