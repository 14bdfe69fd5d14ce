#include "generation/originals.h"

#include "activate/launch.h"
#include "generation/placing.h"
#include "os/disk.h"
#include "util/hash.h"

namespace envforge {
namespace {

/// Each text follows it, and ends in a zero byte. A text is found by its hash, so damage costs only that
/// text.
constexpr std::string_view originals_heading = "envforge-originals 1";

fs::path pack_of(const Generation& generation) {
  return generation.records() / "originals";
}

}  // namespace

void keep_originals(const Generation& generation, const Strings& paths, const Listing& listing) {
  const bool is_public = readers_of(generation.root()).are_everyone;
  std::string pack = std::string(originals_heading) + '\0';
  for (const std::string& path : paths) {
    const auto file = listing.find(path);
    if (file == listing.end() || file->second.is_link() || path.starts_with(activate::records_folder) ||
        path.ends_with("/RECORD") || !(is_editable(path, file->second.size) || is_header(path)) ||
        (is_public && !readers_of(generation.root() / path).are_everyone))
      continue;
    if (const std::string text = read_file(generation.root() / path); text.find('\0') == std::string::npos)
      pack += text + '\0';
  }
  disk::write_new(pack_of(generation), pack);
}

std::vector<fs::path> store_entries_of(const Home& home, const Generation& generation) {
  const GenerationRecord record = generation.record();
  std::vector<fs::path> entries(record.shared.begin(), record.shared.end());
  for (const std::string& key : record.store) entries.push_back(home.store() / key);
  return entries;
}

StringMap find_originals(const Home& home, const Generation& generation, const Strings& paths) {
  const Listing listing = generation.listing();
  std::multimap<std::string, std::string> wanted;
  for (const std::string& path : paths) {
    if (listing.contains(path)) wanted.emplace(listing.at(path).hash, path);
  }
  StringMap originals;
  const auto offer = [&](const std::string& text) {
    const std::string hash = content_hash_of(text);
    for (auto found = wanted.extract(hash); found; found = wanted.extract(hash))
      originals[found.mapped()] = text;
  };
  std::ranges::for_each(split(try_read_file(pack_of(generation)).value_or(""), '\0'), offer);
  for (const fs::path& entry : store_entries_of(home, generation)) {
    if (wanted.empty() || !present(entry / "listing")) continue;
    for (const auto& [path, stored] : read_listing(entry / "listing")) {
      if (wanted.contains(stored.hash)) offer(try_read_file(entry / "files" / path).value_or(""));
    }
  }
  return originals;
}

}  // namespace envforge
