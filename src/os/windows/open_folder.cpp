#include "os/open_folder.h"

#include "os/disk.h"
#include "os/disk_parts.h"

namespace envforge {

// Windows's ordinary calls take no folder to start from, so these use whole paths.
OpenFolder::OpenFolder(fs::path path) : path_(std::move(path)) {}

FileStatus OpenFolder::status_of(const std::string& file) const {
  return envforge::status_of(path_ / file);
}

Strings OpenFolder::names_in(const std::string& folder) const {
  return may_list(path_ / folder) ? envforge::names_in(path_ / folder) : Strings();
}

void OpenFolder::make_folder(const std::string& folder) const {
  disk::make_folders(path_ / folder);
}

bool OpenFolder::link_from(const OpenFolder& source, const std::string& from, const std::string& to) const {
  return disk::hard_link(source.path_ / from, path_ / to);
}

bool OpenFolder::copy_from(const OpenFolder& source, const std::string& from, const std::string& to) const {
  disk::copy_for_editing(source.path_ / from, path_ / to);
  return true;
}

}  // namespace envforge
