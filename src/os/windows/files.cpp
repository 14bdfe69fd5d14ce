#include "os/files.h"

#include <aclapi.h>
#include <shlwapi.h>

#include "os/console.h"
#include "os/windows/win32.h"

namespace envforge {
namespace {

using win32::handle_of;
using win32::last_failure;

File open_or_fail(const fs::path& path, DWORD access, DWORD creation, DWORD flags, std::string_view action) {
  File file = win32::open_shared(path, access, creation, flags);
  if (file.descriptor() < 0) throw last_failure(action, path);
  return file;
}

/// It asks for no access, so it succeeds for a file that another program has locked.
File open_to_look(const fs::path& path, DWORD flags = 0) {
  return win32::open_shared(path, 0, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS | flags);
}

std::optional<BY_HANDLE_FILE_INFORMATION> information_of(const File& file) {
  BY_HANDLE_FILE_INFORMATION info{};
  if (file.descriptor() < 0 || ::GetFileInformationByHandle(handle_of(file), &info) == 0) return std::nullopt;
  return info;
}

bool is_link(const File& file) {
  FILE_ATTRIBUTE_TAG_INFO tag{};
  return ::GetFileInformationByHandleEx(handle_of(file), FileAttributeTagInfo, &tag, sizeof tag) != 0 &&
         (tag.FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0 &&
         IsReparseTagNameSurrogate(tag.ReparseTag);
}

std::uint64_t joined(DWORD high, DWORD low) {
  return std::uint64_t{high} << 32U | low;
}

DWORD attributes_of(const fs::path& path) {
  return ::GetFileAttributesW(win32::long_path(path).c_str());
}

std::size_t read_some(int descriptor, std::span<char> buffer, OVERLAPPED* position, const fs::path& path) {
  DWORD count = 0;
  if (::ReadFile(handle_of(descriptor), buffer.data(),
                 static_cast<DWORD>(std::min<std::size_t>(buffer.size(), 1U << 30U)), &count,
                 position) == 0 &&
      ::GetLastError() != ERROR_BROKEN_PIPE && ::GetLastError() != ERROR_HANDLE_EOF)
    throw last_failure("read", path);
  return count;
}

/// Calls `visit` with the path of each entry below `root`, for as long as it returns true. `except` is not
/// entered.
void walk(const fs::path& root, const std::string& except,
          const std::function<bool(const std::string&, bool is_folder)>& visit) {
  for (Strings folders{""}; !folders.empty();) {
    const std::string folder = std::move(folders.back());
    folders.pop_back();
    if (folder == except + "/") continue;
    for (const win32::FolderEntry& entry : win32::entries_of(root / folder)) {
      if (entry.is_folder) folders.push_back(folder + entry.name + "/");
      if (!visit(folder + entry.name, entry.is_folder)) return;
    }
  }
}

}  // namespace

File::~File() {
  // A caller may be about to report the failure that came before.
  const DWORD error = ::GetLastError();
  if (descriptor_ >= 0) ::CloseHandle(handle_of(descriptor_));
  ::SetLastError(error);
}

File File::open(const fs::path& path) {
  return path == standard_input_path ? standard_input()
                                     : open_or_fail(path, GENERIC_READ, OPEN_EXISTING, 0, "read");
}

File File::standard_input() {
  HANDLE copy = nullptr;
  ::DuplicateHandle(::GetCurrentProcess(), ::GetStdHandle(STD_INPUT_HANDLE), ::GetCurrentProcess(), &copy, 0,
                    FALSE, DUPLICATE_SAME_ACCESS);
  return win32::own(copy, "the standard input");
}

File File::create(const fs::path& path, unsigned mode) {
  return open_or_fail(path, GENERIC_WRITE | FILE_READ_ATTRIBUTES, CREATE_NEW,
                      (mode & 0200U) == 0 ? FILE_ATTRIBUTE_READONLY : 0, "create");
}

File File::append(const fs::path& path) {
  return open_or_fail(path, FILE_GENERIC_READ | FILE_APPEND_DATA, OPEN_ALWAYS, 0, "write");
}

std::size_t File::read(std::span<char> buffer) {
  return read_some(descriptor_, buffer, nullptr, path_);
}

std::string File::read_at(std::uint64_t offset, std::size_t count) const {
  std::string data(count, '\0');
  OVERLAPPED position{};
  position.Offset = static_cast<DWORD>(offset);
  position.OffsetHigh = static_cast<DWORD>(offset >> 32U);
  // Windows moves the file's own position too, which read() must not notice.
  LARGE_INTEGER before{};
  ::SetFilePointerEx(handle_of(descriptor_), {}, &before, FILE_CURRENT);
  data.resize(read_some(descriptor_, data, &position, path_));
  ::SetFilePointerEx(handle_of(descriptor_), before, nullptr, FILE_BEGIN);
  return data;
}

void File::write(std::string_view data) {
  for (DWORD count = 0; !data.empty(); data.remove_prefix(count)) {
    if (::WriteFile(handle_of(descriptor_), data.data(),
                    static_cast<DWORD>(std::min<std::size_t>(data.size(), 1U << 24U)), &count, nullptr) == 0)
      throw last_failure("write", path_);
  }
}

void File::sync() {
  if (::FlushFileBuffers(handle_of(descriptor_)) == 0) throw last_failure("sync", path_);
}

void File::close() {
  if (::CloseHandle(handle_of(std::exchange(descriptor_, -1))) == 0) throw last_failure("write", path_);
}

void File::start_writeback() const {}

std::uint64_t File::size() const {
  if (::GetFileType(handle_of(descriptor_)) != FILE_TYPE_DISK) return 0;
  LARGE_INTEGER size{};
  if (::GetFileSizeEx(handle_of(descriptor_), &size) == 0) throw last_failure("read", path_);
  return static_cast<std::uint64_t>(size.QuadPart);
}

void File::keep_open_across_exec() {
  descriptor_ = -1;
}

FileStatus status_of(const fs::path& path) {
  if (path.empty()) return {};
  const File file = open_to_look(path, FILE_FLAG_OPEN_REPARSE_POINT);
  if (file.descriptor() < 0 && win32::was_absent()) return {};
  if (file.descriptor() < 0) throw last_failure("read", path);
  const auto info = information_of(file);
  using Kind = FileStatus::Kind;
  if (!info) return {Kind::other};
  Kind kind = (info->dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0 ? Kind::folder : Kind::file;
  if ((info->dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0 && is_link(file)) kind = Kind::link;
  // Windows counts in steps of 100 ns from the year 1601.
  constexpr std::uint64_t year_1970 = 116'444'736'000'000'000;
  const std::uint64_t written =
      std::max(joined(info->ftLastWriteTime.dwHighDateTime, info->ftLastWriteTime.dwLowDateTime), year_1970);
  return {kind,  joined(info->nFileSizeHigh, info->nFileSizeLow),         (written - year_1970) * 100,
          false, (info->dwFileAttributes & FILE_ATTRIBUTE_READONLY) == 0, info->nNumberOfLinks};
}

bool is_file(const fs::path& path) {
  return (attributes_of(path) & FILE_ATTRIBUTE_DIRECTORY) == 0;
}

bool is_folder(const fs::path& path) {
  const DWORD attributes = attributes_of(path);
  return attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
}

bool is_same_file(const fs::path& a, const fs::path& b) {
  const auto one = information_of(open_to_look(a));
  const auto other = information_of(open_to_look(b));
  return one && other && one->dwVolumeSerialNumber == other->dwVolumeSerialNumber &&
         one->nFileIndexHigh == other->nFileIndexHigh && one->nFileIndexLow == other->nFileIndexLow;
}

Owner owner_of(const fs::path& /*path*/) {
  return {};
}

bool is_own_or_administrators(const fs::path& path) {
  PSID owner = nullptr;
  PSECURITY_DESCRIPTOR security = nullptr;
  // A file system without owners, such as FAT, has nobody to distrust.
  if (::GetNamedSecurityInfoW(win32::wide(path.string()).c_str(), SE_FILE_OBJECT, OWNER_SECURITY_INFORMATION,
                              &owner, nullptr, nullptr, nullptr, &security) != ERROR_SUCCESS)
    return true;
  BOOL is_own = FALSE;
  const bool is_trusted = owner == nullptr || ::IsWellKnownSid(owner, WinBuiltinAdministratorsSid) != 0 ||
                          ::IsWellKnownSid(owner, WinLocalSystemSid) != 0 ||
                          (::CheckTokenMembership(nullptr, owner, &is_own) != 0 && is_own != 0);
  ::LocalFree(security);
  return is_trusted;
}

fs::perms permissions_of(const fs::path& path) {
  const DWORD attributes = attributes_of(path);
  if (attributes == INVALID_FILE_ATTRIBUTES) throw last_failure("read", path);
  if ((attributes & FILE_ATTRIBUTE_DIRECTORY) != 0) return fs::perms(0755);
  return fs::perms((attributes & FILE_ATTRIBUTE_READONLY) != 0 ? 0444 : 0644);
}

Access access_to_read_and_write(const fs::path& path) {
  return win32::open_shared(path, GENERIC_READ | GENERIC_WRITE, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS)
                     .descriptor() >= 0
             ? Access::allowed
             : Access::denied;
}

Readers readers_of(const fs::path& /*path*/) {
  return {};
}

bool is_private_to_others(const fs::path& /*file*/) {
  return false;
}

bool may_list(const fs::path& folder) {
  return is_folder(folder) &&
         win32::open_shared(folder, FILE_LIST_DIRECTORY, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS)
                 .descriptor() >= 0;
}

Strings names_in(const fs::path& folder) {
  Strings names;
  for (win32::FolderEntry& entry : win32::entries_of(folder)) names.push_back(std::move(entry.name));
  std::ranges::sort(names);
  return names;
}

std::size_t count_files(const fs::path& root, std::size_t enough) {
  std::size_t count = 0;
  walk(root, "", [&](const std::string&, bool is_folder) { return (count += is_folder ? 0 : 1) < enough; });
  return count;
}

Strings files_under(const fs::path& root, const std::string& except) {
  Strings files;
  walk(root, except, [&](const std::string& path, bool is_folder) {
    if (!is_folder) files.push_back(path);
    return true;
  });
  std::ranges::sort(files);
  return files;
}

std::vector<fs::path> folders_under(const fs::path& root) {
  std::vector<fs::path> folders{root};
  walk(root, "", [&](const std::string& path, bool is_folder) {
    if (is_folder) folders.push_back(root / path);
    return true;
  });
  return folders;
}

Strings paths_matching(const fs::path& folder, const std::string& pattern) {
  const fs::path whole = pattern;
  if (pattern.find_first_of("*?") == std::string::npos)
    return present(folder / whole) ? Strings{folder / whole} : Strings();
  Strings paths;
  for (const std::string& parent :
       whole.has_parent_path() ? paths_matching(folder, whole.parent_path()) : Strings{folder}) {
    for (const std::string& name : may_list(parent) ? names_in(parent) : Strings()) {
      if (::PathMatchSpecW(win32::wide(name).c_str(), win32::wide(whole.filename().native()).c_str()) != 0)
        paths.push_back(fs::path(parent) / name);
    }
  }
  return paths;
}

fs::path absolute_path(const fs::path& path) {
  return win32::from_long_path(win32::long_path(path));
}

fs::path link_target(const fs::path& path) {
  const File file = open_to_look(path, FILE_FLAG_OPEN_REPARSE_POINT);
  return file.descriptor() >= 0 && is_link(file) ? real_path(path) : fs::path();
}

fs::path real_path(const fs::path& path) {
  const fs::path full = absolute_path(path.empty() ? "." : path);
  if (!full.has_relative_path()) return full;
  if (full.filename().empty()) return real_path(full.parent_path());
  const File file = open_to_look(full);
  std::wstring name(32768, L'\0');
  name.resize(file.descriptor() < 0 ? 0
                                    : ::GetFinalPathNameByHandleW(handle_of(file), name.data(),
                                                                  static_cast<DWORD>(name.size()), 0));
  const fs::path resolved = win32::from_long_path(name);
  // A network drive keeps its letter, since cmd.exe cannot work in \\server\share. A file keeps the one of
  // its hard links that was named.
  const bool is_usable = !resolved.empty() &&
                         (is_folder(full) || is_link(open_to_look(full, FILE_FLAG_OPEN_REPARSE_POINT))) &&
                         resolved.native().starts_with("//") == full.native().starts_with("//");
  return is_usable ? resolved : real_path(full.parent_path()) / full.filename();
}

std::optional<std::string> try_read_file(const fs::path& path) {
  try {
    return is_file(path) ? std::optional(read_file(path)) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace envforge
