#include "supply/pip_files.h"

#include <fmt/format.h>

#include "clients/origins.h"
#include "os/disk.h"
#include "os/file_hash.h"
#include "supply/wheels.h"
#include "util/hash.h"
#include "util/url.h"

namespace envforge {

namespace {

void download_from(const Clients& clients, const Packages& packages, const SearchOrder& order,
                   const fs::path& python, const fs::path& folder, const std::optional<Environ>& build_env,
                   const Strings& options) {
  const Scratch work(clients.home().scratch());
  Strings arguments{"download", "--no-deps",     "--require-hashes", "--dest",
                    folder,     "--requirement", "locked.txt"};
  append(arguments, options);
  if (build_env) arguments.emplace_back("--no-build-isolation");
  std::string list;
  for (const Package& p : packages) {
    if (clients.locations().network.offline)
      throw failure(p.file().path + " is needed, and --offline forbids fetching it",
                    "drop --offline, or give --mirror a folder");
    list += fmt::format("{}=={} --hash=sha256:{}\n", p.name, p.version, p.file().sha256);
    if (p.is_source()) arguments.insert(arguments.end(), {"--no-binary", p.name});
  }
  disk::write_new(work.path() / "locked.txt", list);
  Task task(clients.reporter(), label_of_wheels(packages), total_size(packages));
  // pip keeps its downloads in its temporary folder until it has them all.
  const auto measure = [&] {
    std::uint64_t bytes = 0;
    for (const std::string& name : names_in(work.path())) {
      for (const Package& package : packages)
        bytes += status_of(work.path() / name / package.file().path).size;
    }
    if (bytes > 0) task.reached(bytes);
  };
  const ProcessResult finished =
      clients.pip(python, arguments, work.path(), order, build_env.value_or(Environ()), measure);
  task.reached(total_size(packages));
  if (!finished.ok())
    throw failure("pip could not download the locked packages:\n" + error_output(finished),
                  std::string(check_index_connection) +
                      ". If a file has been withdrawn, run `envforge lock --upgrade`");
}

}  // namespace

void download_pip(const Clients& clients, const Packages& packages, const Indexes& indexes,
                  const fs::path& python, const fs::path& folder, const std::optional<Environ>& build_env,
                  const Strings& options) {
  for (const Package& package : packages) {
    if (package.is_from(Registry::library_index) && indexes.library &&
        indexes.library->address(clients).empty())
      throw indexes.library->address_needed();
  }
  const Scratch work(clients.home().scratch());
  fetch_by_origin(clients, indexes, packages, work.path(),
                  [&](const Clients& asked, const SearchOrder& order, const Packages& some) {
                    download_from(asked, some, order, python, folder, build_env, options);
                  });
}

Strings options_for_foreign(const Packages& wheels, const Version& python) {
  // pip would read 3.9 as 3.9.0, which some packages exclude.
  Strings options{"--only-binary=:all:", "--python-version=" + python.first(2).text() + ".99"};
  for (const Package& wheel : wheels) {
    // A wheel's name ends with the platforms that it is for.
    for (const std::string& tag :
         words(split(fs::path(wheel.file_name()).stem().string(), '-').back(), ".")) {
      if (!has(options, "--platform=" + tag)) options.push_back("--platform=" + tag);
    }
  }
  return options;
}

fs::path build_wheel(const Clients& clients, const std::string& source, const fs::path& python,
                     const fs::path& folder, const fs::path& tools, bool pure) {
  const Scratch work(clients.home().scratch());
  const std::string name = fs::path(redact(source)).filename();
  const Task task(clients.reporter(), "Building " + name);
  Strings arguments{"wheel", "--no-deps", "--wheel-dir", folder, source};
  const SearchOrder order = clients.locations().mirror.empty()
                                ? SearchOrder()
                                : SearchOrder{{{as_url(tools.string()), true}}, false};
  const ProcessResult finished =
      clients.pip(python, arguments, work.path(), order, pure ? Environ{{"CC", "false"}} : Environ());
  if (!finished.ok() || names_in(folder).size() != 1)
    throw failure(fmt::format("pip could not build {}:\n{}", name, error_output(finished)),
                  "install the compiler and headers that it needs, or ask for a version that has a wheel");
  return folder / names_in(folder)[0];
}

std::string built_note_path(const Package& source, const Version& python, const Platform& platform) {
  return fmt::format("built/{}-python{}{}.sha256", source.content_id().substr(0, 32), python.first(2).text(),
                     platform.suffix());
}

std::string built_wheel_path(const Package& source, const Version& python, const std::string& file_name) {
  if (!source.is_direct()) return "pypi/" + file_name;
  return fmt::format("direct/{}-python{}/{}", source.content_id().substr(0, 32), python.first(2).text(),
                     file_name);
}

std::string format_built_note(const fs::path& mirror, const std::string& wheel_path) {
  return fmt::format("{}  ../{}\n", sha256_of_file(mirror / wheel_path), wheel_path);
}

Package prefer_built(const Locations& locations, const Package& source, const Version& python,
                     const Platform& platform, Reporter& reporter) {
  const bool is_remote = source.is_direct() && !std::holds_alternative<LocalPath>(source.origin);
  if (locations.mirror.empty() || !(source.is_direct() ? is_remote : source.is_source())) return source;
  try {
    const Strings note =
        words(fetch::read_all(fetch::locate(locations.mirror, built_note_path(source, python, platform)),
                              locations.network, reporter, 1024));
    if (note.size() != 2) return source;
    if (is_remote) {
      const std::string file = fs::path(note[1]).filename();
      // A wheel that was locked by its hash is held to that, whatever the note says.
      const std::string sha256 = source.is_source() ? note[0] : source.content_id();
      if (!made_of(file, "._-+!") || !file.ends_with(".whl") || !is_sha256(sha256)) return source;
      return {
          source.name, source.version,
          UrlFile{fetch::locate(locations.mirror, built_wheel_path(source, python, file)), "", 0, sha256}};
    }
    const Package wheel{
        source.name, source.version,
        IndexFile{source.file().registry, fs::path(note[1]).filename(), 0, note[0], source.file().index}};
    return is_well_formed(wheel) && !wheel.is_source() ? wheel : source;
  } catch (const fetch::NotFound&) {
    return source;
  }
}

}  // namespace envforge
