#include "sync/merged_manifest.h"

#include "os/disk.h"
#include "os/file_hash.h"
#include "project/requirements_key.h"
#include "util/date.h"
#include "util/hash.h"

namespace envforge {

namespace {

std::string state_of(const std::string& bytes, const Strings& files) {
  std::string text = ENVFORGE_VERSION + bytes;
  for (const std::string& file : files)
    text += file + (is_file(file) && !is_private_to_others(file) ? content_hash_of_file(file) : "");
  return sha256_of(text);
}

/// Such a file may have changed again since it was read.
bool is_fresh(const std::string& file) {
  return is_file(file) &&
         time_now() - time_of_file(status_of(real_path(file)).modified) < std::chrono::seconds(3);
}

}  // namespace

manifest::Manifest merged_manifest(Workspace& workspace, const fs::path& path, const std::string& bytes) {
  const Home& home = workspace.home();
  const fs::path record = home.cache() / "merged" / sha256_of(absolute_path(path).string()).substr(0, 32);
  // Its fields are the state, the merged text, and the files.
  const Strings kept = split(is_private_to_others(record) ? "" : try_read_file(record).value_or(""), '\0');
  if (kept.size() > 2 && kept[0] == state_of(bytes + kept[1], {kept.begin() + 2, kept.end()}))
    return project::parse_with_requirements(kept[1], path, workspace.matrix());

  manifest::Manifest manifest = project::parse_with_requirements(bytes, path, workspace.matrix());
  const Strings& files = manifest.merged_files;
  if (files.empty() || std::ranges::any_of(files, is_fresh) || !is_folder(home.cache()) ||
      disk::is_read_only(home.cache()))
    return manifest;
  Strings fields{state_of(bytes + manifest.text, files), manifest.text};
  append(fields, files);
  try {
    disk::make_folders(record.parent_path());
    disk::replace_file(record, join(fields, {"\0", 1}), 0600);
  } catch (const Error&) {
    // A full disk must not keep a job from starting.
  }
  return manifest;
}

}  // namespace envforge
