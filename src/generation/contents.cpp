#include "generation/contents.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <set>

#include "manifest/requirement.h"
#include "model/wheel_metadata.h"
#include "os/disk.h"

namespace envforge {
namespace {

struct Distribution {
  std::string version;
  std::string entry;  ///< its file or folder of metadata
};

fs::path remembered(const Generation& generation) {
  return generation.records() / "distributions";
}

/// By package name, from entries such as numpy-1.19.5.dist-info.
std::map<std::string, Distribution> distributions_in(const fs::path& folder) {
  std::map<std::string, Distribution> found;
  for (const std::string& entry : folder.empty() ? Strings() : names_in(folder)) {
    const fs::path path(entry);
    if (!has({".dist-info", ".egg-info", ".egg-link", ".egg"}, path.extension().string())) continue;
    const Strings parts = split(path.stem().string(), '-');
    if (path.extension() == ".egg-link") {
      found[manifest::package_name(path.stem().string())] = {"editable", entry};
    } else if (!manifest::package_name(parts[0]).empty()) {
      found[manifest::package_name(parts[0])] = {parts.size() > 1 ? parts[1] : "unknown", entry};
    }
  }
  return found;
}

/// The paths in a RECORD file, relative to the generation.
Strings recorded_in(const Generation& generation, const fs::path& record) {
  const std::string base = generation.site_packages().lexically_relative(generation.root()).string() + "/";
  Strings paths;
  for (const auto& [path, hash, size] : parse_record_file(try_read_file(record).value_or(""))) {
    paths.push_back(contains(path, "./") || contains(path, "\\")
                        ? (fs::path(base) / path).lexically_normal().string()
                        : base + path);
  }
  return paths;
}

/// Empty for a package from an index.
std::string direct_requirement(const std::string& name, const fs::path& metadata) {
  if (metadata.extension() == ".egg-link") return "-e " + split(read_file(metadata), '\n')[0];
  const auto origin =
      nlohmann::json::parse(try_read_file(metadata / "direct_url.json").value_or(""), nullptr, false);
  if (!origin.is_object()) return {};
  std::string url = origin.value("url", "");
  if (origin.contains("vcs_info"))
    url = fmt::format("{}+{}@{}", origin["vcs_info"].value("vcs", "git"), url,
                      origin["vcs_info"].value("commit_id", ""));
  if (origin.contains("subdirectory")) url += "#subdirectory=" + origin.value("subdirectory", "");
  return origin.contains("dir_info") && origin["dir_info"].value("editable", false) ? "-e " + url
                                                                                    : name + " @ " + url;
}

}  // namespace

std::string PackageChange::text() const {
  if (installed.empty()) return fmt::format("{} {} (removed)", name, locked);
  return locked.empty() ? fmt::format("{} {} (added)", name, installed)
                        : fmt::format("{} {} (locked: {})", name, installed, locked);
}

void remember_distributions(const Generation& generation) {
  for (const auto& entry : distributions_in(generation.site_packages())) {
    const std::string& folder = entry.second.entry;
    disk::write_new(remembered(generation) / folder,
                    try_read_file(generation.site_packages() / folder / "RECORD").value_or(""));
  }
}

std::vector<PackageChange> package_changes(const Generation& generation) {
  const fs::path site = generation.site_packages();
  const auto before = distributions_in(remembered(generation));
  const auto now = distributions_in(site);
  std::vector<PackageChange> changes;
  for (const auto& [name, installed] : now) {
    const auto locked = before.find(name);
    const std::string direct = direct_requirement(name, site / installed.entry);
    // A build step installs from a folder too, and then its record is the remembered one.
    if (locked != before.end() && locked->second.entry == installed.entry &&
        (direct.empty() || try_read_file(site / installed.entry / "RECORD").value_or("") ==
                               try_read_file(remembered(generation) / installed.entry)))
      continue;
    changes.push_back({name, locked == before.end() ? "" : locked->second.version, installed.version,
                       direct.empty() ? name + "==" + installed.version : direct, site / installed.entry});
  }
  for (const auto& [name, locked] : before) {
    if (!now.contains(name)) changes.push_back({name, locked.version, "", ""});
  }
  return changes;
}

std::vector<InstalledPackage> installed_packages(const Generation& generation) {
  const lock::Entry entry = generation.entry();
  const std::vector<PackageChange> changes = package_changes(generation);
  const auto is_changed = [&](const std::string& name) {
    return std::ranges::find(changes, name, &PackageChange::name) != changes.end();
  };
  auto unlocked = distributions_in(generation.site_packages());
  std::set<InstalledPackage> all;
  for (const Packages* list : {&entry.cuda, &entry.interpreter, &entry.python, &entry.toolchain}) {
    for (const Package& package : *list) {
      if (package.is_python() && is_changed(package.name)) continue;
      const auto found = package.is_python() ? unlocked.find(package.name) : unlocked.end();
      // A build step may have replaced it. A folder's own version is known only once it is installed.
      const bool differs = found != unlocked.end() &&
                           Version::leading(found->second.version) != Version::leading(package.version);
      if (differs && !package.is_direct()) continue;
      all.insert({package.name, differs ? found->second.version : package.version, package.source_name()});
      if (found != unlocked.end()) unlocked.erase(found);
    }
  }
  for (const auto& [name, distribution] : unlocked)
    all.insert({name, distribution.version, is_changed(name) ? "by-hand" : "build"});
  return {all.begin(), all.end()};
}

StringMap versions_in_site_packages(const Generation& generation) {
  StringMap versions;
  for (const auto& [name, distribution] : distributions_in(generation.site_packages()))
    versions[name] = distribution.version;
  return versions;
}

StringMap files_of_python_packages(const Generation& generation) {
  StringMap owners;
  for (const auto& [name, distribution] : distributions_in(generation.site_packages())) {
    for (std::string& path :
         recorded_in(generation, generation.site_packages() / distribution.entry / "RECORD"))
      owners.emplace(std::move(path), name);
  }
  return owners;
}

Strings files_as_locked(const Generation& generation, const std::string& package) {
  const auto locked = distributions_in(remembered(generation));
  if (!locked.contains(package)) return {};
  return recorded_in(generation, remembered(generation) / locked.at(package).entry);
}

}  // namespace envforge
