#include "sources/pip_files.h"

#include <fmt/format.h>

#include "os/disk.h"
#include "os/file_hash.h"

namespace envforge::sources {

void download_pip(const Clients& clients, const Packages& packages, const std::optional<LibraryIndex>& index,
                  const fs::path& python, const fs::path& folder) {
  const Scratch work(clients.home().scratch());
  Strings arguments{"download", "--no-deps",     "--require-hashes", "--dest",
                    folder,     "--requirement", "locked.txt"};
  std::string list;
  for (const Package& p : packages) {
    if (clients.locations().network.offline)
      throw failure(p.file().path + " is needed, and --offline forbids fetching it",
                    "drop --offline, or give --mirror a folder");
    list += fmt::format("{}=={} --hash=sha256:{}\n", p.name, p.version, p.file().sha256);
    if (p.is_source()) arguments.insert(arguments.end(), {"--no-binary", p.name});
    if (!p.is_from(Registry::library_index) || !index) continue;
    if (index->address(clients).empty()) throw index->address_needed();
    append(arguments, {"--extra-index-url", index->address(clients)});
  }
  disk::write_new(work.path() / "locked.txt", list);
  Task task(clients.reporter(), fmt::format("Downloading {} ({})", counted(packages.size(), "Python package"),
                                            format_bytes(total_size(packages))));
  const ProcessResult finished = clients.pip(python, arguments, work.path(), {}, [&] { task.reached(0); });
  if (!finished.ok())
    throw failure(
        "pip could not download the locked packages:\n" + error_output(finished),
        "check the network and pip's settings; if a file has been withdrawn, run `envforge lock --upgrade`");
}

fs::path build_wheel(const Clients& clients, const fs::path& source, const fs::path& python,
                     const fs::path& folder, const fs::path& tools, bool pure) {
  const Scratch work(clients.home().scratch());
  const Task task(clients.reporter(), "Building " + source.filename().string());
  Strings arguments{"wheel", "--no-deps", "--wheel-dir", folder, source};
  if (!clients.locations().mirror.empty())
    arguments.insert(arguments.end(), {"--no-index", "--find-links", tools});
  const ProcessResult finished =
      clients.pip(python, arguments, work.path(), pure ? Environ{{"CC", "false"}} : Environ());
  if (!finished.ok() || names_in(folder).size() != 1)
    throw failure(
        fmt::format("pip could not build {}:\n{}", source.filename().string(), error_output(finished)),
        "install the compiler and headers that it needs, or ask for a version that has a wheel");
  return folder / names_in(folder)[0];
}

std::string built_note_path(const Package& source, const Version& python) {
  return fmt::format("built/{}-python{}.sha256", source.file().sha256.substr(0, 32), python.first(2).text());
}

std::string format_built_note(const fs::path& wheel) {
  return fmt::format("{}  ../pypi/{}\n", sha256_of_file(wheel), wheel.filename().string());
}

Package prefer_built(const Locations& locations, const Package& source, const Version& python,
                     Reporter& reporter) {
  if (!source.is_source() || locations.mirror.empty()) return source;
  try {
    const Strings note = words(fetch::read_all(
        fetch::locate(locations.mirror, built_note_path(source, python)), locations.network, reporter, 1024));
    if (note.size() != 2) return source;
    const Package wheel{
        source.name, source.version,
        IndexFile{source.file().registry, fs::path(note[1]).filename(), 0, note[0], source.file().index}};
    return is_well_formed(wheel) && !wheel.is_source() ? wheel : source;
  } catch (const fetch::NotFound&) {
    return source;
  }
}

}  // namespace envforge::sources
