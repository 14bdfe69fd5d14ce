#include "sync/ad_hoc.h"

#include <fmt/format.h>

#include "cleanup/ad_hoc.h"
#include "os/disk.h"
#include "project/formats.h"
#include "project/inline_metadata.h"
#include "project/to_manifest.h"
#include "util/encoding.h"
#include "util/hash.h"
#include "workspace/manifests.h"
#include "workspace/names.h"

namespace envforge {

namespace {

/// The manifest may have the password of an index.
void save_manifest(const fs::path& folder, const std::string& text) {
  disk::make_folders(folder);
  if (try_read_file(folder / default_manifest) != text)
    disk::replace_file(folder / default_manifest, text, 0600);
}

std::string imported_manifest(Workspace& workspace, const project::Dependencies& found,
                              const fs::path& folder) {
  const project::Imported imported =
      project::to_manifest(found, {.name = folder.filename(), .folder = folder}, workspace.matrix());
  if (!imported.left.empty()) workspace.frontend().warn("these are left out:\n" + join(imported.left, "\n"));
  return imported.manifest;
}

/// A path in a requirement starts at the current folder, and the manifest is elsewhere.
Strings with_full_paths(const Strings& packages) {
  Strings items;
  for (const std::string& typed : packages) {
    std::optional<manifest::Requirement> requirement = manifest::parse_requirement(typed);
    if (!requirement)
      throw bad_input(fmt::format("`{}` is not a requirement", typed),
                      "write it as pip takes it, with one --with for each: --with pandas --with 'numpy<2'");
    if (!requirement->location.empty() && present(requirement->location))
      requirement->location = real_path(requirement->location);
    items.push_back(requirement->text());
  }
  std::ranges::sort(items);
  return items;
}

}  // namespace

bool is_python_script(const fs::path& file) {
  if (!is_file(file)) return false;
  if (lower(file.extension().string()) == ".py") return true;
  const std::string head = is_private_to_others(file) ? "" : File::open(file).read_at(0, 256);
  return head.starts_with("#!") && contains(head.substr(0, head.find('\n')), "envforge run");
}

fs::path manifest_of_script(Workspace& workspace, const fs::path& script) {
  const std::string bytes = read_input(script, "script", 256U << 20U);
  if (!contains(bytes, "/// script")) return {};
  const std::optional<std::string> toml =
      project::inline_metadata(decode_foreign_text(bytes, script.string()), script.string());
  if (!toml) return {};
  const fs::path own = real_path(script);
  const fs::path folder = workspace.home().ad_hoc() /
                          fmt::format("script-{}-{}", manifest::name_from(own.stem().string()).substr(0, 40),
                                      sha256_of(own.string()).substr(0, 8));
  // Importing needs a plan, which would take most of a start's time. Its result also depends on the release.
  const std::string heading = fmt::format("# From {}, {}\n", yaml::quote(own.string()),
                                          sha256_of(ENVFORGE_VERSION + std::string(trim(*toml))));
  if (!try_read_file(folder / default_manifest).value_or("").starts_with(heading)) {
    const project::Dependencies found = project::read_dependency_file(bytes, own, {});
    save_manifest(folder, heading + imported_manifest(workspace, found, folder));
    disk::replace_file(folder / script_record, own.string());
  }
  return folder / default_manifest;
}

fs::path manifest_with(Workspace& workspace, const fs::path& base, const Strings& packages) {
  const Home& home = workspace.home();
  const Strings items = with_full_paths(packages);
  const std::string source = base.empty() ? "" : source_path(base).string();
  const std::string name = "with-" + sha256_of(source + "\n" + join(items, "\n")).substr(0, 12);
  const fs::path folder = home.ad_hoc() / name;
  if (present(folder / default_manifest)) return folder / default_manifest;

  for (const std::string& old : expired_environments(home, std::chrono::hours(24))) {
    if (is_for_one_command(home, old)) remove_ad_hoc(home, old, workspace.frontend());
  }
  if (base.empty()) {
    project::Dependencies found;
    found.is_complete = true;
    for (const std::string& item : items) found.add_requirement(item, real_path("."));
    save_manifest(folder, imported_manifest(workspace, found, folder));
  } else {
    save_manifest(folder, fmt::format("name: {}\nbase: {}\npip: {}\n", name, yaml::quote(source),
                                      yaml::flow_list(items)));
  }
  return folder / default_manifest;
}

}  // namespace envforge
