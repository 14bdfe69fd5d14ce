// What the files of this folder share.
#pragma once

#include <windows.h>

#include <functional>

#include "os/files.h"
#include "util/error.h"

namespace envforge::win32 {

std::wstring wide(std::string_view text);
std::string narrow(std::wstring_view text);
/// The full path with the \\?\ prefix, which lifts the limit of 260 characters.
std::wstring long_path(const fs::path& path);
/// The other way round.
fs::path from_long_path(std::wstring_view path);

inline HANDLE handle_of(int descriptor) {
  return ::LongToHandle(descriptor);
}
inline HANDLE handle_of(const File& file) {
  return handle_of(file.descriptor());
}
/// Closes any kind of handle when the result is destroyed.
inline File own(HANDLE handle, const fs::path& name) {
  return {handle == nullptr ? -1 : ::HandleToLong(handle), name};
}

/// Opens a file or a folder so that others can still write, rename and delete it. After a failure, the
/// result's descriptor is negative.
File open_shared(const fs::path& path, DWORD access, DWORD creation = OPEN_EXISTING, DWORD flags = 0);

/// Virus scanners and search indexers hold each new file for a moment. So a call that is refused for such a
/// reason is repeated for two seconds.
bool with_patience(const std::function<bool()>& call);

inline std::error_code last_error() {
  return {static_cast<int>(::GetLastError()), std::system_category()};
}
/// Whether the last call failed because there is nothing at its path.
bool was_absent();
/// Says "cannot ACTION SUBJECT", with the reason for the last call's failure.
Error last_failure(std::string_view action, const fs::path& subject);

struct FolderEntry {
  std::string name;
  bool is_folder = false;  ///< a junction or a link is not one
};
/// A missing folder has no entries.
std::vector<FolderEntry> entries_of(const fs::path& folder);

}  // namespace envforge::win32
