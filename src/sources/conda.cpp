#include "sources/conda.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <set>

#include "os/disk.h"
#include "os/parallel.h"

namespace envforge::sources {
namespace {

using nlohmann::json;

std::string name_in(std::string_view spec) {
  return lower(spec.substr(0, spec.find_first_of(" <>=!~[")));
}

Strings depends_of(const json& record) {
  Strings names;
  for (const std::string& spec : record.value("depends", Strings())) names.push_back(name_in(spec));
  return names;
}

CondaRecord read_record(const json& record) {
  const lock::Package package{
      lock::Registry::conda_forge,
      record.at("name"),
      record.at("version"),
      record.at("subdir").get<std::string>() + "/" + record.at("fn").get<std::string>(),
      record.value("size", std::uint64_t{0}),
      record.value("sha256", "")};
  if (!lock::is_well_formed(package))
    throw failure(
        fmt::format("the channel's record of {} lacks a SHA-256 or has an unusable name", package.file),
        "ask for another version of it");
  return {package, depends_of(record)};
}

void require_channel_index(const Clients& clients) {
  const Locations& locations = clients.locations();
  if (locations.mirror.empty()) return;
  try {
    fetch::open_stream(fetch::locate(locations.mirror, "conda-forge/noarch/repodata.json"), 0,
                       locations.network, clients.reporter(), [] {})
        ->next();
  } catch (const fetch::NotFound& absent) {
    throw Unavailable(Exit::failed,
                      fmt::format("the mirror has no conda-forge index to lock from: {}", absent.what()),
                      "lock without --mirror, then create with --locked");
  }
}

std::string exact_spec(const lock::Package& package) {
  const std::string stem = unpacked_beside(package.file_name()).string();
  return fmt::format("{}=={}={}", package.name, package.version, stem.substr(stem.rfind('-') + 1));
}

/// micromamba's layout of its cache has changed between versions, so files are found by name.
void find_archives(const fs::path& folder, std::map<std::string, fs::path>& found) {
  std::error_code vanished;
  for (fs::directory_iterator it(folder, vanished); !vanished && it != fs::directory_iterator();
       it.increment(vanished)) {
    const auto wanted = found.find(it->path().filename());
    if (wanted != found.end()) wanted->second = it->path();
    const bool unpacked = found.contains(it->path().filename().string() + ".conda") ||
                          found.contains(it->path().filename().string() + ".tar.bz2");
    if (!unpacked && status_of(it->path()).kind == FileStatus::Kind::folder) find_archives(it->path(), found);
  }
}

/// micromamba pastes the prefix into Python's string literals as it is, which a quote in it would end.
void escape_prefix_in_python_config(const fs::path& tree, const std::string& prefix) {
  const std::string escaped =
      replace_all(replace_all(replace_all(prefix, "\\", "\\x5c"), "'", "\\x27"), "\"", "\\x22");
  if (escaped == prefix) return;
  for (const std::string& file : files_under(tree)) {
    if (contains(file, "/_sysconfigdata") && file.ends_with(".py"))
      disk::replace_file(tree / file, replace_all(read_file(tree / file), prefix, escaped));
  }
}

}  // namespace

std::vector<CondaRecord> solve_conda(const Clients& clients, const Strings& specs, const Version& glibc) {
  require_channel_index(clients);
  const Scratch work(clients.home().scratch());
  Strings arguments = clients.channel();
  arguments.insert(arguments.end(), {"--dry-run", "--json"});
  arguments.insert(arguments.end(), specs.begin(), specs.end());
  const ProcessResult finished =
      clients.micromamba(arguments, work.path(), {{"CONDA_OVERRIDE_GLIBC", glibc.text()}});
  try {
    const json answer = json::parse(finished.out, nullptr, false);
    if (answer.is_object() && answer.contains("solver_problems")) {
      throw Unavailable(Exit::no_stack,
                        fmt::format("conda-forge cannot supply {} (glibc {}):\n{}", join(specs, ", "),
                                    glibc.text(), last_lines(join(answer["solver_problems"], "\n"), 12)),
                        "check the names and versions in the manifest, or leave `source` out");
    }
    if (!finished.ok())
      throw failure("micromamba could not read conda-forge:\n" + error_output(finished),
                    "check the network, the proxy settings and ~/.condarc");
    std::vector<CondaRecord> records;
    for (const json& record : answer.at("actions").at("LINK")) records.push_back(read_record(record));
    return records;
  } catch (const json::exception& error) {
    throw failure(fmt::format("micromamba's answer is not understood ({})", error.what()),
                  "use micromamba 2.9 or later");
  }
}

std::vector<fs::path> download_conda(const Clients& clients, const lock::Packages& packages,
                                     const fs::path& work) {
  if (clients.locations().network.offline) {
    throw failure(
        fmt::format("{} is not in the store, and --offline forbids fetching it", packages.at(0).file_name()),
        "drop --offline, or give --mirror a folder");
  }
  Strings arguments = clients.channel();
  arguments.insert(arguments.end(), {"--download-only", "--no-deps", "--quiet"});
  std::map<std::string, fs::path> found;
  for (const lock::Package& package : packages) {
    arguments.push_back(exact_spec(package));
    found[package.file_name()] = "";
  }
  Task task(clients.reporter(), counted(packages.size(), "package") + " from conda-forge",
            lock::total_size(packages));
  const auto measure = [&] {
    find_archives(work / "pkgs", found);
    std::uint64_t bytes = 0;
    for (const auto& entry : found) bytes += entry.second.empty() ? 0 : status_of(entry.second).size;
    task.reached(bytes);
  };
  const ProcessResult finished = clients.micromamba(arguments, work, {}, measure);
  if (!finished.ok()) {
    throw failure("micromamba could not download the locked packages:\n" + error_output(finished),
                  "check the network; if a package has been withdrawn, run `envforge lock --upgrade`");
  }
  measure();
  std::vector<fs::path> archives;
  for (const lock::Package& package : packages) {
    archives.push_back(found.at(package.file_name()));
    if (archives.back().empty())
      throw failure(fmt::format("conda-forge no longer offers the file {}", package.file),
                    "run `envforge lock --upgrade`");
  }
  for_each_parallel(packages.size(), busy_threads(), [&](std::size_t i, const std::atomic<bool>& /*stop*/) {
    fetch::verify_file(archives[i], clients.locations().wanted(packages[i]));
  });
  return archives;
}

fs::path unpacked_beside(const fs::path& archive) {
  const std::string& text = archive.string();
  return text.substr(0, text.rfind(text.ends_with(".conda") ? ".conda" : ".tar.bz2"));
}

void install_conda(const Clients& clients, const std::vector<fs::path>& archives, const fs::path& work,
                   const fs::path& final_prefix) {
  std::string list = "@EXPLICIT\n";
  for (const fs::path& archive : archives) list += "./" + archive.lexically_relative(work).string() + "\n";
  disk::write_new(work / "explicit.txt", list);
  const ProcessResult finished =
      clients.micromamba({"--quiet", "--relocate-prefix", final_prefix, "--file", "explicit.txt"}, work);
  if (!finished.ok())
    throw failure("micromamba could not install the interpreter:\n" + error_output(finished),
                  "check the free space, then run the command again");
  escape_prefix_in_python_config(work / "prefix", final_prefix);
}

Strings programs_added_by(const fs::path& prefix, const Strings& asked) {
  std::map<std::string, json> records;
  for (const std::string& file : names_in(prefix / "conda-meta")) {
    json record = file.ends_with(".json")
                      ? json::parse(read_file(prefix / "conda-meta" / file), nullptr, false)
                      : json();
    if (record.is_object()) records.emplace(record.value("name", ""), record);
  }
  // Python's own dependencies bring xz, openssl and clear, which must not shadow the system's.
  std::set<std::string> base;
  for (Strings open{"python"}; !open.empty();) {
    const std::string name = open.back();
    open.pop_back();
    if (!base.insert(name).second || !records.contains(name)) continue;
    for (const std::string& depend : depends_of(records[name])) open.push_back(depend);
  }
  for (const std::string& spec : asked) base.erase(name_in(spec));
  Strings programs;
  for (const auto& [name, record] : records) {
    if (base.contains(name)) continue;
    for (const std::string& file : record.value("files", Strings())) {
      if (file.starts_with("bin/") && !file.starts_with("bin/.") && std::ranges::count(file, '/') == 1)
        programs.push_back(file.substr(4));
    }
  }
  return programs;
}

}  // namespace envforge::sources
