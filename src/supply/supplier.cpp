#include "supply/supplier.h"

#include <fmt/format.h>

#include "clients/conda.h"
#include "clients/origins.h"
#include "fetch/unpack.h"
#include "fetch/wheel.h"
#include "os/conventions.h"
#include "os/disk.h"
#include "os/system.h"

namespace envforge {

namespace {

/// Of the files in a conda package's info/ folder, only the licences are of use. One of the others is written
/// by micromamba, and may hold a server's token.
void remove_conda_metadata(const Package& package, const fs::path& tree) {
  if (package.is_from(Registry::nvidia) || !link_target(tree / "info").empty()) return;
  for (const std::string& name : names_in(tree / "info")) {
    if (name != "licenses") disk::remove(tree / "info" / name);
  }
}

/// micromamba unpacked this tree, so its links have not had the check that our own unpacking makes.
void require_contained_links(const fs::path& tree, const std::string& archive) {
  for (const std::string& path : files_under(tree)) {
    const fs::path target = link_target(tree / path);
    if (!target.empty() && !fetch::link_stays_inside(path, target.string()))
      throw fetch::BadArchive(archive, fmt::format("the link {} leads outside its folder", path));
  }
}

/// It is empty if there is none that uv accepts, as on Red Hat 8, whose Python is 3.6.
fs::path system_python() {
  constexpr const char* path = "/usr/bin/python3";
  if (on_windows || !is_file(path)) return {};
  const std::string name = real_path(path).filename();
  return name.starts_with("python") && Version::leading(name.substr(6)) >= Version("3.8") ? path : "";
}

/// A package has a lock file open, and a second one while it is fetched. Downloads need files too.
std::size_t most_locks() {
  return allow_many_open_files() / 4;
}

/// Adds up the progress of several downloads.
class SharedTask {
 public:
  SharedTask(Reporter& reporter, const Packages& wheels) {
    if (total_size(wheels) > 0) task_.emplace(reporter, label_of_wheels(wheels), total_size(wheels));
  }

  /// The function with which one download reports its own bytes.
  std::function<void(std::uint64_t)> part() {
    return [this, own = std::uint64_t{0}](std::uint64_t bytes) mutable {
      if (task_) task_->reached(done_ += bytes - std::exchange(own, bytes));
    };
  }

