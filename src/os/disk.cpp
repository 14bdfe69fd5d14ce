#include "os/disk.h"

#include "os/disk_parts.h"
#include "os/interrupt.h"
#include "os/system.h"
#include "util/error.h"

namespace envforge::disk {
namespace {

void copy_contents(File& from, File& to) {
  std::string buffer(std::min<std::uint64_t>(from.size() + 1, 1U << 20U), '\0');
  while (const std::size_t count = from.read(buffer)) {
    throw_if_interrupted();
    to.write({buffer.data(), count});
  }
}

}  // namespace

fs::path folder_of(const fs::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

fs::path beside(const fs::path& path, const std::string& suffix) {
  return folder_of(path) / ("." + path.filename().string() + suffix);
}

File create_like(const fs::path& model, const fs::path& path) {
  return File::create(path, status_of(model).executable ? 0555 : 0444);
}

void write_new(const fs::path& path, std::string_view data, unsigned mode) {
  make_folders(folder_of(path));
  File file = File::create(path, mode);
  file.write(data);
  file.close();
}

void write_new_for(const Readers& readers, const fs::path& path, std::string_view data) {
  write_new(path, data, readers.are_everyone ? 0666 : 0600);
  if (!readers.are_everyone && readers.group) let_group_read(path, *readers.group);
}

void replace_file(const fs::path& path, std::string_view data, unsigned mode) {
  replace_file(
      path, [&](File& file) { file.write(data); }, mode);
}

void replace_file(const fs::path& path, const std::function<void(File&)>& write, unsigned mode) {
  const fs::path draft = beside(path, ".new" + std::to_string(process_id()));
  try {
    disk::remove(draft);
    File file = File::create(draft, mode);
    write(file);
    file.sync();
    disk::rename(draft, path);
  } catch (...) {
    try_remove(draft);
    throw;
  }
  sync_folder(folder_of(path));
}

void rewrite_file(const fs::path& path, std::string_view data, unsigned mode) {
  rewrite_file(
      path, [&](File& file) { file.write(data); }, mode);
}

void rewrite_file(const fs::path& path, const std::function<void(File&)>& write, unsigned mode) {
  const fs::path target = real_path(path);
  if (!present(target)) return replace_file(target, write, mode);
  const fs::path draft = beside(target, ".new" + std::to_string(process_id()));
  try {
    disk::remove(draft);
    File file = File::create(draft, 0600);
    const bool is_alike = copy_ownership(target, file);
    write(file);
    file.sync();
    file.close();
    // Only root can give a file away. For anyone else, another's file stays theirs only if it is not
    // replaced.
    is_alike ? disk::rename(draft, target) : overwrite(draft, target);
  } catch (...) {
    try_remove(draft);
    throw;
  }
  disk::remove(draft);
  sync_folder(folder_of(target));
}

void share_file(const fs::path& from, const fs::path& to) {
  make_folders(folder_of(to));
  // A reflink comes first because an edit to it reaches nobody else.
  if (!reflink(from, to) && !hard_link(from, to)) disk::copy_file(from, to);
}

void copy_for_editing(const fs::path& from, const fs::path& to) {
  make_folders(folder_of(to));
  File source = File::open(from);
  File copy = File::create(to, status_of(real_path(from)).executable ? 0777 : 0666);
  copy_contents(source, copy);
  copy_time(source, copy);
  copy.close();
}

void copy_as_it_is(const fs::path& from, const fs::path& to) {
  if (const fs::path target = link_target(from); !target.empty()) return make_link(target, to);
  make_folders(folder_of(to));
  File source = File::open(from);
  File copy = File::create(to, static_cast<unsigned>(permissions_of(from) | fs::perms::owner_write));
  copy_contents(source, copy);
  copy_time(source, copy);
  copy.close();
}

void link_or_copy(const fs::path& from, const fs::path& to) {
  make_folders(folder_of(to));
  if (!hard_link(from, to)) copy_as_it_is(from, to);
}

void make_folders_like(const fs::path& from, const fs::path& to, const fs::path& file) {
  const fs::path folder = file.parent_path();
  if (present(to / folder)) return;
  if (!folder.empty()) make_folders_like(from, to, folder);
  make_folders(to / folder);
  if (on_windows || !is_folder(from / folder)) return;
  const fs::perms mode = permissions_of(to / folder);
  const fs::perms wanted = mode & (permissions_of(from / folder) | fs::perms::owner_all | fs::perms::set_gid);
  if (wanted != mode) set_permissions(to / folder, wanted);
}

void copy_file(const fs::path& from, const fs::path& to) {
  make_folders(folder_of(to));
  File source = File::open(from);
  File copy = create_like(from, to);
  copy_contents(source, copy);
  copy_time(source, copy);
  copy.close();
}

void let_everyone_read(const fs::path& path) {
  if (status_of(path).kind == FileStatus::Kind::link) return;
  const fs::perms mode = permissions_of(path);
  const fs::perms wanted = mode | fs::perms((mode & fs::perms::owner_exec) == fs::perms::none ? 0444 : 0555);
  if (wanted != mode) set_permissions(path, wanted);
}

void make_private(const fs::path& file) {
  if (is_file(file) && readers_of(file).are_everyone)
    set_permissions(real_path(file), permissions_of(file) & fs::perms::owner_all);
}

void require_space(const fs::path& folder, std::uint64_t needed) {
  const std::uint64_t free = free_space(folder);
  if (free >= needed) return;
  throw Error(ErrorKind::failed,
              "about " + format_bytes(needed) + " of disk space is needed at " + folder.string() +
                  ", and only " + format_bytes(free) + " is free",
              "free some space (`envforge gc` may help), or set ENVFORGE_HOME to a larger disk",
              Fault::disk_full);
}

}  // namespace envforge::disk
