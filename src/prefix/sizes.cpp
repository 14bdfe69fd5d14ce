#include "prefix/sizes.h"

#include <set>

namespace envforge::prefix {

std::uint64_t size_of(const fs::path& folder, bool with_linked) {
  std::uint64_t bytes = 0;
  for (const std::string& file : files_under(folder)) {
    const FileStatus status = status_of(folder / file);
    if (with_linked || status.sole_name) bytes += status.size;
  }
  return bytes;
}

DiskMeter::DiskMeter(const Home& home) : store_(home.store()) {
  for (const std::string& name : Environment::names(home)) {
    try {
      const Strings keys = Environment(home, name).require_current().record().store;
      for (const std::string& key : std::set<std::string>(keys.begin(), keys.end())) ++users_[key];
    } catch (const Error&) {
      // `list` shows what is wrong with it.
    }
  }
}

std::uint64_t DiskMeter::size_of_entry(const fs::path& folder) {
  if (!sizes_.contains(folder)) sizes_[folder] = size_of(folder / "files", true);
  return sizes_.at(folder);
}

DiskUse DiskMeter::measure(const Generation& generation) {
  const Record record = generation.whole().record();
  DiskUse use{size_of(generation.whole().root(), false)};
  for (const std::string& key : std::set<std::string>(record.store.begin(), record.store.end()))
    (users_[key] > 1 ? use.shared : use.own) += size_of_entry(store_ / key);
  for (const std::string& folder : std::set<std::string>(record.shared.begin(), record.shared.end()))
    use.shared += size_of_entry(folder);
  return use;
}

}  // namespace envforge::prefix
