#include "os/windows/win32.h"

#include <memory>

#include "os/system_error.h"

namespace envforge::win32 {

std::wstring wide(std::string_view text) {
  std::wstring result(text.size(), L'\0');
  const int size = static_cast<int>(text.size());
  result.resize(
      static_cast<std::size_t>(::MultiByteToWideChar(CP_UTF8, 0, text.data(), size, result.data(), size)));
  return result;
}

std::string narrow(std::wstring_view text) {
  std::string result(text.size() * 3, '\0');
  const int size = static_cast<int>(text.size());
  result.resize(static_cast<std::size_t>(
      ::WideCharToMultiByte(CP_UTF8, 0, text.data(), size, result.data(), size * 3, nullptr, nullptr)));
  return result;
}

std::wstring long_path(const fs::path& path) {
  const std::wstring given = wide(path.native());
  std::wstring full(::GetFullPathNameW(given.c_str(), 0, nullptr, nullptr), L'\0');
  full.resize(::GetFullPathNameW(given.c_str(), static_cast<DWORD>(full.size()), full.data(), nullptr));
  if (full.empty() || full.starts_with(LR"(\\.\)") || full.starts_with(LR"(\\?\)")) return full;
  return full.starts_with(LR"(\\)") ? LR"(\\?\UNC)" + full.substr(1) : LR"(\\?\)" + full;
}

fs::path from_long_path(std::wstring_view path) {
  if (path.starts_with(LR"(\\?\UNC\)")) return "/" + narrow(path.substr(7));
  return narrow(path.substr(path.starts_with(LR"(\\?\)") ? 4 : 0));
}

File open_shared(const fs::path& path, DWORD access, DWORD creation, DWORD flags) {
  const std::wstring name = long_path(path);
  File file(-1, path);
  HANDLE handle = INVALID_HANDLE_VALUE;
  with_patience([&] {
    handle = ::CreateFileW(name.c_str(), access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                           nullptr, creation, flags, nullptr);
    return handle != INVALID_HANDLE_VALUE || ::GetLastError() != ERROR_SHARING_VIOLATION;
  });
  const DWORD error = ::GetLastError();
  file = own(handle, path);
  ::SetLastError(error);
  return file;
}

bool with_patience(const std::function<bool()>& call) {
  for (DWORD pause = 1; !call(); pause *= 2) {
    const DWORD error = ::GetLastError();
    if (pause > 1024 ||
        (error != ERROR_SHARING_VIOLATION && error != ERROR_ACCESS_DENIED && error != ERROR_DIR_NOT_EMPTY))
      return false;
    ::Sleep(pause);
  }
  return true;
}

bool was_absent() {
  switch (::GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_NAME:
    case ERROR_BAD_PATHNAME:
    case ERROR_DIRECTORY:
    case ERROR_NOT_READY:
    case ERROR_DELETE_PENDING: return true;
    default: return false;
  }
}

Error last_failure(std::string_view action, const fs::path& subject) {
  const DWORD code = ::GetLastError();
  constexpr DWORD quota_exceeded = 1295;
  if (code == ERROR_DISK_FULL || code == ERROR_HANDLE_DISK_FULL || code == quota_exceeded)
    return system_failure(action, subject.native(), ENOSPC);
  Error error = system_failure(action, subject.native(), {static_cast<int>(code), std::system_category()});
  if (code != ERROR_SHARING_VIOLATION && code != ERROR_ACCESS_DENIED && code != ERROR_USER_MAPPED_FILE)
    return error;
  return failure(error.what(),
                 "close the programs that use it, or check its permissions, then run the command again");
}

std::vector<FolderEntry> entries_of(const fs::path& folder) {
  std::vector<FolderEntry> entries;
  if (folder.empty()) return entries;
  std::wstring pattern = long_path(folder);
  pattern += pattern.ends_with(L'\\') ? L"*" : L"\\*";
  WIN32_FIND_DATAW found{};
  HANDLE search = ::FindFirstFileExW(pattern.c_str(), FindExInfoBasic, &found, FindExSearchNameMatch, nullptr,
                                     FIND_FIRST_EX_LARGE_FETCH);
  if (search == INVALID_HANDLE_VALUE) {
    if (was_absent()) return entries;
    throw last_failure("list", folder);
  }
  const std::unique_ptr<void, decltype(&::FindClose)> closer(search, ::FindClose);
  do {
    const std::string name = narrow(found.cFileName);
    // OneDrive's folders are reparse points too, but they lead nowhere else.
    const bool is_link = (found.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0 &&
                         IsReparseTagNameSurrogate(found.dwReserved0);
    if (name != "." && name != "..")
      entries.push_back({name, (found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0 && !is_link});
  } while (::FindNextFileW(search, &found) != 0);
  if (::GetLastError() != ERROR_NO_MORE_FILES) throw last_failure("list", folder);
  return entries;
}

}  // namespace envforge::win32
