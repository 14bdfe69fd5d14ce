#include "sources/pip_files.h"

#include <fmt/format.h>

#include "os/disk.h"
#include "util/hash.h"

namespace envforge::sources {

void download_pip(const Clients& clients, const lock::Packages& packages, const fs::path& python,
                  const fs::path& folder) {
  const Scratch work(clients.home().scratch());
  Strings arguments{"download", "--no-deps",     "--require-hashes", "--dest",
                    folder,     "--requirement", "locked.txt"};
  std::string list;
  for (const lock::Package& p : packages) {
    if (clients.locations().network.offline)
      throw failure(p.file + " is needed, and --offline forbids fetching it",
                    "drop --offline, or give --mirror a folder");
    list += fmt::format("{}=={} --hash=sha256:{}\n", p.name, p.version, p.sha256);
    if (p.is_source()) arguments.insert(arguments.end(), {"--no-binary", p.name});
    if (p.registry != lock::Registry::pytorch) continue;
    if (clients.locations().torch_index.empty())
      throw bad_input(
          fmt::format("{} is on PyTorch's own index, whose address only uv knows", p.file),
          "set ENVFORGE_TORCH_INDEX to the --index-url of PyTorch's install page, without its last part");
    arguments.insert(arguments.end(),
                     {"--extra-index-url", fetch::locate(clients.locations().torch_index,
                                                         p.version.substr(p.version.find('+') + 1))});
  }
  disk::write_new(work.path() / "locked.txt", list);
  Task task(clients.reporter(), fmt::format("Downloading {} ({})", counted(packages.size(), "Python package"),
                                            format_bytes(lock::total_size(packages))));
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

std::string built_note_path(const lock::Package& source, const Version& python) {
  return fmt::format("built/{}-python{}.sha256", source.sha256.substr(0, 32), python.first(2).text());
}

std::string format_built_note(const fs::path& wheel) {
  return fmt::format("{}  ../pypi/{}\n", sha256_of_file(wheel), wheel.filename().string());
}

lock::Package prefer_built(const Locations& locations, const lock::Package& source, const Version& python,
                           Reporter& reporter) {
  if (!source.is_source() || locations.mirror.empty()) return source;
  try {
    const Strings note = words(fetch::read_all(
        fetch::locate(locations.mirror, built_note_path(source, python)), locations.network, reporter, 1024));
    if (note.size() != 2) return source;
    const lock::Package wheel{source.registry, source.name, source.version, fs::path(note[1]).filename(), 0,
                              note[0]};
    return lock::is_well_formed(wheel) && !wheel.is_source() ? wheel : source;
  } catch (const fetch::NotFound&) {
    return source;
  }
}

}  // namespace envforge::sources
