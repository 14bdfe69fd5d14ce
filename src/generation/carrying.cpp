#include "generation/carrying.h"

#include <fmt/format.h>

#include "activate/launch.h"
#include "generation/conda_packages.h"
#include "generation/owners.h"
#include "os/disk.h"
#include "os/file_hash.h"

namespace envforge {
namespace {

using Kind = UserFile::Kind;

/// Older ways of installing list no files, so these look like added ones. They go where their package goes.
bool is_package_metadata(const std::string& path) {
  return contains(path, ".egg-info") || contains(path, ".dist-info/") || contains(path, ".egg/") ||
         path.ends_with(".egg-link") || path.ends_with("/easy-install.pth");
}

class Carrier {
 public:
  Carrier(const Generation& from, const Generation& to)
      : from_(from),
        to_(to),
        owners_(from),
        old_versions_(versions_of_owners(from)),
        new_versions_(versions_of_owners(to)),
        old_files_(from.listing()),
        new_files_(to.listing()) {
    for (const PackageChange& package : package_changes(from)) by_hand_.push_back(package.name);
  }

  /// Returns why that could not be done, or an empty text.
  [[nodiscard]] std::string carry(const UserFile& file) const {
    const fs::path source = from_.root() / file.path;
    const std::string place = place_of(file.path);
    const fs::path target = to_.root() / place;
    if (file.kind == Kind::damaged) return "it is a binary file, or looks damaged";
    // A package that was installed by hand has brought it along.
    if (have_same_contents(source, target)) return {};
    if (std::string change = change_of_owner(file.path); !change.empty()) return change;
    if (!first_link_above(to_.root(), place).empty())
      return "the new generation has something else in its place";
    // A link to the user's own clone takes the place of a package's folder again.
    if (!link_target(source).empty() && status_of(target).kind == FileStatus::Kind::folder &&
        !owners_.of(file.path).name.empty())
      disk::remove(target);
    if (is_folder(target) || (file.kind == Kind::added && present(target)))
      return "the new generation has something else in its place";
    if (file.kind == Kind::added && is_package_metadata(file.path))
      return "it belongs to an earlier install of its package";
    if (file.kind == Kind::edited) {
      // A package that was installed by hand has no listed original. If it is locked now, it has the same
      // version.
      const bool was_by_hand = has(by_hand_, owners_.of(file.path).name);
      if ((!was_by_hand && !old_files_.contains(file.path)) || !new_files_.contains(place))
        return "its package was installed again";
      if (inspect(target, new_files_.at(place), Depth::quick) != Damage::none)
        return "it has been edited in another generation too";
      if (!was_by_hand && old_files_.at(file.path).hash != new_files_.at(place).hash)
        return carry_script(source, target, old_files_.at(file.path));
      disk::remove(target);
    }
    if (place == file.path) disk::make_folders_like(from_.root(), to_.root(), place);
    // An edited file may still have a name in the store, and in other environments.
    const bool may_be_shared = file.kind == Kind::edited && (!from_.has_own_files() || is_header(file.path));
    may_be_shared ? disk::copy_as_it_is(source, target) : disk::link_or_copy(source, target);
    return {};
  }

 private:
  /// The folder of the modules has the version of Python in its name.
  [[nodiscard]] std::string place_of(const std::string& path) const {
    const auto folder_in = [](const Generation& stack) {
      return stack.site_packages().parent_path().lexically_relative(stack.root()).string() + "/";
    };
    if (from_.site_packages().empty() || to_.site_packages().empty() || !path.starts_with(folder_in(from_)))
      return path;
    return folder_in(to_) + path.substr(folder_in(from_).size());
  }

  [[nodiscard]] std::string change_of_owner(const std::string& path) const {
    const FileOwner owner = owners_.of(path);
    if (!old_versions_.contains(owner)) return {};
    if (!new_versions_.contains(owner)) return owner.name + " is no longer installed";
    if (old_versions_.at(owner) == new_versions_.at(owner)) return {};
    return fmt::format("{} has changed from {} to {}", owner.name, old_versions_.at(owner),
                       new_versions_.at(owner));
  }

  /// The originals of a script differ in the generation's folder, which they name.
  [[nodiscard]] std::string carry_script(const fs::path& source, const fs::path& target,
                                         const FileRecord& original) const {
    const fs::path moved_from = activate::former_place(from_.root());
    const std::string old_root = moved_from.empty() ? from_.root() : moved_from;
    const std::string new_root = to_.root();
    if (!is_file(target) ||
        content_hash_of(replace_all(read_file(target), new_root, old_root)) != original.hash)
      return "the new generation has another version of that file";
    disk::remove(target);
    disk::write_new(target, replace_all(read_file(source), old_root, new_root),
                    static_cast<unsigned>(permissions_of(source)));
    return {};
  }

  const Generation& from_;
  const Generation& to_;
  Owners owners_;
  std::map<FileOwner, std::string> old_versions_;
  std::map<FileOwner, std::string> new_versions_;
  Listing old_files_;
  Listing new_files_;
  Strings by_hand_;
};

}  // namespace

std::vector<CarriedFile> carry_files(const Handover& handover, const Generation& to) {
  std::vector<CarriedFile> results;
  if (handover.files.empty()) return results;
  const Carrier carrier(handover.from, to);
  for (const UserFile& file : handover.files) results.push_back({file.path, file.kind, carrier.carry(file)});
  return results;
}

Strings carry_files_from_store(const Generation& from, const Generation& to) {
  const fs::path interpreter = interpreter_folder(from);
  if (from.has_own_files() || interpreter.empty() || !present(interpreter.parent_path() / "listing") ||
      !present(to.site_packages() / "envforge-conda.pth"))
    return {};
  const Listing stored = read_listing(interpreter.parent_path() / "listing");
  const std::string modules = to.site_packages().lexically_relative(to.root()).string() + "/";
  Strings carried;
  for (const std::string& inner : files_under(interpreter / modules)) {
    const std::string place = place_of_conda_file(modules + inner);
    if (stored.contains(modules + inner) || is_bytecode(inner) || !is_file(interpreter / modules / inner) ||
        present(to.root() / place) || !first_link_above(to.root(), place).empty())
      continue;
    disk::copy_as_it_is(interpreter / modules / inner, to.root() / place);
    carried.push_back(place);
  }
  return carried;
}

}  // namespace envforge
