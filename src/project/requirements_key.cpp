#include "project/requirements_key.h"

#include <fmt/format.h>

#include "manifest/marker.h"
#include "project/base_key.h"
#include "project/folder_needs.h"
#include "project/formats.h"
#include "project/merging.h"
#include "project/relaxed_key.h"
#include "project/to_manifest.h"

namespace envforge::project {

namespace {

using yaml::Node;

void read_as_first_release(Dependencies& found) {
  for (manifest::Requirements* list : {&found.pip, &found.constraints, &found.overrides}) {
    std::erase_if(*list, [&](const manifest::Requirement& line) {
      return manifest::marker_holds(line.marker, {}) == false ||
             (!Platform::of_this_program().is_windows() && found.names.listed("only_for_windows", line.name));
    });
    for (manifest::Requirement& line : *list) {
      if (manifest::marker_holds(line.marker, {}).has_value()) line.marker.clear();
    }
  }
  found.places = found.places.of_first_release();
  for (std::string& spec : found.conda) {
    if (const std::string channel = manifest::conda_channel(spec);
        !channel.empty() && !has(found.channels, channel))
      found.channels.push_back(channel);
    spec = std::string(manifest::without_channel(spec));
  }
}

Dependencies read_files(const Node& list, const fs::path& folder, Reading reading, Readers& readers) {
  Dependencies all;
  for (const Node& item : list.items()) {
    const fs::path file = folder / item.text();
    if (!is_file(file))
      throw item.error(fmt::format("there is no file {}", file.string()),
                       "correct the path; it starts at the manifest's folder");
    const Dependencies one = read_dependency_file(read_input(file, "dependency file", 16U << 20U), file, {},
                                                  reading != Reading::current);
    for (const auto member : {&Dependencies::pip, &Dependencies::constraints, &Dependencies::overrides})
      (all.*member).insert((all.*member).end(), (one.*member).begin(), (one.*member).end());
    for (const auto member :
         {&Dependencies::conda, &Dependencies::channels, &Dependencies::left, &Dependencies::included})
      append(all.*member, one.*member);
    all.places.merge(one.places);
    // These two count from the day on which they appear.
    append(all.included, {file, file.parent_path() / "pyproject.toml", file.parent_path() / "uv.toml"});
    for (const auto& [package, hashes] : one.hashes) append(all.hashes[package], hashes);
    readers = readers_of_both(readers, readers_of(file));
    all.build_switches.insert(one.build_switches.begin(), one.build_switches.end());
    all.variables.insert(one.variables.begin(), one.variables.end());
    if (all.python.empty()) all.python = one.python;
    if (all.asked_cuda.empty()) all.asked_cuda = one.asked_cuda;
    if (all.index_cuda.empty()) all.index_cuda = one.index_cuda;
    if (all.image.package.empty() && all.image.cuda.empty()) all.image = one.image;
  }
  return all;
}

/// Whether two conda specs pin one package to different versions. The manifest's own then counts.
bool replaces_pin(const std::string& own, const std::string& imported) {
  const auto is_pin = [](const std::string& spec) {
    return contains(spec, "=") && spec.find_first_of("<>!") == std::string::npos;
  };
  return manifest::conda_name(own) == manifest::conda_name(imported) && is_pin(own) && is_pin(imported) &&
         !own.starts_with(imported) && !imported.starts_with(own);
}

/// Whether the manifest pins a framework to a release that the project's files rule out. Its own pin then
/// counts.
bool replaces_framework(const manifest::Request& request, const std::string& imported) {
  const std::string id = imported.substr(0, imported.find(' '));
  const VersionSpec theirs = VersionSpec::parse(trim(imported.substr(id.size()))).value_or(VersionSpec());
  return std::ranges::any_of(request.frameworks(), [&](const manifest::Framework& own) {
    const auto exact = Version::parse(own.version.text());
    return own.id == id && exact && !theirs.overlaps(*exact);
  });
}

/// Adds the keys of `imported` to `row`. Lists are joined, and otherwise the manifest's own value stays.
void merge(const Node& imported, const Node& root, const manifest::Request& request, Node& row,
           Strings& remarks) {
  for (const Node& theirs : imported.entries()) {
    const std::string& key = theirs.key;
    Node ours = row[key].empty() ? root[key] : row[key];
    if (key == "name" || (request.without_cuda && has({"cuda", "cudnn", "components", "toolchain"}, key)))
      continue;
    // The versions of several frameworks are joined, and the manifest's reader narrows each.
    const bool is_framework_list = key == "framework" && !request.without_framework &&
                                   (!request.further_frameworks.empty() || theirs.kind == Node::Kind::list);
    if (ours.empty() || (key == "framework" && !is_framework_list && request.framework_version.any() &&
                         request.cuda.any() && !request.without_framework)) {
      put(row, theirs, key);
    } else if (theirs.kind == Node::Kind::text && !is_framework_list) {
      // --relax has already said what it changed.
      if (ours.value != theirs.value && !is_relaxed(root, key))
        remarks.push_back(
            fmt::format("`{}: {}`, because the manifest has `{}` instead", key, theirs.value, ours.value));
    } else {
      Node both = theirs;
      if (theirs.kind == Node::Kind::map) {
        for (const Node& variable : ours.entries()) {
          std::erase_if(both.children, [&](const Node& child) { return child.key == variable.key; });
          both.children.push_back(variable);
        }
      } else {
        const auto own = ours.items();
        const auto imported_items = theirs.items();
        both.kind = Node::Kind::list;
        both.children.assign(imported_items.begin(), imported_items.end());
        if (key == "framework")
          std::erase_if(both.children,
                        [&](const Node& item) { return replaces_framework(request, item.text()); });
        if (key == "conda")
          std::erase_if(both.children, [&](const Node& item) {
            return std::ranges::any_of(
                own, [&](const Node& each) { return replaces_pin(each.text(), item.text()); });
          });
        both.children.insert(both.children.begin(), own.begin(), own.end());
      }
      put(row, both, key);
    }
  }
}

void refuse_files_as_packages(const manifest::Manifest& manifest, const fs::path& file) {
  for (const manifest::Request& row : manifest.rows) {
    for (const Strings* list : {&row.pip, &row.conda}) {
      for (const std::string& item : *list) {
        if (manifest::may_name_a_file(item) && is_file(absolute_path(file).parent_path() / item))
          throw bad_input(fmt::format("{}: {} is a file, and not a package", file.string(), item),
                          "name it under `requirements`");
      }
    }
  }
}

manifest::Manifest with_folder_needs(manifest::Manifest manifest, const fs::path& folder) {
  for (manifest::Request& row : manifest.rows) row.folders = read_folder_needs(row, folder);
  return manifest;
}

manifest::Manifest with_requirement_files(std::string_view bytes, const fs::path& file,
                                          const plan::Matrix& matrix, Reading reading) {
  manifest::Manifest manifest = manifest::parse_manifest(bytes, file, matrix.vocabulary());
  refuse_files_as_packages(manifest, file);
  Readers readers = manifest.readers = is_file(file) ? readers_of(file) : Readers();
  const fs::path folder = real_path(absolute_path(file).parent_path());
  if (!manifest.has_requirement_files) return with_folder_needs(manifest, folder);
  const Node root = yaml::parse(bytes, file);
  Strings merged_files;
  StringMap asked;
  Strings remarks;
  const auto expand = [&](Node row, const manifest::Request& request) {
    Dependencies found = read_files(row["requirements"].empty() ? root["requirements"] : row["requirements"],
                                    folder, reading, readers);
    if (reading == Reading::of_first_release) read_as_first_release(found);
    found.guesses_names = reading != Reading::current;
    const Imported imported =
        to_manifest(found, {.name = manifest.name, .folder = folder, .framework = request.framework}, matrix);
    append(remarks, imported.left);
    append(merged_files, found.included);
    const Node theirs = imported.manifest.empty() ? Node() : yaml::parse(imported.manifest, file);
    merge(theirs, root, request, row, remarks);
    asked = asked_in(theirs);
    put(row, {}, "requirements");
    return row;
  };
  Node whole = root;
  if (root["matrix"].items().empty()) {
    whole = expand(root, manifest.rows[0]);
  } else {
    Node rows;
    rows.kind = Node::Kind::list;
    for (const Node& row : root["matrix"].items())
      rows.children.push_back(expand(row, manifest.rows[rows.children.size()]));
    put(whole, rows, "matrix");
    put(whole, {}, "requirements");
  }
  if (const auto own = root["relaxed"].empty() ? std::nullopt : without_outdated_relaxing(bytes, file, asked))
    return with_requirement_files(*own, file, matrix, reading);
  put(whole, {}, "relaxed");
  manifest = manifest::parse_manifest(
      "# The files under `requirements` have been merged into this copy." + yaml::format(whole) + "\n", file,
      matrix.vocabulary());
  manifest.remarks = remarks;
  manifest.merged_files = merged_files;
  manifest.asked_by_files = asked;
  manifest.readers = readers;
  return with_folder_needs(manifest, folder);
}

/// `layers` are the manifests that are being read because they lead to this one.
// NOLINTNEXTLINE(misc-no-recursion): a base may have a base
manifest::Manifest with_bases(std::string_view bytes, const fs::path& file, const plan::Matrix& matrix,
                              Reading reading, Strings layers) {
  manifest::Manifest own = with_requirement_files(bytes, file, matrix, reading);
  if (!own.base || own.base->is_merged()) return own;
  const fs::path path = base_path_of(*own.base, file);
  layers.push_back(real_path(file));
  if (has(layers, path.string()))
    throw bad_input(fmt::format("{} is its own base, directly or through others", path.string()),
                    "take `base` out of one of them");
  if (!is_file(path))
    throw bad_input(fmt::format("{}: there is no base {}", file.string(), path.string()),
                    "correct `base`; it is the path of a manifest, and starts at this manifest's folder");
  const manifest::Manifest base =
      with_bases(read_input(path, "manifest"), path, matrix, Reading::current, layers);
  return with_folder_needs(merge_with_base(own, file, base, path, matrix),
                           real_path(absolute_path(file).parent_path()));
}

}  // namespace

manifest::Manifest parse_with_requirements(std::string_view bytes, const fs::path& file,
                                           const plan::Matrix& matrix, Reading reading) {
  return with_bases(bytes, file, matrix, reading, {});
}

}  // namespace envforge::project
