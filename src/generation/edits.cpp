#include "generation/edits.h"

#include <future>

#include "activate/launch.h"
#include "audit/distributions.h"
#include "generation/conda_packages.h"
#include "generation/owners.h"
#include "generation/placing.h"
#include "manifest/requirement.h"
#include "os/conventions.h"
#include "os/file_hash.h"
#include "os/open_folder.h"

namespace envforge {
namespace {

bool is_record(const std::string& path) {
  return path.starts_with(std::string(activate::records_folder) + "/");
}

/// pip writes these anew whenever it installs a package.
bool is_installers_note(const std::string& path) {
  return path.ends_with(".dist-info/RECORD") || path.ends_with(".dist-info/INSTALLER");
}

bool is_python_itself(const std::string& path) {
  return starts_with_any(path, {scripts_folder + std::string("/python")});
}

/// An editor gives a file a new time, and leaves no zero bytes in a text.
bool is_edit(const Generation& stack, const std::string& path, const FileRecord& record) {
  const fs::path file = stack.root() / path;
  const FileStatus status = status_of(file);
  if (is_record(path) || is_installers_note(path) || is_python_itself(path) || is_compiled_library(path))
    return false;
  // People link a module to their own version of it, and `sed -i` makes a file out of a link.
  if (status.kind == FileStatus::Kind::link) return !record.is_link() && is_file(file);
  if (status.kind != FileStatus::Kind::file || status.modified == record.modified ||
      (record.executable && !status.executable) || is_private_to_others(file))
    return false;
  const bool is_text = File::open(file).read_at(0, 1U << 16U).find('\0') == std::string::npos;
  // The files at the top are envforge's own, such as `activate`. Nobody cuts those short on purpose.
  if (!contains(path, "/")) return is_text && status.size > 0 && read_file(file).ends_with('\n');
  return is_text || (!is_text_name(path) && !is_header(path) && !record.executable && !record.is_link() &&
                     is_editable(path, record.size));
}

/// pip removes a package of conda's before it installs another version.
void forget_replaced_conda_packages(const Generation& stack, const std::vector<PackageChange>& by_hand,
                                    std::map<std::string, Damage>& found) {
  Strings gone;
  for (const auto& [path, damage] : found) {
    const fs::path folder = fs::path(path).parent_path();
    const std::string name = manifest::package_name(split(folder.stem().string(), '-')[0]);
    if (damage == Damage::missing && folder.parent_path().filename() == conda_modules_folder &&
        folder.extension().string().ends_with("-info") &&
        std::ranges::find(by_hand, name, &PackageChange::name) != by_hand.end())
      gone.push_back(path);
  }
  if (gone.empty()) return;
  for (const CondaPackage& package : conda_packages_in(interpreter_folder(stack))) {
    const auto is_gone = [&](const std::string& file) { return has(gone, place_of_conda_file(file)); };
    if (std::ranges::none_of(package.files, is_gone)) continue;
    for (const std::string& file : package.files) found.erase(place_of_conda_file(file));
  }
}

/// RECORD has the hash of each file, and is written after them all. Scripts are written again whenever the
/// package is carried into a new generation.
Strings edits_in(const PackageChange& package, const Generation& stack) {
  const std::uint64_t installed = status_of(package.metadata / "RECORD").modified;
  const std::uint64_t carried = std::max(installed, status_of(stack.record_path()).modified);
  Strings edited;
  for (const audit::OwnedFile& file : audit::python_distribution(package.metadata).files) {
    if (!file.hash.starts_with("sha256=") || !is_within(file.path, stack.root())) continue;
    const fs::path path = fs::path(file.path).lexically_relative(stack.root());
    const FileStatus status = status_of(file.path);
    const bool is_suspect = path.parent_path() == scripts_folder
                                ? status.modified > carried
                                : status.modified > installed || status.size != file.size;
    if (status.kind == FileStatus::Kind::file && is_suspect &&
        as_record_hash(sha256_of_file(file.path)) != file.hash)
      edited.push_back(path);
  }
  return edited;
}

FileChanges compare(const Generation& stack, const Listing& listing, Depth depth,
                    const std::function<void(std::uint64_t)>& on_read) {
  std::map<std::string, Damage> found = find_damage(stack.root(), listing, depth, on_read);
  FileChanges changes;
  if (found.empty()) return changes;
  const std::vector<PackageChange> by_hand = package_changes(stack);
  forget_replaced_conda_packages(stack, by_hand, found);
  // People put a link to their own clone in the place of a package's folder. That link counts as an added
  // file.
  std::erase_if(found, [&](const auto& file) {
    const fs::path link = first_link_above(stack.root(), file.first);
    return !link.empty() && is_folder(link) && contains(link.string(), "-packages/");
  });
  for (const PackageChange& package : by_hand) {
    for (const std::string& path : files_as_locked(stack, package.name)) found.erase(path);
  }
  for (const PackageChange& package : by_hand) {
    for (const std::string& path : files_of(package, stack)) {
      if (found.contains(path) && found.at(path) == Damage::changed && !is_python_itself(path)) {
        changes.overwritten[path] = package.name;
        found.erase(path);
      }
    }
  }
  for (const auto& [path, damage] : found) {
    if (damage == Damage::changed && is_edit(stack, path, listing.at(path))) {
      changes.edited.push_back(path);
    } else {
      changes.damaged[path] = damage;
    }
  }
  return changes;
}

}  // namespace

fs::path first_link_above(const fs::path& root, const fs::path& path) {
  for (fs::path up = path.parent_path(); !up.empty(); up = up.parent_path()) {
    if (present(root / up) && status_of(root / up).kind != FileStatus::Kind::folder) return root / up;
  }
  return {};
}

bool have_same_file(const Generation& one, const Generation& other, const std::string& path) {
  const fs::path a = one.root() / path;
  const fs::path b = other.root() / path;
  const auto is_small = [](const fs::path& file) {
    return is_file(file) && status_of(file).size < (1U << 20U) && !is_private_to_others(file);
  };
  return have_same_contents(a, b) ||
         (is_small(a) && is_small(b) &&
          replace_all(read_file(a), one.root().string(), other.root().string()) == read_file(b));
}

Strings files_of(const PackageChange& package, const Generation& stack) {
  Strings files;
  if (package.metadata.empty()) return files;
  for (const audit::OwnedFile& file : audit::python_distribution(package.metadata).files) {
    if (is_within(file.path, stack.root()) && !is_bytecode(file.path) && is_file(file.path))
      files.push_back(fs::path(file.path).lexically_relative(stack.root()));
  }
  return files;
}

FileChanges changed_files(const Generation& stack, Depth depth,
                          const std::function<void(std::uint64_t)>& on_read) {
  return compare(stack, stack.listing(), depth, on_read);
}

Strings added_files(const Generation& stack, const Listing& listing) {
  Strings files = files_under(stack.root(), activate::records_folder);
  std::erase_if(files, [&](const std::string& path) {
    // NFS gives such a name to a deleted file that is still open.
    return listing.contains(path) || path == ".lock" || path.starts_with("var/cache/") || is_bytecode(path) ||
           contains(path, "/.nfs0") || status_of(stack.root() / path).kind == FileStatus::Kind::other;
  });
  const StringMap by_pip = files.empty() ? StringMap() : files_of_python_packages(stack);
  std::erase_if(files, [&](const std::string& path) { return by_pip.contains(path); });
  return files;
}

std::vector<UserFile> user_files(const Generation& stack, Depth depth) {
  using Kind = UserFile::Kind;
  const Listing listing = stack.listing();
  std::map<std::string, Kind> found;
  std::future<Strings> added = std::async([&] { return added_files(stack, listing); });
  const OpenFolder folder(stack.root());
  // Only a file that is about to lose its last name is worth hashing. The others are looked at in their turn.
  Listing to_hash;
  for (const auto& file : listing) {
    if (depth == Depth::full && is_editable(file.first, file.second.size) &&
        folder.status_of(file.first).has_one_name())
      to_hash.insert(file);
  }
  for (const FileChanges& changes :
       {compare(stack, listing, Depth::quick, {}), compare(stack, to_hash, Depth::full, {})}) {
    for (const std::string& path : changes.edited) found[path] = Kind::edited;
    for (const auto& [path, damage] : changes.damaged) {
      const FileStatus::Kind kind = status_of(stack.root() / path).kind;
      if ((kind == FileStatus::Kind::file || kind == FileStatus::Kind::link) && !is_record(path) &&
          !is_installers_note(path))
        found[path] = Kind::damaged;
    }
  }
  for (const std::string& path : added.get()) found.emplace(path, Kind::added);
  for (const PackageChange& package : package_changes(stack)) {
    for (const std::string& path : package.metadata.empty() ? Strings() : edits_in(package, stack))
      found[path] = Kind::edited;
  }
  std::vector<UserFile> files;
  for (const auto& [path, kind] : found) files.push_back({path, kind});
  return files;
}

}  // namespace envforge
