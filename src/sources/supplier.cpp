#include "sources/supplier.h"

#include <fmt/format.h>

#include "fetch/unpack.h"
#include "os/disk.h"
#include "os/parallel.h"
#include "sources/conda.h"
#include "sources/pypi.h"

namespace envforge::sources {
namespace {

/// A little more than real stacks need, counting the archives that micromamba holds while it unpacks.
constexpr std::uint64_t expansion = 3;

/// Of conda's own records only the licences are of use. One is micromamba's, and may hold a server's token.
void remove_conda_metadata(const lock::Package& package, const fs::path& tree) {
  for (const std::string& name :
       package.registry == lock::Registry::conda_forge ? names_in(tree / "info") : Strings()) {
    if (name != "licenses" && link_target(tree / "info").empty()) disk::remove(tree / "info" / name);
  }
}

/// Another program unpacked this tree, so it gets the scrutiny that ours get while they are written.
void require_contained_links(const fs::path& tree, const std::string& archive) {
  for (const std::string& path : files_under(tree)) {
    const fs::path target = link_target(tree / path);
    if (!target.empty() && !fetch::link_stays_inside(path, target.string()))
      throw fetch::BadArchive(archive, fmt::format("the link {} leads outside its folder", path));
  }
}

}  // namespace

void Supplier::pin(const std::string& key) {
  if (!pins_.contains(key))
    pins_.emplace(key, FileLock::wait(store_.pin_path(key), FileLock::Mode::shared, clients_.reporter(),
                                      "collecting garbage"));
}

bool Supplier::is_intact(const std::string& key) const {
  return store_.damage(key, depth_).empty();
}

FileLock Supplier::claim(const std::string& key, const std::string& label) const {
  return FileLock::wait(store_.fetch_path(key), FileLock::Mode::exclusive, clients_.reporter(),
                        "fetching " + label);
}

fs::path Supplier::interpreter(const lock::Packages& packages, const std::function<void()>& use) {
  const std::string key = store::key_of(packages);
  std::optional<FileLock> claimed;
  if (!store_.borrow(key, depth_, clients_.reporter())) {
    pin(key);
    claimed = claim(key, "the interpreter");
  }
  if (!claimed || is_intact(key)) {
    claimed.reset();
    use();
    return store_.files(key);
  }
  const Scratch work(clients_.home().scratch());
  std::vector<fs::path> archives;
  if (clients_.locations().mirror.empty()) {
    archives = download_conda(clients_, packages, work.path());
  } else {
    for (const lock::Package& package : packages) archives.push_back(work.path() / "archives" / package.file);
    for_each_parallel(packages.size(), 4, [&](std::size_t i, const std::atomic<bool>& stop) {
      clients_.downloader().save(clients_.locations().wanted(packages[i]), archives[i], stop);
    });
  }
  {
    const Task task(clients_.reporter(),
                    key.starts_with("gcc") ? "Installing the host compiler" : "Installing the interpreter");
    install_conda(clients_, archives, work.path(), store_.files(key));
  }
  store_.publish_in_use(key, work.path() / "prefix", use);
  return store_.files(key);
}

void Supplier::announce(const lock::Entry& entry, const lock::Packages& missing,
                        const fs::path& destination) const {
  std::uint64_t shared = lock::total_size(missing);
  const bool needs_interpreter =
      !entry.choice.stack.python.empty() || std::ranges::any_of(missing, &lock::Package::from_python_index);
  if (needs_interpreter && !store_.has(store::key_of(entry.interpreter)))
    shared += lock::total_size(entry.interpreter);
  if (!entry.toolchain.empty() && !store_.has(store::key_of(entry.toolchain)))
    shared += lock::total_size(entry.toolchain);
  const std::uint64_t own = lock::total_size(entry.python);
  Reporter& reporter = clients_.reporter();
  if (shared + own == 0) {
    reporter.note("Nothing to download: the store has every package");
  } else {
    reporter.note(fmt::format("Download: {}{}. Disk: about {}", own > 0 ? "up to " : "",
                              format_bytes(shared + own), format_bytes((shared + own) * expansion)));
  }
  reporter.note(
      "CUDA and cuDNN are NVIDIA's, and using them means accepting its licence terms: "
      "https://docs.nvidia.com/cuda/eula/\nThe full texts will be in the environment's licenses/ folder");
  disk::require_space(clients_.home().root(), (shared + own) * expansion);
  disk::require_space(destination, own * expansion);
}

void Supplier::stream_archive(const lock::Package& package, const std::atomic<bool>& stop) const {
  const std::string key = store::key_of(package);
  const FileLock claimed = claim(key, package.name);
  if (is_intact(key)) return;
  const Scratch work(clients_.home().scratch());
  const fs::path tree = work.path() / "tree";
  Listing listing;
  const auto unpack = [&](fetch::Stream& bytes) {
    disk::remove(tree);
    listing = fetch::unpack(bytes, package.file_name(), tree, fetch::Limits::for_size(package.size));
  };
  clients_.downloader().stream(clients_.locations().wanted(package), unpack, stop);
  remove_conda_metadata(package, tree);
  store_.publish(key, tree, listing);
}

void Supplier::take_from_micromamba(lock::Packages packages) const {
  // Claimed in one order by everyone, so that no two commands wait for each other.
  std::ranges::sort(packages, {}, &lock::Package::sha256);
  std::vector<FileLock> claims;
  for (const lock::Package& package : packages) claims.push_back(claim(store::key_of(package), package.name));
  std::erase_if(packages, [&](const lock::Package& package) { return is_intact(store::key_of(package)); });
  if (packages.empty()) return;
  const Scratch work(clients_.home().scratch());
  std::ranges::sort(packages, std::greater(), &lock::Package::size);
  const std::vector<fs::path> archives = download_conda(clients_, packages, work.path());
  const Task task(clients_.reporter(), "Adding them to the store");
  for (const fs::path& archive : archives) disk::remove(archive);
  for_each_parallel(packages.size(), busy_threads(), [&](std::size_t i, const std::atomic<bool>& /*stop*/) {
    const fs::path tree = unpacked_beside(archives[i]);
    remove_conda_metadata(packages[i], tree);
    require_contained_links(tree, packages[i].file_name());
    store_.publish(store::key_of(packages[i]), tree);
  });
}

void Supplier::install_wheel(const lock::Package& package, const fs::path& python) const {
  const std::string key = store::key_of(package);
  const FileLock claimed = claim(key, package.name);
  if (is_intact(key)) return;
  const Scratch work(clients_.home().scratch());
  const fs::path tree = work.path() / "tree";
  install_pip(clients_, {package}, {python, tree, "", {}});
  disk::remove(tree / ".lock");
  store_.publish(key, tree);
}

void Supplier::install_wheels(const lock::Packages& packages, const fs::path& python) const {
  // uv does not say how far it is, so this advances a wheel at a time.
  Task task(clients_.reporter(), counted(packages.size(), "NVIDIA wheel"), lock::total_size(packages));
  std::atomic<std::uint64_t> done = 0;
  for_each_parallel(packages.size(), busy_threads(), [&](std::size_t i, const std::atomic<bool>& /*stop*/) {
    install_wheel(packages[i], python);
    task.reached(done += packages[i].size);
  });
}

void Supplier::supply(const lock::Entry& entry, const fs::path& destination,
                      const std::function<void()>& use_interpreter) {
  lock::Packages missing;
  for (const lock::Package& package : entry.cuda) {
    if (store_.borrow(store::key_of(package), depth_, clients_.reporter())) continue;
    pin(store::key_of(package));
    if (is_intact(store::key_of(package))) continue;
    missing.push_back(package);
    if (store_.has(store::key_of(package)))
      clients_.reporter().warn(fmt::format("the store's copy of {} {} has been changed; fetching it again",
                                           package.name, package.version));
  }
  if (const fs::path& shared = clients_.home().shared_store();
      !shared.empty() && !clients_.home().is_shared_store() && !may_list(shared))
    clients_.reporter().warn(fmt::format(
        "the shared store {} is missing or cannot be read, so nothing is taken from it", shared.string()));
  for (const lock::Packages* prefix : {&entry.interpreter, &entry.toolchain}) {
    // Now, so that the threads below change nothing of this object.
    if (!prefix->empty() && !store_.borrow(store::key_of(*prefix), depth_, clients_.reporter()))
      pin(store::key_of(*prefix));
  }
  announce(entry, missing, destination);
  // Largest first, so that no thread is left alone with a big archive at the end.
  std::ranges::sort(missing, std::greater(), &lock::Package::size);
  lock::Packages wheels;
  lock::Packages direct;
  lock::Packages by_micromamba;
  for (const lock::Package& package : missing) {
    if (package.from_python_index()) {
      wheels.push_back(package);
    } else {
      (clients_.locations().is_direct(package) ? direct : by_micromamba).push_back(package);
    }
  }
  // Python packages end with work for a single core, which is best done while the libraries still arrive.
  const bool has_python = !entry.choice.stack.python.empty();
  const auto at_background_priority = [&](const std::function<void()>& job) {
    has_python ? run_at_low_priority(job) : job();
  };
  // What waits for a client goes first, each on a thread beyond those that unpack.
  std::vector<std::function<void()>> chains;
  if (!wheels.empty() || has_python) {
    chains.emplace_back([&] {
      interpreter(entry.interpreter, [&] {
        for_each_parallel(2, 2, [&](std::size_t i, const std::atomic<bool>& /*stop*/) {
          if (i == 0 && has_python) use_interpreter();
          if (i == 1 && !wheels.empty())
            at_background_priority([&] {
              install_wheels(wheels, store_.files(store::key_of(entry.interpreter)) / "bin/python");
            });
        });
      });
    });
  }
  if (!entry.toolchain.empty()) chains.emplace_back([&] { interpreter(entry.toolchain); });
  if (!by_micromamba.empty())
    chains.emplace_back([&] { at_background_priority([&] { take_from_micromamba(by_micromamba); }); });
  const auto threads = static_cast<unsigned>(chains.size()) + busy_threads();
  for_each_parallel(chains.size() + direct.size(), threads,
                    [&](std::size_t i, const std::atomic<bool>& stop) {
                      if (i < chains.size()) return chains[i]();
                      at_background_priority([&] { stream_archive(direct[i - chains.size()], stop); });
                    });
}

}  // namespace envforge::sources
