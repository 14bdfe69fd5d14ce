#include "cleanup/sizes.h"

#include "os/open_folder.h"

namespace envforge {

std::uint64_t size_of(const fs::path& folder, bool with_linked) {
  std::uint64_t bytes = 0;
  const OpenFolder open(folder);
  for (const std::string& file : files_under(folder)) {
    const FileStatus status = open.status_of(file);
    if (with_linked || status.sole_name) bytes += status.size;
  }
  return bytes;
}

namespace {

/// The store's files are read-only, so a writable one is a copy, which only this environment's generations
/// share.
std::uint64_t size_of_copies(const Generation& generation) {
  std::uint64_t bytes = 0;
  const OpenFolder open(generation.root());
  for (const std::string& file : files_under(generation.root())) {
    const FileStatus status = open.status_of(file);
    if (status.sole_name || (status.writable && !is_bytecode(file))) bytes += status.size;
  }
  return bytes;
}

}  // namespace

DiskMeter::DiskMeter(const Home& home) : store_(home.store()) {
  for (const std::string& name : Environment::names(home)) {
    try {
      const Strings keys = Environment(home, name).require_current().record_of_all().store;
      for (const std::string& key : keys) ++users_[key];
    } catch (const Error&) {
      // `list` shows what is wrong with it.
    }
  }
}

std::uint64_t DiskMeter::size_of_entry(const fs::path& folder) {
  const auto [size, is_new] = sizes_.try_emplace(folder);
  try {
    for (const auto& file : is_new ? read_listing(folder / "listing") : Listing())
      size->second += file.second.size;
  } catch (const Error&) {
    size->second = size_of(folder / "files", true);
  }
  return size->second;
}

DiskUse DiskMeter::measure(const Generation& generation) {
  const GenerationRecord record = generation.record_of_all();
  DiskUse use{size_of_copies(generation.whole())};
  for (const std::string& key : record.store)
    (users_[key] > 1 ? use.shared : use.own) += size_of_entry(store_ / key);
  for (const std::string& folder : record.shared) use.shared += size_of_entry(folder);
  return use;
}

}  // namespace envforge
