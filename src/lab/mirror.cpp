#include "lab/mirror.h"

#include <fmt/format.h>

#include <mutex>
#include <set>

#include "clients/conda.h"
#include "clients/direct.h"
#include "lab/mirror_indexes.h"
#include "os/disk.h"
#include "os/file_hash.h"
#include "supply/pip_files.h"
#include "util/hash.h"
#include "util/url.h"

namespace envforge::lab {
namespace {

class MirrorFiller {
 public:
  MirrorFiller(const fs::path& folder, Supplier& supplier)
      : folder_(folder),
        supplier_(supplier),
        clients_(supplier.clients()),
        only_writer_(FileLock::wait(folder / ".lock", FileLock::Mode::exclusive, clients_.reporter(),
                                    "filling this mirror")),
        incoming_(folder / ".incoming") {
    disk::remove(incoming_);
    disk::make_folders(incoming_);
    for (const std::string& hash : words(try_read_file(folder_ / list_of_hashes).value_or("")))
      wheel_hashes_.insert(hash);
  }
  MirrorFiller(const MirrorFiller&) = delete;
  MirrorFiller& operator=(const MirrorFiller&) = delete;
  ~MirrorFiller() { disk::try_remove(incoming_); }

  void add(const lock::Entry& entry, const plan::Matrix& matrix, const manifest::Request& request,
           const InstallTemporarily& install_temporarily) {
    Packages direct;
    Packages by_micromamba;
    Packages by_pip;
    for (const Package& package : missing_of(entry))
      (clients_.downloads_itself(package) ? direct : (package.is_python() ? by_pip : by_micromamba))
          .push_back(package);
    disk::require_space(folder_, total_size(direct) + total_size(by_micromamba) + total_size(by_pip));
    supplier_.pool().for_each(direct.size(), [&](std::size_t i) {
      clients_.downloader().save(clients_.locations().expected_file(direct[i]),
                                 incoming_ / direct[i].file().sha256, supplier_.pool().stopping());
      publish_package(incoming_ / direct[i].file().sha256, direct[i]);
    });
    if (!by_micromamba.empty()) add_conda(by_micromamba);

    const plan::Candidate rows = plan::look_up(matrix, entry.choice.stack, entry.platform);
    const Indexes indexes = Indexes::of(matrix, rows, request);
    Packages extensions;
    Packages others;
    for (const Package& package : by_pip)
      (has(entry.extensions, package.name) ? extensions : others).push_back(package);
    add_indexed(others, entry, indexes);
    if (!entry.platform.is_native() && !entry.extensions.empty()) {
      warn_of_missing(entry, "the wheels of " + join(entry.extensions, ", "));
    } else if (!extensions.empty()) {
      const BuildEnvironment environment = install_temporarily(entry);
      add_pip(extensions, indexes, environment.python, environment.env, {});
    }
    for (const Package& package : entry.python) {
      if (has(entry.extensions, package.name)) {
        if (!entry.platform.is_native()) continue;
        add_extension(package, {matrix, entry, request, clients_.locations()},
                      [&] { return install_temporarily(entry); });
      } else if (package.is_direct()) {
        add_remote(package, entry);
      } else if (package.is_source()) {
        add_built(package, entry, has(rows.trusted_source_packages(), package.name));
      }
    }
    if (!entry.interpreter.empty() || !entry.toolchain.empty()) {
      for (const char* tool : {"micromamba", "uv"}) add_tool(tool, entry);
    }
    copy_nvidia_indexes(folder_, entry, rows, clients_);
    remember_hashes(entry);
  }

  [[nodiscard]] const MirrorChanges& changes() const { return changes_; }

 private:
  bool is_there(const std::string& path, const std::string& sha256) {
    const bool exists = present(folder_ / path);
    const std::string found = exists ? sha256_of_file(folder_ / path) : "";
    const bool intact = exists && found == sha256;
    const std::lock_guard lock(mutex_);
    changes_.verified += intact ? 1 : 0;
    if (exists && !intact && !wheel_hashes_.contains(found)) changes_.replaced.push_back(path);
    return intact;
  }

  /// Two indexes may have different wheels of one name. The mirror's list of hashes tells another lock's
  /// wheel from a damaged file.
  [[nodiscard]] bool is_taken_by_other_build(const Package& package) const {
    const fs::path file = folder_ / package.mirror_path();
    if (!package.is_python() || !present(file)) return false;
    const std::string sha256 = sha256_of_file(file);
    return sha256 != package.file().sha256 && wheel_hashes_.contains(sha256);
  }

  void remember_hashes(const lock::Entry& entry) {
    const std::size_t known = wheel_hashes_.size();
    for (const Package& package : entry.packages()) {
      if (package.is_python() && !package.is_direct()) wheel_hashes_.insert(package.file().sha256);
    }
    if (wheel_hashes_.size() == known) return;
    disk::make_folders((folder_ / list_of_hashes).parent_path());
    disk::replace_file(folder_ / list_of_hashes,
                       join({wheel_hashes_.begin(), wheel_hashes_.end()}, "\n") + "\n");
  }

