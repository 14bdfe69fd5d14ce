// Writes pylock.toml, as PEP 751 defines it.
#include <fmt/format.h>
#include <toml++/toml.h>

#include <sstream>

#include "convert/python_packages.h"
#include "os/files.h"
#include "util/url.h"

namespace envforge::convert {
namespace {

toml::table place_table(const std::string& place) {
  return toml::table{{has_scheme(place) ? "url" : "path", place}};
}

toml::table file_table(const std::string& place, const std::string& sha256, std::uint64_t size) {
  toml::table file = place_table(place);
  file.insert("hashes", toml::table{{"sha256", sha256}});
  if (size > 0) file.insert("size", static_cast<std::int64_t>(size));
  return file;
}

toml::table with_subdirectory(toml::table table, const std::string& subdirectory) {
  if (!subdirectory.empty()) table.insert("subdirectory", subdirectory);
  return table;
}

toml::table package_table(const Package& package, const Exportable& source) {
  toml::table table{{"name", package.name}};
  if (const auto* git = std::get_if<GitCommit>(&package.origin)) {
    toml::table vcs = with_subdirectory(place_table(git->url), git->subdirectory);
    vcs.insert("type", "git");
    vcs.insert("commit-id", git->commit);
    if (!git->revision.empty()) vcs.insert("requested-revision", git->revision);
    table.insert("vcs", vcs);
  } else if (const auto* remote = std::get_if<UrlFile>(&package.origin)) {
    table.insert("archive", with_subdirectory(file_table(remote->url, remote->sha256, remote->size),
                                              remote->subdirectory));
  } else if (const auto* local = std::get_if<LocalPath>(&package.origin)) {
    const std::string path = (fs::path(source.project) / local->path).lexically_normal().string();
    if (local->sha256.empty())
      table.insert("directory", toml::table{{"path", path}, {"editable", local->editable}});
    else
      table.insert("archive", file_table(path, local->sha256, 0));
  } else {
    toml::table file = file_table(source.addresses.at(package.name), package.file().sha256, package.size());
    file.insert("name", package.file_name());
    if (package.is_source())
      table.insert("sdist", file);
    else
      table.insert("wheels", toml::array{file});
  }
  // The PEP forbids a version where building a source tree decides it.
  if (!table.contains("vcs") && !table.contains("directory") && package.version != "local")
    table.insert("version", package.version);
  return table;
}

}  // namespace

Exported to_pylock(const Exportable& source) {
  const lock::Entry& entry = source.entry;
  Exported exported{"", left_of_builds(source)};
  append(exported.left, left_by_pip(source));
  for (const auto& each : source.by_hand)
    exported.left.push_back(each.first +
                            " as it was installed or changed by hand; `envforge add` records it");
  for (const Package& shared : shared_with_conda(source))
    exported.left.push_back(
        fmt::format("{} {}, which is locked as a conda package", shared.name, shared.version));

  toml::array packages;
  for (const Package& package : python_packages_of(entry)) packages.push_back(package_table(package, source));
  const StringMap system = entry.platform.marker_variables();
  const std::string marker = fmt::format("sys_platform == '{}' and platform_machine == '{}'",
                                         system.at("sys_platform"), system.at("platform_machine"));
  toml::table root{{"lock-version", "1.0"},
                   {"created-by", "envforge"},
                   {"environments", toml::array{marker}},
                   {"packages", packages}};
  if (!entry.python_series().empty())
    root.insert("requires-python", "==" + entry.python_series().text() + ".*");

  const bool has_tree = std::ranges::any_of(packages, [](const toml::node& each) {
    return each.as_table()->contains("directory") || each.as_table()->contains("vcs");
  });
  if (has_tree)
    exported.left.emplace_back(
        "hashes of folders and repositories, which have none; so give pip --no-require-hashes");
  std::ostringstream text;
  text
      << "# " << source.name << ": " << entry.summary() << "\n"
      << (has_tree
              ? "# pip needs --no-require-hashes for this file, since a folder or a repository has no hash.\n"
              : "")
      << toml::toml_formatter(root, toml::format_flags::none) << "\n";
  exported.text = text.str();
  return exported;
}

}  // namespace envforge::convert
