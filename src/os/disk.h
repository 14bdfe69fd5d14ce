// Changes to the file system, and the order of syncs and renames that makes them durable.
#pragma once

#include <functional>

#include "os/files.h"

namespace envforge::disk {

void make_folders(const fs::path& folder);
/// Makes a folder that only this user can enter. Its name is `prefix` and a few random characters.
fs::path make_private_folder(const fs::path& parent, std::string_view prefix);
/// The lasting folder of this user in a folder that all share, such as /tmp. Only this user can enter it. It
/// throws if someone else has taken its name.
fs::path own_folder_in(const fs::path& parent);
/// Writes a new file, with its folders. It is not synced.
void write_new(const fs::path& path, std::string_view data, unsigned mode = 0666);
/// The same for a file that only these may read.
void write_new_for(const Readers& readers, const fs::path& path, std::string_view data);
/// Replaces a file whole and durably: readers see the old contents or the new.
void replace_file(const fs::path& path, std::string_view data, unsigned mode = 0666);
void replace_file(const fs::path& path, const std::function<void(File&)>& write, unsigned mode = 0666);
/// Replaces a file of the user's own, or the one that a link leads to. It keeps its permissions, its owner
/// and its group. `mode` is for a file that is new.
void rewrite_file(const fs::path& path, std::string_view data, unsigned mode = 0666);
void rewrite_file(const fs::path& path, const std::function<void(File&)>& write, unsigned mode = 0666);
/// Takes every right away from others than the owner, if everyone may read the file. Call it before private
/// contents replace it.
void make_private(const fs::path& file);
/// Makes a symbolic link. On Windows that needs a privilege, so there it always fails.
void make_link(const fs::path& target, const fs::path& link);
/// Points `link` at `target` by one rename, durably. The caller must be the only writer of `link`.
void replace_link(const fs::path& target, const fs::path& link);
/// Gives `to` the contents of `from` as cheaply as can be: a reflink, a hard link, or else a copy.
void share_file(const fs::path& from, const fs::path& to);
/// Makes a read-only copy.
void copy_file(const fs::path& from, const fs::path& to);
void copy_for_editing(const fs::path& from, const fs::path& to);
/// Copies a file or a link of the user's own, and keeps its time and its permissions.
void copy_as_it_is(const fs::path& from, const fs::path& to);
/// Gives a file a second name, or else copies it as it is.
void link_or_copy(const fs::path& from, const fs::path& to);
/// Makes the missing folders above `to / file`, each no more open than the same one under `from`.
void make_folders_like(const fs::path& from, const fs::path& to, const fs::path& file);
/// Makes a read-only copy that takes no space, in a folder that exists. Returns false if the file system
/// cannot.
bool reflink(const fs::path& from, const fs::path& to);
/// Sets a file's time to now. It does nothing where this user may not write.
void try_touch(const fs::path& file) noexcept;
void set_permissions(const fs::path& path, fs::perms permissions);
/// Lets everyone read a file or a folder, and run or enter it if its owner may.
void let_everyone_read(const fs::path& path);
void make_read_only(const fs::path& file, bool executable);
void rename(const fs::path& from, const fs::path& to);
/// Like rename for one file or link, but also across file systems.
void move_file(const fs::path& from, const fs::path& to);
/// Swaps two folders in one step. Returns false if the file system cannot do that.
bool exchange(const fs::path& a, const fs::path& b);
/// Removes a file, link or tree, if it exists. Links are not followed.
void remove(const fs::path& path);
/// Like remove, but it ignores errors. Use it to clean up after a failure, so that the first error is the one
/// reported.
void try_remove(const fs::path& path) noexcept;
void remove_if_empty(const fs::path& folder);

void sync_folder(const fs::path& folder);
void sync_file_system(const fs::path& folder);
/// Makes everything under `root` durable.
void sync_tree(const fs::path& root);
bool is_read_only(const fs::path& folder);
/// Bytes that an ordinary user may still write at `path` or its nearest existing parent.
std::uint64_t free_space(fs::path path);
void require_space(const fs::path& folder, std::uint64_t needed);

}  // namespace envforge::disk
