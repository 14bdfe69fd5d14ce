#include "install/folders.h"

#include <fmt/format.h>

#include <set>

#include "generation/contents.h"
#include "generation/placing.h"
#include "os/disk.h"
#include "os/file_hash.h"

namespace envforge {
namespace {

/// Then each package has four fields, which all end in a zero byte.
constexpr std::string_view folders_heading = "envforge-folders 1";

fs::path record_of(const Generation& stack) {
  return stack.records() / "folders";
}

bool is_code(const fs::path& file) {
  return is_header(file.string()) ||
         has({".py", ".pyi", ".pyx", ".pxd", ".c", ".cc", ".cpp", ".cxx", ".cu", ".rs", ".f90", ".cmake"},
             file.extension().string()) ||
         has({"pyproject.toml", "setup.cfg", "MANIFEST.in", "CMakeLists.txt", "meson.build", "Cargo.toml"},
             file.filename().string());
}

/// A project also holds its data sets and its results, which a build does not read. So outside Python's
/// packages a file counts only if it is code, or has the name of an installed file, or is named in the
/// settings.
class FolderHash {
 public:
  explicit FolderHash(fs::path root) : root_(std::move(root)) {}

  /// `installed` are the package's files in the environment.
  std::string of_sources(const Strings& installed) {
    for (const fs::path file : installed) installed_.insert(file.filename());
    for (const char* name : {"pyproject.toml", "setup.cfg", "setup.py"})
      settings_ += try_read_file(root_ / name).value_or("");
    for (const std::string& name : names_in(root_)) {
      patience_ = most_without_code;
      if (!has({"build", "dist", "target", "wandb"}, name)) add(name, name == "src");
    }
    return hash_.finish();
  }

  /// The code of an editable package is used where it lies. Only its scripts and its metadata are installed.
  std::string of_settings() {
    for (const char* name : {"pyproject.toml", "setup.cfg", "setup.py"}) add(name, false);
    return hash_.finish();
  }

 private:
  /// After so many other files, a folder is taken for data. Listing a data set would take minutes.
  static constexpr int most_without_code = 2000;

  void add(const fs::path& path, bool is_in_package) {
    const std::string name = path.filename();
    const fs::path file = root_ / path;
    if (name.starts_with('.') || name.ends_with(".egg-info") || name == "__pycache__") return;
    if (status_of(file).kind == FileStatus::Kind::folder) {
      if (!may_list(file) || present(file / "pyvenv.cfg") || present(file / "conda-meta")) return;
      is_in_package = is_in_package || present(file / "__init__.py");
      for (const std::string& inner : names_in(file)) {
        if (patience_ > 0 || is_code(inner) || (is_in_package && is_file(file / inner / "__init__.py")))
          add(path / inner, is_in_package);
      }
      return;
    }
    patience_ = is_code(path) ? most_without_code : patience_ - 1;
    const bool is_used = is_code(path) || is_in_package || installed_.contains(name) ||
                         (!path.has_parent_path() && contains(settings_, name));
    if (!is_used || name.starts_with("envforge.") || !is_file(file) || is_private_to_others(file)) return;
    const FileStatus status = status_of(real_path(file));
    hash_.add(fmt::format("{} {}\n", path.string(),
                          status.size > (1U << 20U) ? fmt::format("{} {}", status.size, status.modified)
                                                    : content_hash_of_file(file)));
  }

  fs::path root_;
  std::set<std::string> installed_;
  std::string settings_;
  ContentHash hash_;
  int patience_ = most_without_code;
};

std::string state_of(const fs::path& folder, bool is_editable, const Generation& stack,
                     const std::string& package) {
  return is_editable ? FolderHash(folder).of_settings()
                     : FolderHash(folder).of_sources(files_as_locked(stack, package));
}

}  // namespace

void record_folders(const Generation& stack, const lock::Entry& entry, const Locations& locations) {
  Strings fields{std::string(folders_heading)};
  for (const Package& package : entry.python) {
    const auto* local = std::get_if<LocalPath>(&package.origin);
    if (local == nullptr || !local->sha256.empty() || has(entry.extensions, package.name)) continue;
    const fs::path folder = real_path(locations.usable(local->path));
    append(fields, {package.name, folder, local->editable ? "editable" : "copied",
                    state_of(folder, local->editable, stack, package.name)});
  }
  if (fields.size() > 1) disk::write_new(record_of(stack), join(fields, {"\0", 1}) + '\0');
}

Strings changed_folders(const Generation& stack) {
  const Strings fields = split(try_read_file(record_of(stack)).value_or(""), '\0');
  Strings changed;
  for (std::size_t i = 1; fields[0] == folders_heading && i + 4 < fields.size(); i += 4) {
    if (may_list(fields[i + 1]) &&
        state_of(fields[i + 1], fields[i + 2] == "editable", stack, fields[i]) != fields[i + 3])
      changed.push_back(fields[i]);
  }
  return changed;
}

}  // namespace envforge
