#include "os/utf8_program.h"

#include <fmt/format.h>

#include "os/disk.h"
#include "os/windows/win32.h"

namespace envforge {
namespace {

/// A program's manifest chooses its code page, and ours (program.manifest) asks for UTF-8.
void put_own_manifest_into(const fs::path& program) {
  const wchar_t* type = MAKEINTRESOURCEW(24);
  const wchar_t* name = MAKEINTRESOURCEW(1);
  HRSRC manifest = ::FindResourceW(nullptr, name, type);
  const bool done = win32::with_patience([&] {
    HANDLE update = ::BeginUpdateResourceW(win32::long_path(program).c_str(), TRUE);
    if (update == nullptr) return false;
    const BOOL added =
        ::UpdateResourceW(update, type, name, LANG_NEUTRAL, ::LockResource(::LoadResource(nullptr, manifest)),
                          ::SizeofResource(nullptr, manifest));
    return ::EndUpdateResourceW(update, added == 0) != 0 && added != 0;
  });
  if (!done) throw win32::last_failure("write", program);
}

}  // namespace

fs::path utf8_program(const fs::path& program, const fs::path& folder) {
  const FileStatus status = status_of(real_path(program));
  fs::path copy = folder / fmt::format("{:x}-{:x}", status.size, status.modified) / program.filename();
  if (is_file(copy)) return copy;
  disk::make_folders(copy.parent_path());
  const fs::path work = disk::make_private_folder(folder, "work-");
  disk::write_new(work / "copy.exe", read_file(program));
  put_own_manifest_into(work / "copy.exe");
  // Another envforge may have made it meanwhile, and be running it.
  if (!is_file(copy)) disk::replace_file(copy, read_file(work / "copy.exe"));
  disk::try_remove(work);
  return copy;
}

}  // namespace envforge
