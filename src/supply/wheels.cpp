#include "supply/wheels.h"

#include <fmt/format.h>

#include "clients/direct.h"
#include "clients/pypi.h"
#include "fetch/wheel.h"
#include "manifest/requirement.h"
#include "os/disk.h"
#include "os/growing_files.h"

namespace envforge {

namespace {

/// Returns the name of the package's .dist-info folder, or an empty text.
std::string metadata_among(const Strings& names, const Package& wheel) {
  for (const std::string& name : names) {
    if (name.ends_with(".dist-info") &&
        manifest::package_name(name.substr(0, name.rfind('-', name.size() - 11))) == wheel.name)
      return name;
  }
  return {};
}

void require_wheel_of(const Package& wheel, const std::string& file, const fs::path& folder) {
  const std::string metadata = metadata_among(names_in(folder), wheel);
  if (metadata.empty() || !present(folder / metadata / "METADATA") || !present(folder / metadata / "RECORD"))
    throw fetch::BadArchive(file, "it lacks the .dist-info folder of " + wheel.name);
  const std::string version = fs::path(metadata.substr(metadata.rfind('-', metadata.size() - 11) + 1)).stem();
  if (!wheel.is_direct() && Version::leading(version) != Version::leading(wheel.version))
    throw fetch::BadArchive(file,
                            fmt::format("it holds version {}, and the lock has {}", version, wheel.version));
  const Strings fields = words(try_read_file(folder / metadata / "WHEEL").value_or(""));
  const auto format = std::ranges::find(fields, "Wheel-Version:");
  if (fields.end() - format < 2 || Version::leading(format[1])[0] != 1)
    throw fetch::BadArchive(file, "it does not have version 1 of the wheel format");
}

/// Hashes large files while uv writes them, and the rest of a wheel as soon as uv has unpacked it.
class CacheWatcher {
 public:
  CacheWatcher(const Packages& wheels, fs::path cache, Reporter& reporter, ThreadPool& pool)
      : wheels_(wheels),
        cache_(std::move(cache)),
        pool_(pool),
        task_(reporter, label_of_wheels(wheels), total_size(wheels)) {}

  void look() {
    growing_.look();
    for (const std::string& bucket : names_in(cache_)) {
      for (const std::string& name : bucket.starts_with("archive-") ? names_in(cache_ / bucket) : Strings()) {
        const fs::path folder = cache_ / bucket / name;
        if (name.starts_with('.') || listings_.contains(folder)) continue;
        listings_[folder] = scan_tree(folder, hashed_while_written(growing_, folder), pool_);
        const Strings names = names_in(folder);
        for (const Package& wheel : wheels_) {
          if (!metadata_among(names, wheel).empty() && folders_.emplace(wheel.name, folder).second)
            finished_ += wheel.size();
        }
      }
    }
    // uv does not say how far it has come with a wheel, so that is judged from the disk that it has filled.
    const std::uint64_t written = free_at_start_ - std::min(free_at_start_, disk::free_space(cache_));
    task_.reached(std::max(finished_, std::min(written * 6 / 10, total_size(wheels_) / 20 * 19)));
  }

  /// Call this only after uv has ended. It copies some files with their modes, and then writes to the copies.
  [[nodiscard]] Listing protect(const fs::path& folder) {
    for (const auto& [path, record] : listings_[folder]) {
      if (!record.is_link()) disk::make_read_only(folder / path, record.executable);
    }
    return std::move(listings_[folder]);
  }
  /// Only for a cache that has no other version of the package.
  [[nodiscard]] fs::path folder_of(const Package& wheel) const {
    if (const auto found = folders_.find(wheel.name); found != folders_.end()) return found->second;
    throw failure(fmt::format("uv did not leave {} in its cache", wheel.name),
                  "run the command again with -v to see what it did");
  }

  void finish() { task_.reached(total_size(wheels_)); }

 private:
  const Packages& wheels_;
  fs::path cache_;
  ThreadPool& pool_;
  GrowingFiles growing_{cache_};
  Task task_;
  std::uint64_t free_at_start_ = disk::free_space(cache_);
  std::uint64_t finished_ = 0;
  std::map<fs::path, Listing> listings_;
  std::map<std::string, fs::path> folders_;  ///< by the package's name
};

}  // namespace

Listing hashed_while_written(GrowingFiles& growing, const fs::path& tree) {
  Listing known;
  for (const auto& [path, file] : growing.finish(tree)) {
    if (is_file(tree / path)) known[path] = {.hash = file.hash, .size = file.size};
  }
  return known;
}

std::string label_of_wheels(const Packages& wheels) {
  return wheels.size() == 1 ? wheels[0].name + " " + wheels[0].version
                            : counted(wheels.size(), "Python package");
}

bool can_stream(const Clients& clients, const Package& wheel) {
  return wheel.is_direct() ? std::holds_alternative<LocalPath>(wheel.origin)
                           : clients.downloads_itself(wheel);
}

Listing unpack_locked_wheel(const Clients& clients, const Package& wheel, const fs::path& folder,
                            const std::atomic<bool>& stop,
                            const std::function<void(std::uint64_t)>& on_progress) {
  const Locations& locations = clients.locations();
  const auto* local = std::get_if<LocalPath>(&wheel.origin);
  // This says in plainer words than the downloader that a file beside the manifest is gone or has changed.
  if (local != nullptr) locked_url(locations, wheel);
  const fetch::ExpectedFile file =
      local == nullptr ? locations.expected_file(wheel)
                       : fetch::ExpectedFile{locations.usable(local->path), wheel.name,
                                             status_of(locations.usable(local->path)).size, local->sha256};
  const std::string name = local == nullptr ? wheel.file_name() : local->path;
  // Without a size, as in a note about a built wheel, the limit is that of the largest real ones.
  const auto limits = fetch::Limits::for_size(file.size == 0 ? std::uint64_t{1} << 30U : file.size);
  Listing listing;
  const auto unpack = [&](fetch::Stream& bytes) {
    disk::remove(folder);
    listing = fetch::unpack_wheel(bytes, name, folder, limits);
  };
  clients.downloader().stream(file, unpack, stop, on_progress);
  require_wheel_of(wheel, name, folder);
  return listing;
}

std::vector<UnpackedWheel> unpack_with_uv(const Clients& clients, const Packages& wheels,
                                          const Indexes& indexes, const WheelTarget& target,
                                          const fs::path& work, ThreadPool& pool) {
  CacheWatcher watcher(wheels, work / "uv", clients.reporter(), pool);
  install_pip(clients, wheels,
              {.python = target.python,
               .indexes = indexes,
               .as_links = PipInstall::AsLinks{work / "links", work / "uv", [&] { watcher.look(); },
                                               target.uv_options}},
              pool);
  std::vector<UnpackedWheel> unpacked;
  watcher.look();
  // On Windows the store syncs only files that have no other name.
  disk::remove(work / "links");
  for (const Package& wheel : wheels) {
    const fs::path folder = watcher.folder_of(wheel);
    unpacked.push_back({folder, watcher.protect(folder)});
  }
  watcher.finish();
  return unpacked;
}

}  // namespace envforge
