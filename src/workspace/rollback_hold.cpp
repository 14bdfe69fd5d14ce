#include "workspace/rollback_hold.h"

#include "os/disk.h"
#include "util/hash.h"
#include "workspace/manifests.h"

namespace envforge {
namespace {

/// The next line, if there is one, stands for the state of the project.
constexpr const char* rollback_heading = "envforge-rollback 1\n";

std::string record_for(const manifest::Manifest& manifest, const fs::path& path) {
  std::string state = manifest::digest(manifest) + try_read_file(lock::lock_path_for(path)).value_or("");
  for (const manifest::Request& row : manifest.rows) state += row.folders.digest;
  return rollback_heading + sha256_of(state) + "\n";
}

}  // namespace

void record_rollback(Workspace& workspace, const Generation& from, const Generation& generation, bool holds) {
  std::string record = rollback_heading;
  try {
    if (const fs::path path = from.record().manifest; holds && is_file(path))
      record = record_for(load_manifest(path, workspace.matrix()), path);
  } catch (const Error&) {
    // The manifest must change before `run` can follow it, and that would end the hold anyway.
  }
  disk::replace_file(generation.rollback_path(), record);
}

bool is_held_by_rollback(const Generation& generation, const manifest::Manifest& manifest,
                         const fs::path& manifest_path) {
  const std::optional<std::string> record = try_read_file(generation.rollback_path());
  return record && record == record_for(manifest, manifest_path);
}

void end_rollback(const Generation& generation) {
  // The file stays, since its time says when the generation became current.
  if (try_read_file(generation.rollback_path()).value_or(rollback_heading) != rollback_heading)
    disk::replace_file(generation.rollback_path(), rollback_heading);
}

}  // namespace envforge
