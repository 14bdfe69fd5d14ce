#include "fetch/tree.h"

#include <fmt/format.h>

#include "os/bulk_writer.h"
#include "os/disk.h"
#include "util/hash.h"

namespace envforge::fetch {

Tree::Tree(std::string name, fs::path folder, const Limits& limits)
    : name_(std::move(name)), folder_(std::move(folder)), limits_(limits) {
  disk::make_folders(folder_);
}

void Tree::count_entry() {
  if (++entries_ > limits_.entries) refuse(fmt::format("it has over {} entries", limits_.entries));
}

void Tree::count_bytes(std::uint64_t bytes) {
  if (bytes > limits_.bytes - written_)
    refuse(fmt::format("it expands past the limit of {}", format_bytes(limits_.bytes)));
  written_ += bytes;
}

std::string Tree::clean(const std::string& raw_path) const {
  if (const std::string fault = on_windows ? fault_on_windows(raw_path) : ""; !fault.empty())
    refuse(fmt::format("the path {} {}", printable(raw_path), fault));
  Strings parts = words(raw_path, "/");
  std::erase(parts, ".");
  std::string path = join(parts, "/");
  if (raw_path.starts_with('/') || (!path.empty() && !is_contained_path(path)))
    refuse(fmt::format("the path {} leads outside its folder, or has control characters", raw_path));
  if (path.size() > 1024 ||
      std::ranges::any_of(parts, [](const std::string& part) { return part.size() > 255; }))
    refuse("a path in it is too long");
  return path;
}

std::string Tree::claim(const std::string& raw_path) {
  std::string path = clean(raw_path);
  // As with tar, a later file replaces an earlier one: some conda packages hold their licence twice.
  if (const auto earlier = listing_.find(path); earlier != listing_.end() && !earlier->second.is_link()) {
    disk::remove(folder_ / path);
    listing_.erase(earlier);
  }
  if (path.empty() || listing_.contains(path) || folders_.contains(path))
    refuse(fmt::format("it has `{}` twice", path));
  if (on_windows) {
    if (const std::string& first = spellings_.try_emplace(lower(path), path).first->second; first != path)
      refuse(fmt::format("it has both {} and {}, which are one file on Windows", first, path));
  }
  const auto last_slash = path.rfind('/');
  if (last_slash == std::string::npos || folders_.contains(path.substr(0, last_slash))) return path;
  for (auto slash = path.find('/'); slash != std::string::npos; slash = path.find('/', slash + 1)) {
    if (listing_.contains(path.substr(0, slash)))
      refuse(fmt::format("the path {} leads through a link or a file", path));
    folders_.insert(path.substr(0, slash));
  }
  disk::make_folders(folder_ / path.substr(0, last_slash));
  return path;
}

void Tree::add_folder(const std::string& raw_path) const {
  std::ignore = clean(raw_path);
}

void Tree::add_file(const std::string& raw_path, std::optional<std::uint64_t> size, bool executable,
                    Stream& data) {
  const std::string path = claim(raw_path);
  count_bytes(size.value_or(0));
  // The mode is ours: setuid and write bits never come from an archive.
  FileRecord record{.executable = executable && !on_windows};
  BulkWriter file(folder_ / path, executable ? 0555 : 0444, size.value_or(0));
  ContentHash hash;
  for (auto bytes = data.next(); !bytes.empty(); bytes = data.next()) {
    if (!size) count_bytes(bytes.size());
    if (size && record.size + bytes.size() > *size)
      refuse(fmt::format("{} is longer than its header says", path));
    file.write(bytes);
    hash.add(bytes);
    record.size += bytes.size();
  }
  if (size && record.size != *size) refuse(fmt::format("{} is shorter than its header says", path));
  file.finish();
  record.hash = hash.finish();
  listing_[path] = record;
}

void Tree::add_link(const std::string& raw_path, const std::string& target) {
  const std::string path = claim(raw_path);
  if (!link_stays_inside(path, target))
    refuse(fmt::format("the link {} leads outside its folder, to {}", path, target));
  listing_[path] = {.target = target};
}

void Tree::add_hard_link(const std::string& raw_path, const std::string& original) {
  const std::string path = claim(raw_path);
  const auto found = listing_.find(clean(original));
  if (found == listing_.end() || found->second.is_link())
    refuse(fmt::format("the hard link {} leads to no file of the archive", path));
  count_bytes(found->second.size);
  disk::share_file(folder_ / found->first, folder_ / path);
  listing_[path] = found->second;
}

void Tree::make_executable(const std::string& raw_path) {
  const auto found = listing_.find(clean(raw_path));
  if (found == listing_.end() || on_windows) return;
  disk::make_read_only(folder_ / found->first, true);
  found->second.executable = true;
}

Listing Tree::finish() {
  for (const auto& [path, record] : listing_) {
    if (record.is_link()) disk::make_link(record.target, folder_ / path);
  }
  std::erase_if(listing_, [](const auto& entry) { return is_bytecode(entry.first); });
  return std::move(listing_);
}

}  // namespace envforge::fetch
