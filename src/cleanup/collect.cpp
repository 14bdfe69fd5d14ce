#include "cleanup/collect.h"

#include <fmt/format.h>

#include "activate/launch.h"
#include "cleanup/ad_hoc.h"
#include "cleanup/pruning.h"
#include "cleanup/removal.h"
#include "cleanup/sizes.h"
#include "manifest/manifest.h"
#include "os/disk.h"
#include "os/file_in_use.h"
#include "os/interrupt.h"
#include "store/store.h"
#include "util/error.h"

namespace envforge {
namespace {

std::optional<Strings> keys_needed_by(const Generation& generation) {
  try {
    const GenerationRecord record = generation.record_of_all();
    return record.state == GenerationRecord::State::lost ? std::nullopt : std::optional(record.store);
  } catch (const NewerFormat&) {
    return std::nullopt;
  }
}

class Collector {
 public:
  Collector(const Home& home, const CollectOptions& options, Reporter& reporter)
      : home_(home), store_(home), options_(options), reporter_(reporter) {}

  std::vector<Garbage> run() {
    if (!present(home_.root())) return {};
    if (!options_.only) unless_full([&] { collect_ad_hoc(); });
    layers_ = bases_in_use(home_, options_.keep);
    // Users only read the shared store, so nothing here shows which packages they use.
    const bool keeps_packages = home_.is_shared_store() && !options_.shared_packages;
    if (keeps_packages)
      reporter_.note(
          "Keeping every package: this is the shared store, and other users may run them. With --users, gc "
          "frees those that the given users do not need, and --force frees them all");
    // On a full disk, one part may find the room that it needs only after another has freed some.
    for (bool is_last = false;; is_last = true) {
      const std::size_t freed = garbage_.size();
      disk_full_ = nullptr;
      for (const Environment& environment : environments()) collect_environment(environment);
      if (!keeps_packages) unless_full([&] { collect_packages(); });
      unless_full([&] { collect_scratch(); });
      if (!options_.only) unless_full([&] { collect_caches(); });
      if (!options_.dry_run) unless_full([&] { collect_lock_files(); });
      if (!disk_full_) break;
      if (is_last && garbage_.size() == freed) std::rethrow_exception(disk_full_);
    }
    if (first_failure_) std::rethrow_exception(first_failure_);
    if (const std::uint64_t bytes = may_list(home_.rescued()) ? size_of(home_.rescued(), true) : 0; bytes > 0)
      reporter_.note(
          fmt::format("Keeping {} of your own files in {}. Delete them when you have taken what you need",
                      format_bytes(bytes), home_.rescued().string()));
    return std::move(garbage_);
  }

 private:
  /// An exclusive lock that gc does not wait for. A dry run only looks whether it could have it.
  struct Claim {
    bool is_ours = false;
    std::optional<FileLock> lock{};
  };

  [[nodiscard]] Claim claim(const fs::path& file) const {
    if (options_.dry_run) return {!FileLock::is_held(file)};
    try {
      std::optional<FileLock> lock = FileLock::attempt(file, FileLock::Mode::exclusive);
      return {lock.has_value(), std::move(lock)};
    } catch (const Error& error) {
      // If there is no room to make the lock's file, nobody else can have made it.
      if (error.fault() != Fault::disk_full || present(file)) throw;
      return {true};
    }
  }

  void unless_full(const std::function<void()>& work) {
    try {
      work();
    } catch (const Error& error) {
      if (error.fault() != Fault::disk_full) throw;
      disk_full_ = std::current_exception();
    }
  }

  void collect_environment(const Environment& environment) {
    try {
      collect_generations(environment);
    } catch (const NewerFormat& error) {
      reporter_.warn(fmt::format("keeping all of {}, because {}", environment.name(), error.what()));
    }
  }

  void collect_ad_hoc() {
    for (const std::string& name : expired_environments(home_, {})) {
      for (const Generation& generation : Environment(home_, name).generations()) {
        garbage_.push_back({"generation", fmt::format("{}@{}", name, generation.number()),
                            size_of(generation.root(), false)});
        to_delete_.insert(generation.root());
      }
      if (!options_.dry_run) remove_ad_hoc(home_, name, reporter_);
    }
  }

  void collect_scratch() {
    const auto collect = [&](const fs::path& folder) { collect_folder("scratch", folder); };
    if (options_.dry_run) {
      std::ranges::for_each(Scratch::abandoned(home_.scratch()), collect);
    } else {
      Scratch::for_each_abandoned(home_.scratch(), collect);
    }
  }

  void collect_caches() {
    const Claim idle = claim(home_.lock("cache"));
    if (!idle.is_ours) return;
    for (const char* name : {"certificates", "compute", "conda", "downloads", "utf8", "uv"}) {
      if (may_list(home_.cache() / name)) collect_folder("cache", home_.cache() / name);
    }
  }

  /// Those of the environments and the packages that are gone.
  void collect_lock_files() {
    for (const std::string& file : names_in(home_.locks())) {
      std::string_view subject = file;
      const std::string_view kind = take_until(subject, '-');
      const bool is_useless = kind == "project" || kind == "packages" ||
                              (kind == "env" && !present(home_.generations() / subject)) ||
                              ((kind == "pin" || kind == "fetch") && !store_.has(std::string(subject)));
      if (!is_useless) continue;
      if (const Claim unused = claim(home_.lock(file)); unused.is_ours) disk::remove(home_.lock(file));
    }
  }