 private:
  std::optional<Task> task_;
  std::atomic<std::uint64_t> done_ = 0;
};

}  // namespace

Strings store_keys(const lock::Entry& entry) {
  Strings keys;
  for (const Package& package : entry.cuda) keys.push_back(store::key_of(package));
  // An interpreter that served only to install wheels is not needed afterwards.
  if (!entry.choice.stack.python.empty()) keys.push_back(store::key_of(entry.interpreter));
  if (!entry.toolchain.empty()) keys.push_back(store::key_of(entry.toolchain));
  return keys;
}

bool Supplier::is_intact(const std::string& key) const {
  return store_.damage(key, depth_).empty();
}

FileLock Supplier::lock_for_fetching(const std::string& key, const std::string& label) const {
  return FileLock::wait(store_.fetch_path(key), FileLock::Mode::exclusive, clients_.reporter(),
                        "fetching " + label);
}

/// The first look for a key changes this object, so find_missing takes it before any job can be running.
void Supplier::look_for(const Strings& keys) {
  Strings own;
  for (const std::string& key : keys) {
    if (ready_.contains(key)) continue;
    ready_[key] = store_.borrow(key, depth_, clients_.reporter());
    if (ready_[key]) continue;
    const fs::path pin = pins_.size() < most_locks() ? store_.pin_path(key) : store_.pin_path_of_all();
    if (!pins_.contains(pin))
      pins_.emplace(pin,
                    FileLock::wait(pin, FileLock::Mode::shared, clients_.reporter(), "collecting garbage"));
    own.push_back(key);
  }
  pool_.for_each(own.size(), [&](std::size_t i) { ready_.at(own[i]) = is_intact(own[i]); });
}

bool Supplier::is_ready(const std::string& key) {
  if (!ready_.contains(key)) look_for({key});
  return ready_.at(key);
}

MissingPackages Supplier::find_missing(const lock::Entry& entry, const Packages& wheels) {
  const Home& home = clients_.home();
  if (!home.shared_store().empty() && !home.is_shared_store() && !may_list(home.shared_store()))
    clients_.reporter().warn(
        fmt::format("the shared store {} is missing or cannot be read, so nothing is taken from it",
                    home.shared_store().string()));

  // An earlier generation of this same command may have fetched some.
  for (auto& [key, ready] : ready_) ready = ready || is_intact(key);
  Packages packages = entry.cuda;
  packages.insert(packages.end(), wheels.begin(), wheels.end());
  std::ranges::sort(packages, std::greater(), &Package::size);
  Strings keys = store_keys(entry);
  for (const Package& package : packages) keys.push_back(store::key_of(package));
  look_for(keys);

  MissingPackages missing;
  for (const Package& package : packages) {
    if (is_ready(store::key_of(package))) continue;
    (package.is_python() ? missing.wheels : missing.archives).push_back(package);
    missing.bytes += package.size();
    if (store_.has(store::key_of(package)))
      clients_.reporter().warn(fmt::format("the store's copy of {} {} has been changed; fetching it again",
                                           package.name, package.version));
  }
  const auto count_if_missing = [&](const Packages& prefix) {
    if (!is_ready(store::key_of(prefix))) missing.bytes_of_prefixes += total_size(prefix);
  };
  if (!entry.choice.stack.python.empty() || !missing.wheels.empty()) count_if_missing(entry.interpreter);
  if (!entry.toolchain.empty()) count_if_missing(entry.toolchain);
  missing.bytes += missing.bytes_of_prefixes;
  return missing;
}

void Supplier::install_prefix(const Packages& packages, const std::string& label) {
  const std::string key = store::key_of(packages);
  const FileLock fetching = lock_for_fetching(key, label);
  if (is_intact(key)) return;

  const Scratch work(clients_.home().scratch());
  Packages direct;
  Packages by_micromamba;
  for (const Package& package : packages)
    (clients_.downloads_itself(package) ? direct : by_micromamba).push_back(package);
  std::vector<fs::path> archives;
  for (const Package& package : direct) archives.push_back(work.path() / "archives" / package.file().path);
  pool_.for_each(direct.size(), [&](std::size_t i) {
    clients_.downloader().save(clients_.locations().expected_file(direct[i]), archives[i], pool_.stopping());
  });
  if (!by_micromamba.empty())
    std::ranges::copy(download_conda(clients_, by_micromamba, work.path(), pool_),
                      std::back_inserter(archives));
  const Task task(clients_.reporter(), "Installing " + label);
  install_conda(clients_, archives, work.path(), store_.files(key));
  store_.rescue_changes(key, clients_.reporter());
  store_.publish(key, work.path() / "prefix", {}, pool_);
}

fs::path Supplier::native_interpreter(const Version& python) {
  if (native_interpreters_.contains(python)) return native_interpreters_.at(python);
  const CondaAnswer answer =
      solve_with_micromamba(clients_, {python_spec(python)}, Platform::of_this_program());
  if (!answer.records) throw failure(answer.why, "run this on a machine of the lock's own platform");
  return native_interpreters_[python] = interpreter(answer.packages());
}

fs::path Supplier::interpreter_to_run(const lock::Entry& entry) {
  return entry.platform.is_native() ? interpreter(entry.interpreter)
                                    : native_interpreter(entry.python_series());
}

fs::path Supplier::any_interpreter(const Version& python) {
  const fs::path own = system_python();
  return own.empty() ? native_interpreter(python) : own;
}

fs::path Supplier::interpreter(const Packages& packages) {
  if (!is_ready(store::key_of(packages))) install_prefix(packages, "the interpreter");
  return python_of_conda(store_.files(store::key_of(packages)));
}

fs::path Supplier::make_once(const std::string& key, const std::function<void(const fs::path&)>& make) {
  if (is_ready(key)) return store_.files(key);
  const FileLock fetching = lock_for_fetching(key, key);
  if (!is_intact(key)) {
    const Scratch work(clients_.home().scratch());
    disk::make_folders(work.path() / "tree");
    make(work.path() / "tree");
    store_.publish(key, work.path() / "tree", {}, pool_);
  }
  return store_.files(key);
}

std::vector<FileLock> Supplier::lock_missing(Packages& packages) const {
  // Every command takes these locks in the same order, so that no two of them wait for each other.
  std::ranges::sort(packages, {}, &Package::content_id);
  std::vector<FileLock> fetching;
  for (const Package& package : packages)
    fetching.push_back(lock_for_fetching(store::key_of(package), package.name));
  std::erase_if(packages, [&](const Package& package) { return is_intact(store::key_of(package)); });
  std::ranges::sort(packages, std::greater(), &Package::size);
  return fetching;
}

void Supplier::stream_archive(const Package& package) {
  const std::string key = store::key_of(package);
  const FileLock fetching = lock_for_fetching(key, package.name);
  if (is_intact(key)) return;

  const Scratch work(clients_.home().scratch());
  const fs::path tree = work.path() / "tree";
  Listing listing;
  const auto unpack = [&](fetch::Stream& bytes) {
    disk::remove(tree);
    listing = fetch::unpack(bytes, package.file_name(), tree, fetch::Limits::for_size(package.size()));
  };
  clients_.downloader().stream(clients_.locations().expected_file(package), unpack, pool_.stopping());
  remove_conda_metadata(package, tree);
  store_.publish(key, tree, listing, pool_);
}

void Supplier::take_from_micromamba(Packages packages) {
  const std::vector<FileLock> fetching = lock_missing(packages);
  if (packages.empty()) return;
  const Scratch work(clients_.home().scratch());
  GrowingFiles growing(work.path(), {".conda", ".tar.bz2", ".partial", ".part"});
  const std::vector<fs::path> archives =
      download_conda(clients_, packages, work.path(), pool_, [&] { growing.look(); });
  const Task task(clients_.reporter(), "Adding them to the store");
  pool_.for_each(archives.size(), [&](std::size_t i) { disk::remove(archives[i]); });
  std::vector<store::NewEntry> entries;
  for (std::size_t i = 0; i < packages.size(); ++i)
    entries.push_back({store::key_of(packages[i]), unpacked_beside(archives[i]),
                       hashed_while_written(growing, unpacked_beside(archives[i]))});
  pool_.for_each(packages.size(), [&](std::size_t i) {
    const fs::path& tree = entries[i].tree;
    remove_conda_metadata(packages[i], tree);
    require_contained_links(tree, packages[i].file_name());
    for (const auto& file : entries[i].known) {
      if (is_file(tree / file.first))
        disk::make_read_only(tree / file.first, status_of(tree / file.first).executable);
    }
  });
  store_.publish(entries, pool_);
}

/// Returns false if only uv can unpack it.
bool Supplier::stream_wheel(const Package& package, const std::function<void(std::uint64_t)>& on_progress) {
  const std::string key = store::key_of(package);
  const FileLock fetching = lock_for_fetching(key, package.name);
  if (is_intact(key)) return true;
  const Scratch work(clients_.home().scratch());
  const fs::path tree = work.path() / "tree";
  try {
    const Listing listing = unpack_locked_wheel(clients_, package, tree, pool_.stopping(), on_progress);
    store_.publish(key, tree, listing, pool_);
    return true;
  } catch (const fetch::NotStreamable& odd) {
    clients_.reporter().detail(odd.what());
    return false;
  }
}

void Supplier::take_from_uv(Packages wheels, const Indexes& indexes, const WheelTarget& target) {
  const std::vector<FileLock> fetching = lock_missing(wheels);
  if (wheels.empty()) return;
  const Scratch work(clients_.home().scratch());
  std::vector<UnpackedWheel> unpacked = unpack_with_uv(clients_, wheels, indexes, target, work.path(), pool_);
  const Stage stage(clients_.reporter(), "Adding them to the store");
  std::vector<store::NewEntry> entries;
  for (std::size_t i = 0; i < wheels.size(); ++i)
    entries.push_back({store::key_of(wheels[i]), unpacked[i].folder, std::move(unpacked[i].listing)});
  store_.publish(entries, pool_);
}

void Supplier::fetch(const lock::Entry& entry, const MissingPackages& missing, const Indexes& indexes) {
  Packages streamed;
  Packages streamed_wheels;
  Packages by_micromamba;
  Packages by_uv;
  for (const Package& package : missing.archives)
    (clients_.downloads_itself(package) ? streamed : by_micromamba).push_back(package);
  for (const Package& wheel : missing.wheels)
    (can_stream(clients_, wheel) ? streamed_wheels : by_uv).push_back(wheel);
  streamed.insert(streamed.end(), streamed_wheels.begin(), streamed_wheels.end());
  // Starting with the largest means that no thread is left alone with a big archive at the end.
  std::ranges::sort(streamed, std::greater(), &Package::size);
  const bool needs_python = !entry.choice.stack.python.empty() || !by_uv.empty();

  SharedTask task(clients_.reporter(), streamed_wheels);
  std::vector<char> needs_uv(streamed.size());
  std::vector<std::function<void()>> jobs;
  if (!entry.toolchain.empty() && !is_ready(store::key_of(entry.toolchain)))
    jobs.emplace_back([&] { install_prefix(entry.toolchain, "the host compiler"); });
  // uv needs a Python even to unpack wheels. With the system's, it need not wait for the environment's.
  if (!by_uv.empty() && !is_ready(store::key_of(entry.interpreter)) && !system_python().empty()) {
    jobs.emplace_back(
        [&] { take_by_index_from_uv(by_uv, indexes, target_for(entry.python_series(), entry.platform)); });
    jobs.emplace_back([&] { interpreter(entry.interpreter); });
  } else if (needs_python) {
    jobs.emplace_back([&] { take_by_index_from_uv(by_uv, indexes, target_for(entry, by_uv)); });
  }
  if (!by_micromamba.empty()) jobs.emplace_back([&] { take_from_micromamba(by_micromamba); });
  for (std::size_t i = 0; i < streamed.size(); ++i) {
    jobs.emplace_back([&, i] {
      if (!streamed[i].is_python()) return stream_archive(streamed[i]);
      needs_uv[i] = static_cast<char>(!stream_wheel(streamed[i], task.part()));
    });
  }
  pool_.for_each(jobs.size(), [&](std::size_t i) { jobs[i](); });

  Packages odd_wheels;
  for (std::size_t i = 0; i < streamed.size(); ++i) {
    if (needs_uv[i] != 0) odd_wheels.push_back(streamed[i]);
  }
  if (!odd_wheels.empty()) take_by_index_from_uv(odd_wheels, indexes, target_for(entry, odd_wheels));
}

void Supplier::fetch_wheels(Packages wheels, const Indexes& indexes, const Version& python,
                            const Platform& platform) {
  std::erase_if(wheels, [&](const Package& wheel) {
    return is_ready(store::key_of(wheel)) ||
           (can_stream(clients_, wheel) && stream_wheel(wheel, [](std::uint64_t /*bytes*/) {}));
  });
  if (!wheels.empty()) take_by_index_from_uv(wheels, indexes, target_for(python, platform));
}

WheelTarget Supplier::target_for(const Version& python, const Platform& platform) {
  return {any_interpreter(python),
          {"--python-platform", platform.uv_name(), "--python-version", python.first(2).text() + ".99"}};
}

/// Installs the entry's interpreter too.
WheelTarget Supplier::target_for(const lock::Entry& entry, const Packages& wheels) {
  const fs::path own = interpreter(entry.interpreter);
  return entry.platform.is_native() || wheels.empty() ? WheelTarget{own}
                                                      : target_for(entry.python_series(), entry.platform);
}

void Supplier::take_by_index_from_uv(const Packages& wheels, const Indexes& indexes,
                                     const WheelTarget& target) {
  const std::vector<Packages> groups = wheels_by_origin(clients_, indexes, wheels);
  const auto at_once = static_cast<std::ptrdiff_t>(
      std::max<std::size_t>(1, most_locks() / std::max<std::size_t>(1, groups.size())));
  pool_.for_each(groups.size(), [&](std::size_t i) {
    for (auto first = groups[i].begin(); first != groups[i].end();) {
      const auto last = first + std::min(at_once, groups[i].end() - first);
      take_from_uv({std::exchange(first, last), last}, indexes, target);
    }
  });
}

}  // namespace envforge
