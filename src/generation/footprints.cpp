#include "generation/footprints.h"

#include <set>

#include "audit/distributions.h"
#include "manifest/requirement.h"
#include "util/hash.h"

namespace envforge {

namespace {

Footprint read_footprint(const fs::path& metadata) {
  const std::optional<std::string> record = try_read_file(metadata / "RECORD");
  if (!record) return {"unknown", {"*"}, {}, true};
  Footprint footprint;
  ContentHash hash;
  std::set<std::string> modules;
  for (const RecordRow& row : parse_record_file(*record)) {
    const std::string_view path = row.path;
    const std::string_view top = path.substr(0, path.find('/'));
    const bool is_library = (on_windows || contains(path, ".so")) && audit::is_library_name(path);
    // Scripts name their own generation.
    if (top.empty() || top.ends_with(".dist-info") || path.ends_with(".pyc") || (top == ".." && !is_library))
      continue;
    hash.add(format_record_row(row));
    footprint.has_libraries = footprint.has_libraries || is_library;
    const bool acts_at_start = top == ".." || top.ends_with(".pth") || top.starts_with("sitecustomize");
    modules.emplace(acts_at_start ? "*" : top.substr(0, top.find('.')));
  }
  const std::string entry_points = try_read_file(metadata / "entry_points.txt").value_or("");
  hash.add(entry_points);
  for (std::string_view rest = entry_points; !rest.empty();) {
    const std::string_view line = trim(take_until(rest, '\n'));
    if (!line.starts_with('[')) continue;
    // A group of plugins is named after the package that loads them, as in numba_extensions .
    for (const char* end : {".]", "._]"})
      footprint.plugin_for.emplace_back(line.substr(1, line.find_first_of(end) - 1));
  }
  footprint.contents = hash.finish();
  footprint.modules.assign(modules.begin(), modules.end());
  return footprint;
}

}  // namespace

std::map<std::string, Footprint> footprints_in(const Generation& generation) {
  std::map<std::string, Footprint> footprints;
  std::set<std::string> packages;
  for (const Generation& layer : generation.with_bases()) {
    const fs::path site_packages = layer.site_packages();
    const std::set<std::string> replaced = packages;
    for (const std::string& name : site_packages.empty() ? Strings() : names_in(site_packages)) {
      const std::string package = manifest::package_name(name.substr(0, name.find('-')));
      if (!has({".dist-info", ".egg-info", ".egg-link", ".egg"}, fs::path(name).extension().string()) ||
          replaced.contains(package))
        continue;
      footprints[name] = read_footprint(site_packages / name);
      packages.insert(package);
    }
  }
  return footprints;
}

}  // namespace envforge
