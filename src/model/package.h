#pragma once

#include <variant>

#include "util/text.h"

namespace envforge {

enum class Registry {
  conda_forge,
  nvidia,
  pypi,
  extra_index,    ///< a further index in the settings of the machine that has locked it
  library_index,  ///< a library's own package index
  index,          ///< a package index or a page of links that the manifest names
  channel,        ///< a conda channel that the manifest names
};

/// A file that a registry publishes.
struct IndexFile {
  Registry registry = Registry::conda_forge;
  std::string path;        ///< relative to the registry's folder in a mirror
  std::uint64_t size = 0;  ///< zero if the index does not say
  std::string sha256;
  /// The library's id, or the index or channel as the manifest writes it. It is empty for the other
  /// registries.
  std::string index{};

  bool operator==(const IndexFile&) const = default;
};

/// A wheel or a source archive at an address that the manifest names.
struct UrlFile {
  std::string url;
  std::string subdirectory;
  std::uint64_t size = 0;
  std::string sha256;

  bool operator==(const UrlFile&) const = default;
};

struct GitCommit {
  std::string url;
  std::string subdirectory;
  std::string commit;
  std::string revision{};  ///< the branch or tag that the manifest asked for

  bool operator==(const GitCommit&) const = default;
};

/// A folder or a file beside the manifest. It never enters the store.
struct LocalPath {
  std::string path;  ///< relative to the manifest's folder
  bool editable = false;
  std::string sha256;  ///< empty for a folder, whose contents may change

  bool operator==(const LocalPath&) const = default;
};

/// Where a package comes from, exactly enough to get the same one again.
using Origin = std::variant<IndexFile, UrlFile, GitCommit, LocalPath>;

struct Package {
  std::string name;
  std::string version;
  Origin origin;

  /// The registry's file. This throws for any other origin.
  [[nodiscard]] const IndexFile& file() const;
  [[nodiscard]] std::string file_name() const;
  [[nodiscard]] std::string mirror_path() const;
  /// Where a mirror keeps it if another file has its name.
  [[nodiscard]] std::string second_mirror_path() const { return "by-hash/" + file().sha256; }

  [[nodiscard]] bool is_from(Registry registry) const;
  /// Whether it was found in the indexes that a machine asks by itself: PyPI, and its extra indexes.
  [[nodiscard]] bool is_from_usual_indexes() const {
    return is_from(Registry::pypi) || is_from(Registry::extra_index);
  }
  /// Whether the manifest gives its place, so that no index or channel is asked for it.
  [[nodiscard]] bool is_direct() const { return !std::holds_alternative<IndexFile>(origin); }
  /// Whether pip or uv installs it. The others are conda packages and NVIDIA's archives.
  [[nodiscard]] bool is_python() const;
  /// Whether installing it runs its own build script.
  [[nodiscard]] bool is_source() const;
  /// The word for its origin in locks and in JSON, such as pypi or git.
  [[nodiscard]] std::string source_name() const;
  /// A SHA-256 that differs between two packages if their contents do.
  [[nodiscard]] std::string content_id() const;
  /// The requirement that gives exactly this package to pip. A path in it starts at the manifest's folder.
  [[nodiscard]] std::string requirement() const;
  /// The path of a folder or a file, and otherwise its name.
  [[nodiscard]] std::string name_or_path() const {
    const auto* local = std::get_if<LocalPath>(&origin);
    return local != nullptr ? local->path : name;
  }
  /// The size of the download, or zero if that is unknown.
  [[nodiscard]] std::uint64_t size() const;

  bool operator==(const Package&) const = default;
};

using Packages = std::vector<Package>;

/// A package as an environment has it now.
struct InstalledPackage {
  std::string name;
  std::string version;
  /// As Package::source_name() gives it; or `by-hand`, or `build` for what a build step has installed.
  std::string source;

  [[nodiscard]] bool is_from_lock() const { return source != "by-hand" && source != "build"; }
  auto operator<=>(const InstalledPackage&) const = default;
};

/// Whether every field is safe to put in a path, a URL or a program's arguments, and holds no password.
bool is_well_formed(const Package& package);
std::uint64_t total_size(const Packages& packages);
/// A SHA-256 of the packages' contents, whatever their order.
std::string content_id(const Packages& packages);

}  // namespace envforge