  void publish_package(const fs::path& file, const Package& package) {
    const bool is_second =
        present(folder_ / package.second_mirror_path()) || is_taken_by_other_build(package);
    publish(file, is_second ? package.second_mirror_path() : package.mirror_path());
  }

  Packages missing_of(const lock::Entry& entry) {
    const Task task(clients_.reporter(), "Looking for " + entry.summary());
    Packages all = entry.packages();
    std::erase_if(all, [&](const Package& package) {
      return package.is_direct() || !seen_.insert(package.mirror_path() + package.file().sha256).second;
    });
    std::vector<char> there(all.size());
    supplier_.pool().for_each(all.size(), [&](std::size_t i) {
      const std::string second = all[i].second_mirror_path();
      there[i] = static_cast<char>(
          is_there(present(folder_ / second) ? second : all[i].mirror_path(), all[i].file().sha256));
    });
    Packages missing;
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (there[i] == 0) missing.push_back(all[i]);
    }
    return missing;
  }

  void publish(const fs::path& file, const std::string& path) {
    const fs::path staged = incoming_ / sha256_of(path);
    disk::move_file(file, staged);
    // Windows syncs only a file that is open for writing.
    File::append(staged).sync();
    disk::move_file(staged, folder_ / path);
    const std::lock_guard lock(mutex_);
    ++changes_.added;
    changes_.bytes += status_of(folder_ / path).size;
  }

  void add_conda(const Packages& packages) {
    const Scratch work(clients_.home().scratch());
    const std::vector<fs::path> archives = download_conda(clients_, packages, work.path(), supplier_.pool());
    for (std::size_t i = 0; i < packages.size(); ++i) publish(archives[i], packages[i].mirror_path());
  }

  void warn_of_missing(const lock::Entry& entry, const std::string& what) const {
    clients_.reporter().warn(
        fmt::format("this machine cannot add {} for {}; run the same command on such a machine too", what,
                    entry.platform.name()));
  }

  /// A wheel that was built here serves another platform only if it is pure Python.
  [[nodiscard]] bool serves(const fs::path& built, const Package& source, const lock::Entry& entry) const {
    if (entry.platform.is_native() || built.string().ends_with("-any.whl")) return true;
    warn_of_missing(entry, "a wheel of " + source.name);
    return false;
  }

  void add_indexed(const Packages& packages, const lock::Entry& entry, const Indexes& indexes) {
    Packages usual;
    Packages foreign;
    for (const Package& package : packages)
      (entry.platform.is_native() || package.is_source() ? usual : foreign).push_back(package);
    if (!usual.empty()) add_pip(usual, indexes, supplier_.interpreter_to_run(entry), std::nullopt, {});
    if (!foreign.empty())
      add_pip(foreign, indexes, supplier_.interpreter_to_run(entry), std::nullopt,
              options_for_foreign(foreign, entry.python_series()));
  }

  void add_pip(const Packages& packages, const Indexes& indexes, const fs::path& python,
               const std::optional<Environ>& build_env, const Strings& options) {
    download_pip(clients_, packages, indexes, python, incoming_, build_env, options);
    for (const Package& package : packages) {
      fetch::verify_file(incoming_ / package.file().path, clients_.locations().expected_file(package));
      publish_package(incoming_ / package.file().path, package);
    }
  }

  void add_built(const Package& source, const lock::Entry& entry, bool pure) {
    const Version& python = entry.choice.stack.python;
    Locations own;
    own.mirror = folder_;
    const Package known = prefer_built(own, source, python, entry.platform, clients_.reporter());
    if (!known.is_source() && is_there(known.mirror_path(), known.file().sha256)) return;
    const Package upstream =
        prefer_built(clients_.locations(), source, python, entry.platform, clients_.reporter());
    fs::path wheel = incoming_ / upstream.file().path;
    if (upstream.is_source()) {
      disk::remove(incoming_ / "built");
      wheel = build_wheel(clients_, folder_ / source.mirror_path(), supplier_.interpreter_to_run(entry),
                          incoming_ / "built", folder_ / "pypi", pure);
      if (!serves(wheel, source, entry)) return;
    } else {
      clients_.downloader().save(clients_.locations().expected_file(upstream), wheel, false);
    }
    // Two Pythons build one pure wheel under the same name, and the first note must stay true.
    const std::string path = "pypi/" + wheel.filename().string();
    if (!present(folder_ / path) || path == known.mirror_path()) publish(wheel, path);
    write_note(source, entry, path);
  }

