#include "sources/supplier.h"

#include <fmt/format.h>

#include "fetch/unpack.h"
#include "os/disk.h"
#include "sources/conda.h"
#include "sources/pypi.h"

namespace envforge::sources {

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

void run_job(bool low_priority, const std::function<void()>& job) {
  low_priority ? run_at_low_priority(job) : job();
}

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

/// The first call for a key changes this object, so find_missing makes it before any job can be running.
bool Supplier::is_ready(const std::string& key) {
  if (const auto known = ready_.find(key); known != ready_.end()) return known->second;
  if (store_.borrow(key, depth_, clients_.reporter())) return ready_[key] = true;
  pins_.emplace(key, FileLock::wait(store_.pin_path(key), FileLock::Mode::shared, clients_.reporter(),
                                    "collecting garbage"));
  return ready_[key] = is_intact(key);
}

MissingPackages Supplier::find_missing(const lock::Entry& entry) {
  const Home& home = clients_.home();
  if (!home.shared_store().empty() && !home.is_shared_store() && !may_list(home.shared_store()))
    clients_.reporter().warn(
        fmt::format("the shared store {} is missing or cannot be read, so nothing is taken from it",
                    home.shared_store().string()));

  // An earlier generation of this same command may have fetched some.
  for (auto& [key, ready] : ready_) ready = ready || is_intact(key);
  MissingPackages missing;
  for (const Package& package : entry.cuda) {
    if (is_ready(store::key_of(package))) continue;
    (package.is_python() ? missing.wheels : missing.archives).push_back(package);
    missing.store_bytes += package.size();
    if (store_.has(store::key_of(package)))
      clients_.reporter().warn(fmt::format("the store's copy of {} {} has been changed; fetching it again",
                                           package.name, package.version));
  }
  // Starting with the largest means that no thread is left alone with a big archive at the end.
  for (Packages* list : {&missing.archives, &missing.wheels})
    std::ranges::sort(*list, std::greater(), &Package::size);

  const auto count_if_missing = [&](const Packages& packages) {
    if (!is_ready(store::key_of(packages)) && !store_.has(store::key_of(packages)))
      missing.store_bytes += total_size(packages);
  };
  if (!entry.choice.stack.python.empty() || !missing.wheels.empty()) count_if_missing(entry.interpreter);
  if (!entry.toolchain.empty()) count_if_missing(entry.toolchain);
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
  store_.publish(key, work.path() / "prefix", {}, pool_);
}

fs::path Supplier::interpreter(const Packages& packages) {
  if (!is_ready(store::key_of(packages))) install_prefix(packages, "the interpreter");
  return store_.files(store::key_of(packages)) / "bin/python";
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

void Supplier::start_compiler(const Packages& packages) {
  if (!packages.empty() && !is_ready(store::key_of(packages)))
    pool_.start([this, packages] { install_prefix(packages, "the host compiler"); });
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
  // Every command takes these locks in the same order, so that no two of them wait for each other.
  std::ranges::sort(packages, {}, &Package::content_id);
  std::vector<FileLock> fetching;
  for (const Package& package : packages)
    fetching.push_back(lock_for_fetching(store::key_of(package), package.name));
  std::erase_if(packages, [&](const Package& package) { return is_intact(store::key_of(package)); });
  if (packages.empty()) return;

  const Scratch work(clients_.home().scratch());
  std::ranges::sort(packages, std::greater(), &Package::size);
  const std::vector<fs::path> archives = download_conda(clients_, packages, work.path(), pool_);
  const Task task(clients_.reporter(), "Adding them to the store");
  for (const fs::path& archive : archives) disk::remove(archive);
  pool_.for_each(packages.size(), [&](std::size_t i) {
    const fs::path tree = unpacked_beside(archives[i]);
    remove_conda_metadata(packages[i], tree);
    require_contained_links(tree, packages[i].file_name());
    store_.publish(store::key_of(packages[i]), tree, {}, pool_);
  });
}

void Supplier::start_archives(const Packages& packages, bool low_priority) {
  Packages direct;
  Packages by_micromamba;
  for (const Package& package : packages)
    (clients_.downloads_itself(package) ? direct : by_micromamba).push_back(package);
  if (!by_micromamba.empty())
    pool_.start([=, this] { run_job(low_priority, [&] { take_from_micromamba(by_micromamba); }); });
  for (const Package& package : direct)
    pool_.start([=, this] { run_job(low_priority, [&] { stream_archive(package); }); });
}

void Supplier::install_wheel(const Package& package, const fs::path& python) {
  const std::string key = store::key_of(package);
  const FileLock fetching = lock_for_fetching(key, package.name);
  if (is_intact(key)) return;

  const Scratch work(clients_.home().scratch());
  const fs::path tree = work.path() / "tree";
  install_pip(clients_, {package},
              {.python = python, .target = tree, .indexes = Indexes::of(clients_.locations(), package)},
              pool_);

  store_.publish(key, tree, {}, pool_);
}

void Supplier::start_wheels(const Packages& packages, const fs::path& python, bool low_priority) {
  if (packages.empty()) return;
  pool_.start([=, this] {
    // uv does not say how far it has come, so the progress moves one wheel at a time.
    Task task(clients_.reporter(), counted(packages.size(), "NVIDIA wheel"), total_size(packages));
    std::atomic<std::uint64_t> done = 0;
    pool_.for_each(packages.size(), [&](std::size_t i) {
      run_job(low_priority, [&] { install_wheel(packages[i], python); });
      task.reached(done += packages[i].size());
    });
  });
}

}  // namespace envforge::sources
