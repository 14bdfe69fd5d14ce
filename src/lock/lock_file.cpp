#include "lock/lock_file.h"

namespace envforge::lock {

LockFile LockFile::read(const fs::path& file) {
  LockFile stored;
  stored.text_ = read_input(file, "lock", std::size_t{8} << 20U);
  stored.content_ = parse_lock(stored.text_, file.string());
  return stored;
}

bool LockFile::update(Lock content) {
  std::string text = format_lock(content);
  if (text == format_lock(content_)) return false;
  text_ = std::move(text);
  content_ = std::move(content);
  return true;
}

Lock read_lock(const fs::path& file) {
  return LockFile::read(file).content();
}

fs::path lock_path_for(fs::path manifest) {
  return manifest.replace_extension(".lock");
}

}  // namespace envforge::lock
