#include "workspace/names.h"

#include <fmt/format.h>

#include "util/yaml.h"
#include "workspace/manifests.h"

namespace envforge {
namespace {

bool is_bundle(const Home& home, const fs::path& source) {
  return source.empty() || is_within(source, home.projects());
}

/// The manifest of another project that is still there, or "a bundle". It is empty if the name is free to
/// use.
std::string other_owner(const Home& home, const Environment& environment, const fs::path& source) {
  const std::optional<Generation> current = environment.current();
  if (!current) return {};
  const GenerationRecord record = current->record();
  if (record.state != GenerationRecord::State::intact ||
      (!source.empty() && is_made_from_file(*current, source)))
    return {};
  // Nothing tells a newer bundle of one project from the bundle of another.
  if (is_bundle(home, record.manifest)) return is_bundle(home, source) ? "" : "a bundle";
  return is_file(record.manifest) ? record.manifest : "";
}

std::string name_in(const fs::path& manifest) try {
  return yaml::parse(read_file(manifest), manifest)["name"].text();
} catch (const Error&) {
  // The damage of a file that the command is not about is no concern here.
  return {};
}

Strings environments_from(const Home& home, const fs::path& manifest_path) {
  Strings names = Environment::names(home);
  std::erase_if(names, [&](const std::string& name) {
    try {
      return !is_made_from_file(Environment(home, name).require_current(), manifest_path);
    } catch (const Error&) {
      return true;
    }
  });
  return names;
}

}  // namespace

fs::path source_path(const fs::path& manifest_path) {
  // If the manifest is a link, the project is where the link is.
  return real_path(absolute_path(manifest_path).parent_path()) / manifest_path.filename();
}

bool is_made_from_file(const Generation& generation, const fs::path& manifest_path) {
  const fs::path recorded = generation.record().manifest;
  const fs::path source = source_path(manifest_path);
  // One folder may have two paths, as on a cluster that mounts it in two places.
  return recorded == source ||
         (is_same_file(recorded, source) && is_same_file(recorded.parent_path(), source.parent_path()));
}

std::string environment_of(const Home& home, const fs::path& manifest_path, const std::string& own_name) {
  const auto current = Environment(home, own_name).current();
  if (current && is_made_from_file(*current, manifest_path)) return own_name;
  Strings names = environments_from(home, manifest_path);
  // One with another name in its copy of the manifest is from before `name` was edited.
  std::erase_if(names, [&](const std::string& name) {
    const auto other = Environment(home, name).current();
    return !other || name_in(other->manifest_path()) != own_name;
  });
  return names.size() == 1 ? names[0] : own_name;
}

std::string free_name(const Home& home, const fs::path& manifest_path, const std::string& wanted) {
  const std::string stem = wanted.substr(0, 56) + "-";
  const Strings own = manifest_path.empty() ? Strings() : environments_from(home, manifest_path);
  if (has(own, wanted)) return wanted;
  for (const std::string& name : own) {
    if (name.starts_with(stem) && parse_number(name.substr(stem.size()))) return name;
  }
  const Strings taken = Environment::names(home);
  std::string name = wanted;
  for (int number = 2; has(taken, name); ++number) name = stem + std::to_string(number);
  return name;
}

bool claim_name(const Home& home, const Environment& environment, const fs::path& source,
                const manifest::Manifest& manifest, bool may_take_over) {
  const std::string owner = other_owner(home, environment, source);
  if (owner.empty()) return false;
  // A manifest is one project with the bundle that is made from it, and with a copy that lies beside it.
  const Generation current = environment.require_current();
  const fs::path recorded = current.record().manifest;
  if ((is_bundle(home, source) || is_bundle(home, recorded) ||
       recorded.parent_path() == source.parent_path()) &&
      current.has_entry() && current.installed_lock().manifest == manifest::digest(manifest))
    return false;
  if (may_take_over) return true;
  throw bad_input(
      fmt::format("the environment {} belongs to {}, and not to {}", environment.name(), owner,
                  is_bundle(home, source) ? "this bundle" : source.string()),
      fmt::format(
          "to have both, run `envforge create` with `--name {}`, or give this project another `name`; to "
          "replace the other's environment, run it with --take-over",
          free_name(home, source, environment.name())));
}

void warn_of_other_project(Workspace& workspace, const std::string& name) {
  const Environment environment(workspace.home(), name);
  for (fs::path folder = real_path("."); folder.has_relative_path(); folder = folder.parent_path()) {
    const fs::path path = folder / default_manifest;
    if (!is_file(path)) continue;
    const std::string owner = other_owner(workspace.home(), environment, path);
    if (!is_file(owner) || is_same_file(owner, path) || name_in(path) != name) return;
    return workspace.frontend().warn(
        fmt::format("{} belongs to {}, and not to the project in this folder, so it has the other project's "
                    "packages and editable code. `envforge run -- CMD` uses this project's own environment",
                    name, owner));
  }
}

}  // namespace envforge