  /// One that lies beside the manifest is not built for a mirror, but its wheel is copied if the store has
  /// it.
  void add_extension(const Package& package, const Extensions& extensions,
                     const std::function<BuildEnvironment()>& environment) {
    const std::string key = extensions.key_of(package);
    const fs::path note = folder_ / extension_note_path(key);
    if (const Strings known = words(try_read_file(note).value_or(""));
        known.size() == 2 && is_there(extension_wheel_path(key, fs::path(known[1]).filename()), known[0]))
      return;
    if (std::holds_alternative<LocalPath>(package.origin) && !supplier_.store().has(key)) return;
    const fs::path wheel = extensions.wheel_of(package, supplier_, environment);
    const std::string path = extension_wheel_path(key, wheel.filename());
    disk::copy_file(wheel, incoming_ / wheel.filename());
    publish(incoming_ / wheel.filename(), path);
    disk::replace_file(note, format_built_note(folder_, path));
  }

  void write_note(const Package& source, const lock::Entry& entry, const std::string& wheel_path) {
    disk::make_folders(folder_ / "built");
    disk::replace_file(folder_ / built_note_path(source, entry.choice.stack.python, entry.platform),
                       format_built_note(folder_, wheel_path));
  }

  /// A package from a URL or a repository is kept as a wheel. One beside the manifest travels with the
  /// manifest.
  void add_remote(const Package& package, const lock::Entry& entry) {
    if (std::holds_alternative<LocalPath>(package.origin)) return;
    const Version& python = entry.choice.stack.python;
    Locations own;
    own.mirror = folder_;
    if (const Package known = prefer_built(own, package, python, entry.platform, clients_.reporter());
        known != package) {
      const auto& file = std::get<UrlFile>(known.origin);
      if (is_there(fs::path(file.url).lexically_relative(folder_), file.sha256)) return;
    }
    const Package upstream =
        prefer_built(clients_.locations(), package, python, entry.platform, clients_.reporter());
    fs::path wheel;
    if (const auto* file = std::get_if<UrlFile>(&upstream.origin)) {
      wheel = incoming_ / fs::path(percent_decode(redact(file->url))).filename();
      clients_.downloader().save(
          {clients_.locations().usable(file->url), package.name, file->size, file->sha256}, wheel, false);
    }
    if (upstream.is_source()) {
      std::string source = wheel.empty() ? locked_url(clients_.locations(), package) : as_url(wheel);
      if (const auto* file = std::get_if<UrlFile>(&package.origin);
          file != nullptr && !file->subdirectory.empty())
        source += "#subdirectory=" + file->subdirectory;
      disk::remove(incoming_ / "built");
      wheel = build_wheel(clients_, source, supplier_.interpreter_to_run(entry), incoming_ / "built",
                          folder_ / "pypi", false);
      if (!serves(wheel, package, entry)) return;
    }
    const std::string path = built_wheel_path(package, python, wheel.filename());
    publish(wheel, path);
    write_note(package, entry, path);
  }

  void add_tool(const std::string& name, const lock::Entry& entry) {
    const std::string path = "tools/" + tool_file_name(name, entry.platform);
    if (!seen_.insert(path).second ||
        is_there(path, try_read_file(folder_ / (path + ".sha256")).value_or("").substr(0, 64)))
      return;
    try {
      disk::write_new(incoming_ / name, read_file(portable_program(name, entry.platform, clients_)), 0777);
    } catch (const Error& error) {
      // Those machines may have their own copy on PATH.
      if (entry.platform.is_native()) throw;
      return clients_.reporter().warn(
          fmt::format("{}, so install it on those machines yourself", error.what()));
    }
    publish(incoming_ / name, path);
    disk::replace_file(folder_ / (path + ".sha256"), fmt::format("{}  {}\n", sha256_of_file(folder_ / path),
                                                                 tool_file_name(name, entry.platform)));
  }

  fs::path folder_;
  Supplier& supplier_;
  const Clients& clients_;
  FileLock only_writer_;
  fs::path incoming_;
  std::set<std::string> seen_;
  std::set<std::string> wheel_hashes_;  ///< of every Python package that a lock has put here
  std::mutex mutex_;
  MirrorChanges changes_;
};

}  // namespace

MirrorChanges fill_mirror(const fs::path& folder, const manifest::Manifest& manifest, const lock::Lock& lock,
                          const plan::Matrix& matrix, Supplier& supplier,
                          const InstallTemporarily& install_temporarily) {
  const bool is_new = !present(folder);
  MirrorFiller filler(folder, supplier);
  if (is_new) disk::let_everyone_read(folder);
  disk::let_everyone_read(folder / ".lock");
  for (const lock::Entry& entry : lock.entries)
    filler.add(entry, matrix, manifest.rows.at(entry.choice.row), install_temporarily);
  write_listings(folder, lock, supplier.clients().reporter());
  // A web server runs as another user, and so do the lab's users. The folder itself says who may enter.
  Strings parts(package_folders.begin(), package_folders.end());
  parts.emplace_back("tools");
  for (const std::string& part : parts) {
    if (!is_folder(folder / part)) continue;
    for (const fs::path& inner : folders_under(folder / part)) disk::let_everyone_read(inner);
    for (const std::string& file : files_under(folder / part)) disk::let_everyone_read(folder / part / file);
  }
  return filler.changes();
}

}  // namespace envforge::lab