  /// Removed ones too, whose generations waited for a job.
  [[nodiscard]] std::vector<Environment> environments() const {
    std::vector<Environment> all;
    for (const std::string& name : names_in(home_.generations())) {
      if (manifest::is_valid_name(name)) all.emplace_back(home_, name);
    }
    return all;
  }

  void collect_generations(const Environment& environment) {
    const Claim idle = claim(environment.lock_path());
    if (!idle.is_ours || !environment.is_reachable()) return;
    const std::set<unsigned> kept = kept_numbers(environment, options_.keep);
    unsigned highest = 0;
    for (const Generation& generation : environment.generations()) {
      throw_if_interrupted();
      if (generation.is_complete()) highest = generation.number();
      if (kept.contains(generation.number())) continue;
      const std::string name = fmt::format("{}@{}", environment.name(), generation.number());
      if (const auto layer = layers_.find(generation.root()); layer != layers_.end()) {
        reporter_.note(fmt::format("Keeping {}: it is the base of {}", name, layer->second));
        continue;
      }
      const Claim unused = claim(activate::in_use_path(generation.root()));
      if (!unused.is_ours) {
        reporter_.note(fmt::format("Keeping {}: a job or an activated shell is using it", name));
        continue;
      }
      const Garbage item{"generation", name, size_of(generation.root(), false)};
      try {
        if (!options_.dry_run) delete_generation(home_, environment, generation, reporter_);
        garbage_.push_back(item);
        to_delete_.insert(generation.root());
      } catch (const FileInUse& error) {
        reporter_.note(fmt::format("Keeping part of {} for the next gc: {}", name, error.what()));
      } catch (const Error& error) {
        // One generation that cannot be deleted must not keep everything else.
        if (error.fault() == Fault::disk_full) disk_full_ = std::current_exception();
        if (!first_failure_ && error.fault() != Fault::disk_full) first_failure_ = std::current_exception();
      }
    }
    if (options_.dry_run) return;
    for (const Generation& generation : environment.generations()) {
      if (to_delete_.contains(generation.root())) disk::try_remove(generation.root());
    }
    environment.tidy();
    unless_full([&] { environment.forward_to_current(highest); });
  }

  /// Absent when some environment cannot be read, and so might need anything.
  [[nodiscard]] std::optional<std::set<std::string>> needed_keys() const {
    std::set<std::string> keys;
    for (const Environment& environment : environments()) {
      if (!environment.is_reachable()) {
        reporter_.warn(
            fmt::format("keeping all packages, because {} is at {}, which is missing; mount it, or run "
                        "`envforge remove {}`",
                        environment.name(), environment.prefix().string(), environment.name()));
        return std::nullopt;
      }
      const std::optional<Generation> current = environment.current();
      for (const Generation& generation : environment.generations()) {
        const auto is_kept = [&] {
          return generation.is_complete() || (current && current->root() == generation.root());
        };
        if (to_delete_.contains(generation.root()) || !is_kept()) continue;
        const std::optional<Strings> own = keys_needed_by(generation);
        // Another command may just have removed it.
        if (!own && is_kept()) {
          reporter_.warn(
              fmt::format("keeping all packages, because the records of {0}@{1} cannot be read; `envforge "
                          "verify {0}` says what to do",
                          environment.name(), generation.number()));
          return std::nullopt;
        }
        if (own) keys.insert(own->begin(), own->end());
      }
    }
    return keys;
  }

  // A create pins its packages until its generation is complete. So packages are locked first and
  // generations read after: whatever it needs shows in the one or in the other.
  void collect_packages() {
    constexpr std::size_t batch = 256;  // each lock is an open file
    const Claim all = claim(store_.pin_path_of_all());
    if (!all.is_ours)
      return reporter_.note(
          "Keeping every package for now, because another envforge is in the middle of a large install");
    Strings keys = store_.keys();
    std::erase_if(keys, [&](const std::string& key) {
      return options_.spared.contains(key) || (options_.only && !options_.only->contains(key));
    });
    for (std::size_t start = 0; start < keys.size(); start += batch) {
      std::map<std::string, Claim> unpinned;
      for (std::size_t i = start; i < std::min(start + batch, keys.size()); ++i) {
        if (Claim pin = claim(store_.pin_path(keys[i])); pin.is_ours)
          unpinned.emplace(keys[i], std::move(pin));
      }
      const auto needed = needed_keys();
      if (!needed) return;
      Strings unneeded;
      for (const auto& entry : unpinned) {
        throw_if_interrupted();
        if (needed->contains(entry.first) || !store_.has(entry.first)) continue;
        garbage_.push_back({"package", entry.first, size_of(store_.files(entry.first), true)});
        if (options_.dry_run) continue;
        store_.rescue_changes(entry.first, reporter_);
        unneeded.push_back(entry.first);
      }
      store_.discard(unneeded);
    }
  }

  void collect_folder(const std::string& kind, const fs::path& folder) {
    if (const std::uint64_t bytes = size_of(folder, true); bytes > 0)
      garbage_.push_back({kind, folder.filename(), bytes});
    if (!options_.dry_run) disk::remove(folder);
  }

  const Home& home_;
  store::Store store_;
  const CollectOptions& options_;
  Reporter& reporter_;
  std::map<fs::path, std::string> layers_;
  std::set<fs::path> to_delete_;
  std::vector<Garbage> garbage_;
  std::exception_ptr disk_full_;
  std::exception_ptr first_failure_;
};

}  // namespace

std::vector<Garbage> collect_garbage(const Home& home, const CollectOptions& options, Reporter& reporter) {
  return Collector(home, options, reporter).run();
}

}  // namespace envforge
