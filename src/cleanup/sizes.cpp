#include "cleanup/sizes.h"

#include <fmt/format.h>

#include <future>

#include "os/disk.h"
#include "os/open_folder.h"

namespace envforge {

std::uint64_t size_of(const fs::path& folder, bool with_linked) {
  std::uint64_t bytes = 0;
  const OpenFolder open(folder);
  for (const std::string& file : files_under(folder)) {
    const FileStatus status = open.status_of(file);
    if (with_linked || status.has_one_name()) bytes += status.size;
  }
  return bytes;
}

namespace {

constexpr const char* size_heading = "envforge-size 1";

struct OwnFiles {
  std::uint64_t all = 0;
  std::uint64_t unshared = 0;  ///< those that no other generation has
  std::uint64_t share = 0;     ///< with each file divided among its names
};

/// The store's files are read-only, so a writable one is a copy, which only generations share.
OwnFiles measure_own_files(const Generation& generation) {
  OwnFiles bytes;
  const OpenFolder open(generation.root());
  for (const std::string& file : files_under(generation.root())) {
    const FileStatus status = open.status_of(file);
    // The launcher's second name is bin/python, which is passed over.
    const bool is_launcher = file.ends_with(".envforge/launcher");
    if (status.has_one_name() || is_launcher) bytes.unshared += status.size;
    if (!status.has_one_name() && !status.writable && !is_launcher) continue;
    bytes.all += status.size;
    bytes.share += is_launcher ? status.size : status.size / std::max(status.names, 1U);
  }
  return bytes;
}

fs::path size_record(const Generation& generation) {
  return generation.records() / "size";
}

OwnFiles recorded_size(const Generation& generation) {
  const Strings lines = words(try_read_file(size_record(generation)).value_or(""), "\n");
  if (lines.size() != 4 || lines[0] != size_heading ||
      status_of(generation.site_packages()).modified > status_of(size_record(generation)).modified)
    return measure_own_files(generation);
  return {parse_number(lines[1]).value_or(0), parse_number(lines[2]).value_or(0)};
}

}  // namespace

void record_size(const Generation& generation, const std::function<void()>& meanwhile) {
  std::future<OwnFiles> measured = std::async([&] { return measure_own_files(generation); });
  meanwhile();
  try {
    const OwnFiles bytes = measured.get();
    disk::replace_file(size_record(generation),
                       fmt::format("{}\n{}\n{}\nend\n", size_heading, bytes.all, bytes.unshared));
  } catch (const Error&) {
    // Without the record, the files are measured.
  }
}

DiskMeter::DiskMeter(const Home& home, bool reads_files) : reads_files_(reads_files) {
  for (const std::string& name : Environment::names(home)) {
    std::set<fs::path>& folders = entries_[name];
    try {
      for (const Generation& generation : Environment(home, name).generations()) {
        for (const Generation& layer :
             generation.is_complete() ? generation.with_bases() : std::vector<Generation>()) {
          const GenerationRecord record = layer.record_of_all();
          const bool is_here = layer.root() == generation.root() || is_within(layer.root(), home.root());
          for (const std::string& key : record.store)
            folders.insert((is_here ? home.store() : home.shared_store()) / key);
          folders.insert(record.shared.begin(), record.shared.end());
        }
      }
    } catch (const Error&) {
      // `list` shows what is wrong with it.
    }
    for (const fs::path& folder : folders) users_[folder] += folder.parent_path() == home.store() ? 1U : 0U;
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

std::uint64_t DiskMeter::size_of_own_files(const Environment& environment) const {
  std::uint64_t bytes = 0;
  for (const Generation& generation : environment.generations()) {
    if (!generation.is_complete()) continue;
    const OwnFiles files = reads_files_ ? measure_own_files(generation) : recorded_size(generation);
    bytes += reads_files_ ? files.share : (bytes == 0 ? files.all : files.unshared);
  }
  return bytes;
}

DiskUse DiskMeter::measure(const Environment& environment) {
  DiskUse use{size_of_own_files(environment)};
  for (const fs::path& folder : entries_[environment.name()])
    (users_[folder] == 1 ? use.own : use.shared) += size_of_entry(folder);
  return use;
}

}  // namespace envforge
