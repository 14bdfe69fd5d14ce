#include "generation/bytecode.h"

#include <set>

#include "os/open_folder.h"

namespace envforge {

std::vector<Generation> generations_with(const Home& home, const Strings& keys) {
  constexpr std::size_t most = 3;
  const std::set<std::string> wanted(keys.begin(), keys.end());
  // Of equal ones the oldest comes first, since it has had the most time to import modules.
  std::multimap<std::pair<std::ptrdiff_t, std::uint64_t>, Generation> ranked;
  for (const std::string& name : Environment::names(home)) {
    try {
      for (const Generation& generation : Environment(home, name).require_current().stacks()) {
        const GenerationRecord record = generation.record();
        std::ptrdiff_t count =
            std::ranges::count_if(record.store, [&](const std::string& key) { return wanted.contains(key); });
        count += std::ranges::count_if(
            record.shared, [&](const fs::path& folder) { return wanted.contains(folder.filename()); });
        if (count > 0)
          ranked.emplace(std::pair(-count, status_of(generation.record_path()).modified), generation);
      }
    } catch (const Error&) {
      // Another environment's damage is no concern here.
    }
  }
  std::vector<Generation> best;
  for (const auto& each : ranked) {
    if (best.size() < most) best.push_back(each.second);
  }
  return best;
}

void share_bytecode(const Generation& donor, const fs::path& root, const Listing& files, ThreadPool& pool) {
  std::set<std::string_view> with_modules;
  for (const auto& file : files) {
    if (file.first.ends_with(".py"))
      with_modules.insert(std::string_view(file.first).substr(0, file.first.rfind('/') + 1));
  }
  const Strings folders(with_modules.begin(), with_modules.end());
  const OpenFolder from(donor.root());
  const OpenFolder to(root);
  pool.for_each(folders.size(), [&](std::size_t i) {
    const std::string cache = folders[i] + "__pycache__/";
    bool has_cache = false;
    for (const std::string& name : from.names_in(cache)) {
      const auto source = files.find(folders[i] + name.substr(0, name.find('.')) + ".py");
      if (!name.ends_with(".pyc") || source == files.end() ||
          !looks_unchanged(from.status_of(source->first), source->second))
        continue;
      if (!std::exchange(has_cache, true)) to.make_folder(cache);
      // If this fails, as between file systems, Python compiles the module again.
      std::ignore = to.link_from(from, cache + name, cache + name);
    }
  });
}

}  // namespace envforge
