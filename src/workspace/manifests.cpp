#include "workspace/manifests.h"

#include <fmt/format.h>

#include "lock/lock_file.h"
#include "os/disk.h"
#include "project/requirements_key.h"
#include "util/url.h"
#include "util/yaml.h"

namespace envforge {

namespace {

bool names_paths(const yaml::Node& node) {
  if (has({"requirements", "build", "find_links", "code", "python_path", "tasks"}, node.key)) return true;
  const bool is_path =
      !has_scheme(node.value) && (node.value.starts_with('.') || contains(node.value, " .") ||
                                  node.value.starts_with("-e") || contains(node.value, "/"));
  return !has({"notes", "env"}, node.key) && (is_path || std::ranges::any_of(node.children, names_paths));
}

}  // namespace

fs::path follow_link(const fs::path& manifest) {
  if (link_target(manifest).empty() || !is_file(manifest) || present(lock::lock_path_for(manifest)))
    return manifest;
  fs::path target = real_path(manifest);
  if (!present(lock::lock_path_for(target)) && disk::is_read_only(target.parent_path())) return manifest;
  const bool is_beside = is_same_file(target.parent_path(), absolute_path(manifest).parent_path());
  return is_beside || !names_paths(yaml::parse(read_input(manifest, "manifest"), manifest)) ? target
                                                                                            : manifest;
}

fs::path find_manifest(const fs::path& given) {
  fs::path path = given.empty() ? default_manifest : given;
  if (is_folder(path)) path /= default_manifest;
  if (!present(path))
    throw bad_input(fmt::format("there is no manifest {}", path.string()),
                    "give the path of one. `envforge create .` writes one for the project in this folder, "
                    "and `envforge init` starts a new project");
  if (path.extension() == ".lock")
    throw bad_input(fmt::format("{} is a lock by its name, and not a manifest", path.string()),
                    "give the manifest beside it");
  return follow_link(path);
}

manifest::Manifest load_manifest(const fs::path& path, const plan::Matrix& matrix) {
  return project::parse_with_requirements(read_input(path, "manifest"), path, matrix);
}

manifest::Manifest load_manifest_as_locked(const fs::path& path, const plan::Matrix& matrix) {
  manifest::Manifest manifest = load_manifest(path, matrix);
  const fs::path lock = lock::lock_path_for(path);
  const std::string locked = present(lock) ? lock::read_lock(lock).manifest : "";
  if (locked.empty() || locked == manifest::digest(manifest)) return manifest;
  for (const project::Reading reading :
       {project::Reading::of_second_release, project::Reading::of_first_release}) {
    manifest::Manifest older =
        project::parse_with_requirements(read_input(path, "manifest"), path, matrix, reading);
    older.has_digest_of_first_release = reading == project::Reading::of_first_release;
    if (locked == manifest::digest(older)) return older;
  }
  return manifest;
}

std::string choose_name(const std::string& given, const std::string& fallback) {
  if (given.empty()) return manifest::name_from(fallback);
  if (!manifest::is_valid_name(given))
    throw bad_input(fmt::format("`{}` is not a valid name for an environment", given),
                    std::string(manifest::name_rule));
  return given;
}

}  // namespace envforge
