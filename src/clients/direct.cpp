#include "clients/direct.h"

#include <fmt/format.h>

#include "manifest/location.h"
#include "os/disk.h"
#include "os/file_hash.h"
#include "util/encoding.h"
#include "util/toml_file.h"
#include "util/url.h"

namespace envforge {

namespace {

using manifest::Location;

Location location_of(const manifest::Requirement& requirement) {
  return manifest::parse_location(requirement.location).value_or(Location());
}

fs::path existing_path(const Locations& locations, const std::string& written) {
  fs::path path = locations.usable(written);
  if (!is_file(path) && !is_folder(path))
    throw bad_input(fmt::format("`{}` under `pip` means {}, which does not exist", written, path.string()),
                    "correct the path; it starts at the manifest's folder");
  return path;
}

std::string with_subdirectory(const std::string& url, const std::string& subdirectory) {
  return subdirectory.empty() ? url : url + "#subdirectory=" + subdirectory;
}

}  // namespace

std::string line_for_solving(const Locations& locations, const manifest::Requirement& requirement,
                             const Packages& preferred) {
  Location location = location_of(requirement);
  for (const Package& package : preferred) {
    const auto* git = std::get_if<GitCommit>(&package.origin);
    if (git != nullptr &&
        *git == GitCommit{redact(location.address), location.subdirectory, git->commit, location.revision})
      location.revision = git->commit;
  }
  manifest::Requirement line = requirement;
  // uv builds an editable package even when it is told to build nothing.
  line.editable = false;
  line.location = location.address;
  if (location.kind == Location::Kind::path)
    line.location = as_url(existing_path(locations, location.address));
  if (location.kind == Location::Kind::git)
    line.location = "git+" + location.address + (location.revision.empty() ? "" : "@" + location.revision);
  line.location = with_subdirectory(line.location, location.subdirectory);
  return line.text();
}

std::string shown_place(const Locations& locations, const manifest::Requirement& requirement) {
  const Location location = location_of(requirement);
  return location.kind == Location::Kind::path ? locations.usable(location.address)
                                               : redact(requirement.location);
}

Package direct_package(const Locations& locations, const manifest::Requirement& requirement,
                       const PylockEntry& solved) {
  const Location location = location_of(requirement);
  // A folder's version changes with its contents, which a lock does not hold.
  const std::string version = solved.version.empty() ? "local" : solved.version;
  if (location.kind == Location::Kind::git)
    return {solved.name, version,
            GitCommit{redact(location.address), location.subdirectory, solved.commit, location.revision}};
  if (location.kind == Location::Kind::url)
    return {solved.name, version,
            UrlFile{redact(location.address), location.subdirectory, solved.files[0].size,
                    solved.files[0].sha256}};
  const fs::path path = existing_path(locations, location.address);
  if (is_folder(path)) return {solved.name, version, LocalPath{location.address, requirement.editable, ""}};
  if (requirement.editable)
    throw bad_input(fmt::format("{} is a file, and only a folder can be editable", location.address),
                    "remove the `-e`");
  return {solved.name, version, LocalPath{location.address, false, sha256_of_file(path)}};
}

std::string locked_url(const Locations& locations, const Package& package) {
  if (const auto* git = std::get_if<GitCommit>(&package.origin))
    return with_subdirectory("git+" + locations.usable(git->url) + "@" + git->commit, git->subdirectory);
  if (const auto* file = std::get_if<UrlFile>(&package.origin))
    return with_subdirectory(as_url(locations.usable(file->url)), file->subdirectory);
  const auto& local = std::get<LocalPath>(package.origin);
  const fs::path path = existing_path(locations, local.path);
  if (!local.sha256.empty() && sha256_of_file(path) != local.sha256)
    throw failure(
        fmt::format("{} has changed since it was locked: its SHA-256 hash does not match", path.string()),
        "if you expected that, run `envforge lock --upgrade`");
  return as_url(path);
}

void keep_build_files_in(const fs::path& work, Environ& env) {
  const fs::path folder = disk::make_private_folder(work, "setuptools");
  env["DIST_EXTRA_CONFIG"] = folder / "setup.cfg";
  disk::write_new(folder / "setup.cfg",
                  fmt::format("[build]\nbuild_base = {0}/build\n[egg_info]\negg_base = {0}\n",
                              replace_all(folder.string(), "%", "%%")));
}

void offer_to_builds(const Clients& clients, const Strings& requirements, const fs::path& python,
                     const fs::path& work, const SearchOrder& order, Environ& env) {
  const fs::path folder = disk::make_private_folder(work, "imports");
  Strings arguments{"install", "--quiet", "--only-binary", ":all:", "--python", python, "--target", folder};
  append(arguments, requirements);
  if (const ProcessResult finished = clients.uv(arguments, work, order); !finished.ok())
    throw failure(fmt::format("a build script imports {}, and uv could not install that:\n{}",
                              join(requirements, ", "), error_output(finished)),
                  "ask for a version of the package that has a wheel");
  env["PYTHONPATH"] = native_text(folder);
}

Strings build_requirements(const fs::path& folder) {
  const fs::path file = folder / "pyproject.toml";
  if (!is_file(file)) return {};
  const yaml::Node root = parse_toml(decode_text(read_file(file), file.string()), file.string());
  return root["build-system"]["requires"].texts();
}

}  // namespace envforge
