#include "clients/conda.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include "manifest/location.h"
#include "manifest/package_keys.h"
#include "manifest/requirement.h"
#include "os/conventions.h"
#include "os/disk.h"
#include "os/file_hash.h"
#include "store/store.h"
#include "util/hash.h"
#include "util/url.h"
#include "util/yaml.h"

namespace envforge {
namespace {

using nlohmann::json;

constexpr const char* check_connection =
    "check the network; `envforge doctor` shows which proxy, certificates and channel are in use";

std::string connection_in_force(const Clients& clients) {
  using site::Kind;
  return clients.locations().site.explain({Kind::https_proxy, Kind::channel_alias, Kind::channel});
}

Strings depends_of(const json& record) {
  Strings names;
  for (const std::string& spec : record.value("depends", Strings()))
    names.push_back(manifest::conda_name(spec));
  return names;
}

/// The one of the manifest's channels that the record is from. It is empty for conda-forge.
std::string channel_of(const Clients& clients, const json& record, const Strings& channels) {
  const auto plain = [](const std::string& url) {
    // micromamba takes whatever follows /t/ for a token, and masks it.
    std::string text = percent_decode(redact(url)) + "/";
    RE2::GlobalReplace(&text, "/t/[^/]*", "");
    return join(words(text, "/"), "/");
  };
  const std::string end = "/" + record.value("subdir", "") + "/" + record.value("fn", "");
  for (const std::string& written : channels) {
    Strings addresses = clients.locations().site.channel_addresses(written);
    addresses.push_back(clients.channel_address(written));
    for (const std::string& address : addresses) {
      if (("/" + plain(record.value("url", ""))).ends_with("/" + plain(address) + end))
        return redact(written);
    }
  }
  const std::string url = record.value("url", "");
  const auto leads_to_it = [&](const std::string& address) { return plain(url).starts_with(plain(address)); };
  if (!channels.empty() && !contains(url, "conda-forge") &&
      std::ranges::none_of(clients.channel_urls("conda-forge"), leads_to_it))
    throw failure(fmt::format("{} does not come from any of the manifest's channels", redact(url)),
                  "write that channel's address under `channels`");
  return {};
}

CondaRecord read_record(const json& record, const std::string& channel) {
  const Package package{
      record.at("name"), record.at("version"),
      IndexFile{channel.empty() ? Registry::conda_forge : Registry::channel,
                record.at("subdir").get<std::string>() + "/" + record.at("fn").get<std::string>(),
                record.value("size", std::uint64_t{0}), record.value("sha256", ""), channel}};
  if (!is_well_formed(package))
    throw failure(fmt::format("the channel's record of {} lacks a SHA-256 or has an unusable name",
                              package.file().path),
                  "ask for another version of it");
  return {package, depends_of(record)};
}

/// Whether micromamba has failed, but neither in a download nor for want of a solution.
bool may_come_from_cache(const ProcessResult& finished) {
  return !finished.ok() && !contains(finished.out, "solver_problems") &&
         !contains(finished.out, "Download error");
}

/// It goes into files, since other users could read a channel's password among the arguments.
void write_request(const Clients& clients, const Strings& specs, const Strings& channels, bool is_strict,
                   const fs::path& work) {
  Strings addresses;
  for (const std::string& channel : channels) addresses.push_back(clients.channel_address(channel));
  disk::write_new(work / "channels.yaml",
                  fmt::format("channel_priority: {}\nchannels: {}\n", is_strict ? "strict" : "flexible",
                              yaml::flow_list(addresses)),
                  0600);
  std::string lines;
  for (const std::string& spec : specs) {
    const std::string channel = manifest::conda_channel(spec);
    lines += fmt::format("{}{}\n", channel.empty() ? "" : clients.channel_address(channel) + "::",
                         manifest::without_channel(spec));
  }
  disk::write_new(work / "specs.txt", lines, 0600);
}

/// It is empty unless there is a mirror that lacks one.
std::string missing_channel_index(const Clients& clients) try {
  const Locations& locations = clients.locations();
  if (locations.mirror.empty()) return {};
  fetch::open_stream(fetch::locate(locations.mirror, "conda-forge/noarch/repodata.json"), 0,
                     locations.network, clients.reporter(), [] {})
      ->next();
  return {};
} catch (const fetch::NotFound& absent) {
  return fmt::format("the mirror has no conda-forge index to lock from: {}", absent.what());
}

/// micromamba's layout of its cache has changed between versions, so files are found by name.
void find_archives(const fs::path& folder, std::map<std::string, fs::path>& found) {
  for (const std::string& name : names_in(folder)) {
    if (const auto wanted = found.find(name); wanted != found.end()) wanted->second = folder / name;
    const bool is_unpacked_package = found.contains(name + ".conda") || found.contains(name + ".tar.bz2");
    if (!is_unpacked_package && status_of(folder / name).kind == FileStatus::Kind::folder)
      find_archives(folder / name, found);
  }
}

/// Checks each archive as soon as it is complete. micromamba unpacks the last one on a single core, so this
/// costs no time then.
class ArchiveChecker {
 public:
  void check_if_complete(const fs::path& archive, const fetch::ExpectedFile& expected) {
    const FileStatus status = status_of(archive);
    if (status.size != expected.size || looked_at_.contains(archive)) return;
    looked_at_[archive] = std::nullopt;
    try {
      if (sha256_of_file(archive) == expected.sha256) looked_at_[archive] = status.modified;
    } catch (const Error&) {
      // micromamba has deleted it, to try again.
    }
  }

