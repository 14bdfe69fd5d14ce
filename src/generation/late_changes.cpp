#include "generation/late_changes.h"

#include "activate/launch.h"
#include "os/open_folder.h"

namespace envforge {
namespace {

/// What was changed before that has been taken over already, or was left behind on purpose.
std::uint64_t current_since(const Generation& stack) {
  return std::max(stack.begun(), status_of(stack.rollback_path()).modified);
}

/// The stack in the same place of each other generation.
std::vector<Generation> others_like(const Environment& environment, const Generation& stack) {
  std::vector<Generation> others;
  for (const Generation& generation : environment.generations()) {
    if (generation.number() != stack.number() && generation.stack(stack.place()).is_complete())
      others.push_back(generation.stack(stack.place()));
  }
  return others;
}

bool is_same_project(const Generation& other, const Generation& stack) {
  const std::string manifest = other.record().manifest;
  return (manifest == stack.record().manifest || !is_file(manifest)) && other.has_entry() &&
         other.entry().platform.is_same_kind(stack.entry().platform);
}

std::vector<PackageChange> packages_since(std::uint64_t time, const Generation& other,
                                          const Generation& stack) {
  if (other.site_packages().empty() || status_of(other.site_packages()).modified <= time) return {};
  const StringMap versions = versions_in_site_packages(stack);
  std::vector<PackageChange> packages = package_changes(other);
  std::erase_if(packages, [&](const PackageChange& each) {
    return each.metadata.empty() || status_of(each.metadata).modified <= time ||
           value_of(versions, each.name) == each.installed;
  });
  return packages;
}

/// A quick look, at the folders alone. Adding or replacing a file changes its folder, and a write in place
/// shows in `stack` too if the two share their files.
bool may_have_changed(std::uint64_t time, const Generation& other, const Generation& stack) {
  const Listing listing = other.listing();
  const auto module =
      std::ranges::find_if(listing, [](const auto& file) { return file.first.ends_with("/__init__.py"); });
  if (module == listing.end() || !other.has_own_files() ||
      !is_same_file(other.root() / module->first, stack.root() / module->first))
    return true;
  const OpenFolder root(other.root());
  std::string_view last;
  for (const auto& file : listing) {
    const std::string_view folder = std::string_view(file.first).substr(0, file.first.rfind('/') + 1);
    for (std::string_view up = folder; !last.starts_with(up);
         up = up.substr(0, up.rfind('/', up.size() - 2) + 1)) {
      if (!up.starts_with('.') && root.status_of(std::string(up)).modified > time) return true;
    }
    last = folder;
  }
  return status_of(other.root()).modified > time;
}

std::vector<UserFile> files_since(std::uint64_t time, const Generation& other, const Generation& stack) {
  std::vector<UserFile> files = user_files(other);
  const Listing listing = files.empty() ? Listing() : stack.listing();
  std::erase_if(files, [&](const UserFile& each) {
    const std::uint64_t written = status_of(other.root() / each.path).modified;
    const fs::path own = stack.root() / each.path;
    const bool is_undone = status_of(own).modified >= written && listing.contains(each.path) &&
                           inspect(own, listing.at(each.path), Depth::quick) == Damage::none;
    return each.kind == UserFile::Kind::damaged || written <= time || is_undone ||
           have_same_file(other, stack, each.path);
  });
  return files;
}

std::vector<Handover> find_changes(const Environment& environment, const Generation& stack, bool with_files) {
  const std::uint64_t time = current_since(stack);
  const unsigned previous = with_files ? stack.whole().record().previous : 0;
  std::vector<Handover> found;
  for (const Generation& other : others_like(environment, stack)) {
    try {
      Handover late{other, packages_since(time, other, stack)};
      // Looking at every file of every generation would make each `add` slower than the last.
      const fs::path mark = activate::in_use_path(other.whole().root());
      if (with_files &&
          (!late.packages.empty() || status_of(mark).modified > time || FileLock::is_held(mark) ||
           (other.number() == previous && may_have_changed(time, other, stack))))
        late.files = files_since(time, other, stack);
      if ((!late.packages.empty() || !late.files.empty()) && is_same_project(other, stack))
        found.push_back(std::move(late));
    } catch (const Error&) {
      // Its records are damaged. What it has is saved when it is deleted.
    }
  }
  return found;
}

}  // namespace

std::vector<Handover> late_packages(const Environment& environment, const Generation& stack) {
  return find_changes(environment, stack, false);
}

std::vector<Handover> late_changes(const Environment& environment, const Generation& stack) {
  return find_changes(environment, stack, true);
}

}  // namespace envforge
