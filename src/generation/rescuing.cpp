#include "generation/rescuing.h"

#include <fmt/format.h>

#include <set>

#include "generation/edits.h"
#include "home/rescue.h"

namespace envforge {
namespace {

/// The other generations' listings stand in for one that is damaged, since a repair makes the same files
/// again.
Strings guess_user_files(const Environment& environment, const Generation& stack) {
  Listing ours;
  for (const Generation& other : environment.generations()) {
    try {
      for (const Generation& each : other.stacks()) ours.merge(each.listing());
    } catch (const Error&) {
      // Then more is rescued than need be.
    }
  }
  Strings files = added_files(stack, ours);
  std::erase_if(files, [&](const std::string& file) {
    const FileStatus status = status_of(stack.root() / file);
    return !status.has_one_name() && !status.writable;
  });
  // Whatever has been written since the stack was made may be an edit.
  const std::uint64_t made = status_of(stack.entry_path()).modified;
  for (const auto& entry : files_of_python_packages(stack)) {
    const fs::path file = stack.root() / entry.first;
    if (is_contained_path(entry.first) && !is_bytecode(entry.first) && is_file(file) &&
        status_of(file).modified > made)
      files.push_back(entry.first);
  }
  return files;
}

Strings paths_of_user_files(const Environment& environment, const Generation& stack) try {
  Strings paths;
  for (const UserFile& file : user_files(stack, Depth::full)) paths.push_back(file.path);
  return paths;
} catch (const NewerFormat&) {
  throw;
} catch (const Error&) {
  // A file that could not be read this time must not be taken for a damaged listing.
  try {
    std::ignore = stack.listing();
  } catch (const Error&) {
    if (status_of(stack.listing_path()).kind != FileStatus::Kind::file || try_read_file(stack.listing_path()))
      return guess_user_files(environment, stack);
  }
  throw;
}

/// When the next generation was begun. It is absent if there is none.
std::optional<std::uint64_t> replaced_at(const Environment& environment, const Generation& stack) {
  for (const Generation& other : environment.generations()) {
    if (other.number() > stack.number() && other.is_complete()) return other.begun();
  }
  return std::nullopt;
}

}  // namespace

fs::path rescue_files(const Home& home, const Environment& environment, const Generation& stack,
                      const Strings& files) {
  const std::string detail = stack.place() == 0
                                 ? std::to_string(stack.number())
                                 : fmt::format("{}-stack{}", stack.number(), stack.place() + 1);
  return rescue(home, environment.name(), detail, stack.root(), files);
}

void rescue_before_deleting(const Home& home, const Environment& environment, const Generation& stack,
                            Reporter& reporter) {
  const std::optional<Generation> current = environment.current();
  const std::optional<Generation> kept =
      current ? std::optional(current->stack(stack.place())) : std::nullopt;
  const std::string label = fmt::format("{}@{}", environment.name(), stack.number());
  const Strings own = paths_of_user_files(environment, stack);
  std::set<std::string> files(own.begin(), own.end());
  const std::optional<std::uint64_t> replaced = replaced_at(environment, stack);
  const StringMap kept_versions = kept ? versions_in_site_packages(*kept) : StringMap();
  Strings lost;
  Strings removed;
  for (const PackageChange& package : package_changes(stack)) {
    if (package.installed.empty() || value_of(kept_versions, package.name) == package.installed) continue;
    // One that the next generation has seen and does not have was dropped on purpose.
    if (replaced && status_of(package.metadata).modified <= *replaced) continue;
    // Whoever removes an environment wants its packages gone.
    if (!replaced && !current) {
      removed.push_back(redact(package.requirement));
      continue;
    }
    lost.push_back(redact(package.requirement));
    std::ranges::copy(files_of(package, stack), std::inserter(files, files.end()));
  }
  if (!removed.empty())
    reporter.note("Also removing these packages, which are not in the lock: " + join(removed, ", "));
  std::erase_if(files, [&](const std::string& file) { return kept && have_same_file(stack, *kept, file); });
  const fs::path folder = rescue_files(home, environment, stack, {files.begin(), files.end()});
  if (folder.empty()) return;
  reporter.warn(fmt::format(
      "{} had {} of yours, such as {}. A copy is saved in {}{}", label, counted(files.size(), "file"),
      own.empty() || !files.contains(own[0]) ? *files.begin() : own[0], folder.string(),
      lost.empty() ? "" : ". It includes what was installed by hand: " + join(lost, ", ")));
}

}  // namespace envforge