  /// It throws if the archive is not the expected one. Several threads may call it.
  void require(const fs::path& archive, const fetch::ExpectedFile& expected) const {
    const auto earlier = looked_at_.find(archive);
    // micromamba may have downloaded it again.
    if (earlier == looked_at_.end() || earlier->second != status_of(archive).modified)
      fetch::verify_file(archive, expected);
  }

 private:
  std::map<fs::path, std::optional<std::uint64_t>> looked_at_;  ///< with its time, if its hash was right
};

/// Lists of the files' URLs, which micromamba fetches with no solve. So it does not matter what the channel's
/// index says of them today. There is a further list for each further mirror of a channel.
Strings explicit_lists(const Clients& clients, const Packages& packages) {
  const auto channel_name = [](const Package& package) {
    return package.is_from(Registry::channel) ? package.file().index : "conda-forge";
  };
  std::map<std::string, Strings> urls;
  Strings lists;
  for (const Package& package : packages) {
    Strings& known = urls[channel_name(package)];
    if (known.empty()) known = clients.channel_urls(channel_name(package));
    lists.resize(std::max(lists.size(), known.size()), "@EXPLICIT\n");
  }
  for (std::size_t i = 0; i < lists.size(); ++i) {
    for (const Package& package : packages) {
      const Strings& known = urls.at(channel_name(package));
      lists[i] += fmt::format(
          "{}/{}\n", known[i % known.size()].substr(0, known[i % known.size()].find_last_not_of('/') + 1),
          package.file().path);
    }
  }
  return lists;
}

/// Only root could make this folder, so nobody can plant a file where the programs would look.
constexpr const char* stand_in_prefix = "/envforge-home-is-too-long";

/// Programs find their libraries beside themselves, and can do without the prefix. Scripts and settings need
/// it, and have room.
void put_prefix_into_texts(const fs::path& tree, const std::string& prefix) {
  for (const std::string& file : files_under(tree)) {
    const FileStatus status = status_of(tree / file);
    const std::string text =
        status.kind == FileStatus::Kind::file && status.size < (1U << 24U) ? read_file(tree / file) : "";
    if (contains(text, stand_in_prefix) && text.find('\0') == std::string::npos)
      disk::replace_file(tree / file, replace_all(text, stand_in_prefix, prefix),
                         status.executable ? 0777 : 0666);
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

/// Returns the line that makes micromamba install an archive. It unpacks into a folder that is named after
/// the archive's whole path, which would pass the 260 characters of Windows. So there the archive is put into
/// micromamba's cache, and the line gives it a short address that is never opened.
std::string line_for(const fs::path& archive, const fs::path& work) {
  if (!on_windows) return "./" + archive.lexically_relative(work).string();
  const std::string name = archive.filename();
  const fs::path cached = work / "pkgs" / name;
  disk::move_file(archive, cached);
  const bool is_noarch = archive.parent_path().filename() == "noarch";
  return fmt::format("file:///envforge/{}/{}#sha256:{}",
                     is_noarch ? "noarch" : Platform::of_this_program().name(), name, sha256_of_file(cached));
}

/// With `is_strict`, the first channel that has a name is the only one for it.
CondaAnswer solve_once(const Clients& clients, const Strings& specs, const Platform& platform,
                       const Channels& given, bool is_strict) {
  const Scratch work(clients.home().scratch());
  const Strings& channels = given.own;
  write_request(clients, specs, given.in_order, is_strict, work.path());
  Strings arguments{"--dry-run", "--json", "--file", "specs.txt"};
  const auto solve = [&] {
    return clients.micromamba(platform, arguments, work.path(),
                              {{"CONDA_OVERRIDE_GLIBC", platform.glibc.text()}});
  };
  const bool has_cache = !names_in(clients.home().cache() / "conda").empty();
  ProcessResult finished = solve();
  if (has_cache && !clients.locations().network.offline && may_come_from_cache(finished)) {
    // micromamba does not fetch an index again when its copy is damaged.
    disk::remove(work.path() / "pkgs/cache");
    disk::make_folders(work.path() / "pkgs/cache");
    finished = solve();
    if (!may_come_from_cache(finished)) disk::try_remove(clients.home().cache() / "conda");
  }
  try {
    const json answer = json::parse(finished.out, nullptr, false);
    if (answer.is_object() && answer.contains("solver_problems")) {
      // Its JSON says only "unsupported request" of a package that does not exist. Without --json it
      // explains.
      std::erase(arguments, "--json");
      const std::string why = error_output(solve());
      return {
          std::nullopt,
          fmt::format("{} cannot supply {} (glibc {}):\n{}",
                      channels.empty() ? "conda-forge" : "conda-forge with " + redact(join(channels, ", ")),
                      redact(join(specs, ", ")), platform.glibc.text(), why),
          words(why, " \n=<>,;")};
    }
    if (!finished.ok())
      throw failure(
          fmt::format("micromamba could not read {}:\n{}", channels.empty() ? "conda-forge" : "a channel",
                      conda_error(finished) + connection_in_force(clients)),
          std::string(channels.empty() ? "" : "correct the names under `channels`, or ") + check_connection);
    std::vector<CondaRecord> records;
    for (const json& record : answer.at("actions").at("LINK"))
      records.push_back(read_record(record, channel_of(clients, record, channels)));
    return {records};
  } catch (const json::exception& error) {
    throw failure(fmt::format("envforge cannot read micromamba's output ({})", error.what()),
                  "use micromamba 2.9 or later");
  }
}

}  // namespace

std::string exact_spec(const Package& package) {
  const std::string stem = unpacked_beside(package.file_name()).string();
  return fmt::format("{}=={}={}", package.name, package.version, stem.substr(stem.rfind('-') + 1));
}

Channels Channels::of(const manifest::Request& request) {
  Channels channels{{}, manifest::all_channels(request)};
  // A channel that is given by its address is a private one, wherever the manifest names it.
  const auto is_address = [](const std::string& channel) {
    return has_scheme(channel) || manifest::is_channel_folder(channel);
  };
  const auto is_later = [&](const std::string& channel) {
    return has(request.later_channels, channel) && !is_address(channel);
  };
  std::ranges::copy_if(channels.own, std::back_inserter(channels.in_order), [&](const std::string& channel) {
    return is_address(channel) || (has(request.channels, channel) && !is_later(channel));
  });
  channels.in_order.emplace_back("conda-forge");
  std::ranges::copy_if(request.channels, std::back_inserter(channels.in_order), is_later);
  return channels;
}

Packages CondaAnswer::packages() const {
  Packages all;
  for (const CondaRecord& record : records.value()) all.push_back(record.package);
  return all;
}

std::string python_spec(const Version& python, const std::string& bounds) {
  // Not PyPy, nor the free-threaded build, for which frameworks have no wheels.
  return fmt::format("python {}.*{} *_{}", python.text(), bounds,
                     python >= Version("3.13") ? fmt::format("cp{}{}", python[0], python[1]) : "cpython");
}

CondaAnswer solve_with_micromamba(const Clients& clients, const Strings& specs, const Platform& platform,
                                  const Channels& given) {
  if (const std::string why = missing_channel_index(clients); !why.empty())
    return {std::nullopt, why, {}, true};
  const bool is_strict = given.in_order[0] != "conda-forge";
  Strings private_first = specs;
  std::erase_if(private_first, [](const std::string& spec) { return contains(spec, "::"); });
  if (!is_strict || private_first == specs) return solve_once(clients, specs, platform, given, is_strict);
  // Under strict priority, micromamba does not let a spec take its package from a later channel. So the
  // private packages are found first, and are then held while the rest is solved.
  std::ranges::copy_if(specs, std::back_inserter(private_first), [&](const std::string& spec) {
    return manifest::conda_channel(spec) == given.in_order[0];
  });
  Strings all = specs;
  CondaAnswer first = solve_once(clients, private_first, platform, given, true);
  if (!first.records) return first;
  for (const CondaRecord& record : *first.records) {
    const auto is_bound = [&](const std::string& spec) {
      return contains(spec, "::") && manifest::conda_name(spec) == record.package.name;
    };
    if (record.package.is_from(Registry::channel) && std::ranges::none_of(specs, is_bound))
      all.push_back(*std::ranges::find(given.own, record.package.file().index, redact) +
                    "::" + record.package.name);
  }
  return solve_once(clients, all, platform, given, false);
}

std::vector<fs::path> download_conda(const Clients& clients, const Packages& packages, const fs::path& work,
                                     ThreadPool& pool, const std::function<void()>& on_tick) {
  if (clients.locations().network.offline) {
    throw failure(
        fmt::format("{} is not in the store, and --offline forbids fetching it", packages.at(0).file_name()),
        "drop --offline, or give --mirror a folder");
  }
  std::map<std::string, fs::path> found;
  for (const Package& package : packages) found[package.file_name()] = "";
  Task task(clients.reporter(), counted(packages.size(), "package") + " from conda-forge",
            total_size(packages));
  ArchiveChecker checker;
  const auto measure = [&] {
    find_archives(work / "pkgs", found);
    std::uint64_t bytes = 0;
    for (const auto& entry : found) bytes += entry.second.empty() ? 0 : status_of(entry.second).size;
    task.reached(bytes);
    if (on_tick) on_tick();
  };
  const auto follow = [&] {
    measure();
    for (const Package& package : packages) {
      if (const fs::path& archive = found.at(package.file_name()); !archive.empty())
        checker.check_if_complete(archive, clients.locations().expected_file(package));
    }
  };
  ProcessResult finished;
  for (const std::string& list : explicit_lists(clients, packages)) {
    disk::remove(work / "locked.txt");
    disk::write_new(work / "locked.txt", list, 0600);
    finished = clients.micromamba(Platform::of_this_program(),
                                  {"--download-only", "--json", "--file", "locked.txt"}, work, {}, follow);
    if (finished.ok()) break;
  }
  if (!finished.ok()) {
    throw failure("micromamba could not download the locked packages:\n" + conda_error(finished) +
                      connection_in_force(clients),
                  std::string(check_connection) +
                      ". If the channel no longer has the file, run `envforge lock --upgrade`");
  }
  measure();
  std::vector<fs::path> archives;
  for (const Package& package : packages) {
    archives.push_back(found.at(package.file_name()));
    if (archives.back().empty())
      throw failure(fmt::format("micromamba did not leave {} in its cache", package.file().path),
                    "run the command again with -v to see what it did");
  }
  pool.for_each(packages.size(), [&](std::size_t i) {
    checker.require(archives[i], clients.locations().expected_file(packages[i]));
  });
  return archives;
}

fs::path unpacked_beside(const fs::path& archive) {
  const std::string text = archive.string();
  return text.substr(0, text.rfind(text.ends_with(".conda") ? ".conda" : ".tar.bz2"));
}

void install_conda(const Clients& clients, const std::vector<fs::path>& archives, const fs::path& work,
                   const fs::path& final_prefix) {
  std::string list = "@EXPLICIT\n";
  for (const fs::path& archive : archives) list += line_for(archive, work) + "\n";
  disk::write_new(work / "explicit.txt", list);
  const bool fits = store::fits_in_programs(final_prefix);
  const ProcessResult finished = clients.micromamba(
      Platform::of_this_program(),
      {"--quiet", "--relocate-prefix", fits || on_windows ? native_text(final_prefix) : stand_in_prefix,
       "--file", "explicit.txt"},
      work);
  if (!finished.ok())
    throw failure("micromamba could not install the interpreter:\n" + error_output(finished),
                  "check the free space, then run the command again");
  // The files are hard links to those, and the store syncs only what has no other name.
  if (on_windows) return disk::remove(work / "pkgs");
  if (!fits) put_prefix_into_texts(work / "prefix", final_prefix);
  escape_prefix_in_python_config(work / "prefix", final_prefix);
}

}  // namespace envforge
