#include "install/up_to_date.h"

#include <fmt/format.h>

#include "activate/bases.h"
#include "build/state.h"
#include "generation/late_changes.h"
#include "install/folders.h"
#include "manifest/secrets.h"
#include "os/disk.h"
#include "plan/completeness.h"
#include "supply/extensions.h"
#include "workspace/damage.h"
#include "workspace/generations.h"

namespace envforge {
namespace {

bool has_same_lock(const Generation& generation, const fs::path& lock) {
  if (present(lock) && try_read_file(lock) == try_read_file(generation.lock_path())) return true;
  if (!present(lock)) return disk::is_read_only(absolute_path(lock).parent_path());
  // `regenerate` adds to the generation's own copy.
  const lock::Lock wanted = lock::read_lock(lock);
  const lock::Lock own = generation.whole_lock().content();
  return wanted.manifest == own.manifest && wanted.entries.size() < own.entries.size() &&
         std::ranges::all_of(wanted.entries, [&](const lock::Entry& entry) {
           return std::ranges::find(own.entries, entry) != own.entries.end();
         });
}

bool has_folders(const manifest::Manifest& manifest) {
  return std::ranges::any_of(manifest.rows,
                             [](const manifest::Request& row) { return !row.folders.digest.empty(); });
}

bool has_same_sources(const Generation& stack, const manifest::Manifest& manifest, const fs::path& source,
                      const plan::Matrix& matrix) {
  const auto names_place = [](const manifest::Request& row) {
    return std::ranges::any_of(manifest::parse_requirements(row.pip),
                               [](const manifest::Requirement& each) { return !each.location.empty(); });
  };
  if (manifest.steps.empty() && std::ranges::none_of(manifest.rows, names_place)) return true;
  if (!stack.has_entry()) return false;
  const Recipe recipe{"", manifest, {}, stack.entry()};
  Locations locations;
  locations.project = source.parent_path();
  return changed_folders(stack).empty() && has_current_extensions(stack, recipe, matrix, locations) &&
         build::stale_steps(manifest.steps, locations.project,
                            build::BuildTarget::of(recipe.entry, matrix.libraries), stack.root(), false)
             .empty();
}

bool waits_for_generation(const Environment& environment, const Generation& stack, bool restores_lock) {
  return !late_packages(environment, stack).empty() ||
         (restores_lock && std::ranges::any_of(package_changes(stack), &PackageChange::breaks_lock));
}

}  // namespace

bool has_current_extensions(const Generation& current, const Recipe& recipe, const plan::Matrix& matrix,
                            const Locations& locations) {
  const Extensions extensions(matrix, recipe.entry, recipe.request(), locations);
  const GenerationRecord record = current.record();
  return std::ranges::all_of(extensions.packages(), [&](const Package& package) {
    if (!activate::bases_of(current.root()).empty() &&
        !versions_in_site_packages(current).contains(package.name))
      return true;
    const std::string key = extensions.key_of(package);
    return has(record.store, key) || std::ranges::any_of(record.shared, [&](const std::string& folder) {
             return folder.ends_with(key);
           });
  });
}

bool has_same_manifest_and_lock(const Generation& generation, const manifest::Manifest& manifest,
                                const fs::path& manifest_path, const plan::Matrix& matrix) try {
  const auto entries = [&] { return generation.whole_lock().content().entries; };
  const bool same_manifest =
      try_read_file(generation.manifest_path()) == manifest.text ||
      (manifest::digest(stored_manifest(generation, matrix)) == manifest::digest(manifest) &&
       (std::ranges::all_of(manifest.rows, [](const manifest::Request& row) { return row.hashes.empty(); }) ||
        plan::find_wrong_hash(entries(), manifest).empty()));
  return same_manifest && has_same_lock(generation, lock::lock_path_for(manifest_path)) &&
         (!has_folders(manifest) || !plan::folders_need_more(entries(), manifest));
} catch (const DamagedRecord&) {
  return false;
}

bool is_up_to_date(const Environment& environment, const Generation& stack,
                   const manifest::Manifest& manifest, const fs::path& manifest_path,
                   const plan::Matrix& matrix) {
  return has_same_manifest_and_lock(stack.whole(), manifest, manifest_path, matrix) &&
         activate::has_current_bases(stack.root()) &&
         has_same_sources(stack, manifest, manifest_path, matrix) &&
         !waits_for_generation(environment, stack, true);
}

bool would_build_the_same(const std::vector<StackJob>& jobs, const Generation& current,
                          const plan::Matrix& matrix) {
  if (jobs.size() != current.stacks().size()) return false;
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    const StackJob& job = jobs[i];
    // A step may also be stale because it is damaged, or because the user wants it run.
    if (!job.earlier || job.earlier->place() != i || !job.stale_steps.empty() ||
        job.earlier->record().digest != job.recipe.digest() ||
        !has_same_sources(*job.earlier, job.recipe.manifest, job.recipe.source, matrix))
      return false;
  }
  return true;
}

bool serves_request(Workspace& workspace, const Environment& environment, const Generation& current,
                    const std::vector<StackJob>& jobs, const InstallRequest& request) {
  if (request.is_repair() || request.takes_over || !would_build_the_same(jobs, current, workspace.matrix()))
    return false;
  const Verification state =
      compare_with_listings(workspace.home(), workspace.matrix(), environment, current, Depth::quick);
  if (!state.damage.empty()) {
    workspace.frontend().warn(
        fmt::format("{} {} ({}); building it again", environment.name(),
                    state.damage.begin()->second == Damage::moved ? "has been moved" : "is damaged",
                    state.damage.begin()->first));
    return false;
  }
  const auto has_to_change = [&](const Generation& stack) {
    return waits_for_generation(environment, stack, request.restores_lock()) ||
           !late_changes(environment, stack).empty() ||
           (request.options.drop_extras && !user_files(stack).empty());
  };
  const auto is_dropped = [&](const PackageChange& change) {
    return request.options.drop_extras || has(request.dropped_by_hand, change.name);
  };
  return current.privacy_note() == manifest::privacy_note(request.recipe.manifest) &&
         std::ranges::none_of(current.stacks(), has_to_change) &&
         std::ranges::none_of(state.packages, is_dropped);
}

}  // namespace envforge
