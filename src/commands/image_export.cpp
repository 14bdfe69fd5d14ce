#include "commands/image_export.h"

#include <fmt/format.h>

#include "activate/bases.h"
#include "activate/forwarding.h"
#include "build/state.h"
#include "generation/dependencies.h"
#include "generation/edits.h"
#include "image/base_system.h"
#include "image/bytecode.h"
#include "image/environment_layers.h"
#include "image/oci.h"
#include "lock/lock_file.h"
#include "manifest/secrets.h"
#include "os/conventions.h"
#include "os/disk.h"
#include "workspace/damage.h"
#include "workspace/generations.h"
#include "workspace/manifests.h"

namespace envforge {

namespace {

/// An image holds what the lock says, or its digest would mean nothing.
void require_as_locked(Workspace& workspace, const Environment& environment, const Generation& stack,
                       Strings& left_out) {
  for (const Generation& each : stack.with_bases()) {
    const FileChanges files = changed_files(each, Depth::quick);
    const std::string name = activate::read_launch(each.root()).name;
    if (!files.damaged.empty())
      throw failure(name + " is damaged", fmt::format("run `envforge verify {} --repair`", name));
    Strings changes = files.edited;
    for (const PackageChange& change : package_changes(each)) changes.push_back(change.text());
    if (!changes.empty())
      throw bad_input(fmt::format("{} has {} by hand, such as {}, and an image holds only what the lock says",
                                  name, counted(changes.size(), "change"), changes[0]),
                      fmt::format("`envforge add --manifest {0} PACKAGE` records a package, and `envforge "
                                  "create {0} --drop-extras` undoes the changes",
                                  typed_path(each.record().manifest)));
    if (const Strings added = added_files(each, each.listing()); !added.empty())
      left_out.push_back(
          fmt::format("{} added to {} by hand, such as {}", counted(added.size(), "file"), name, added[0]));
  }
  if (!compare_with_listings(workspace.home(), workspace.matrix(), environment, stack.whole(), Depth::quick)
           .damage.empty())
    throw failure(environment.name() + " is damaged",
                  fmt::format("run `envforge verify {} --repair`", environment.name()));
}

/// The framework, its plugins and what those pin to one version. So all images with that release have the
/// same.
std::set<std::string> packages_of_framework(const plan::Matrix& matrix, const Generation& stack,
                                            const lock::Entry& entry) {
  const std::string& id = entry.choice.stack.framework().id;
  if (id.empty()) return {};
  const std::map<std::string, fs::path> folders = metadata_folders(stack);
  Strings waiting;
  for (const auto& each : folders) {
    const Library* library = matrix.libraries.in_package(each.first);
    if ((library != nullptr && library->id == id) ||
        starts_with_any(each.first, matrix.libraries.at(id).plugins))
      waiting.push_back(each.first);
  }
  std::set<std::string> names;
  while (!waiting.empty()) {
    const std::string name = waiting.back();
    waiting.pop_back();
    if (!folders.contains(name) || !names.insert(name).second) continue;
    for (const manifest::Requirement& need :
         needs_of(folders.at(name), {entry.platform, entry.choice.stack.python})) {
      if (need.versions.starts_with("==") || need.versions.starts_with("~=")) waiting.push_back(need.name);
    }
  }
  return names;
}

image::Source source_for_image(const plan::Matrix& matrix, const Generation& stack) {
  const lock::Entry entry = stack.entry();
  const fs::path python = activate::read_launch(stack.root()).interpreter;
  image::Source source{stack, python.parent_path().parent_path(), {}, {}};
  // The compiler is in the store of the home whose stack has it.
  for (const Generation& each : entry.toolchain.empty() ? std::vector<Generation>() : stack.with_bases()) {
    Strings folders = each.record().shared;
    folders.push_back(activate::stable_path_of(each.whole().root()).parent_path().parent_path() / "store/v1" /
                      store::key_of(entry.toolchain));
    for (const fs::path folder : folders) {
      if (source.compiler.empty() && folder.filename() == store::key_of(entry.toolchain) && present(folder))
        source.compiler = folder / "files";
    }
  }
  source.framework = packages_of_framework(matrix, stack, entry);
  return source;
}

/// An editable package has its compiled modules beside its sources, where git ignores them.
void add_compiled_modules(const fs::path& project, const std::string& folder, lab::ProjectFiles& files) {
  for (const std::string& file : files_under(project / folder)) {
    if (file.ends_with(".so") && !starts_with_any(file, {".", "build/"}) && !contains(file, "site-packages/"))
      files.add(folder + "/" + file);
  }
}

}  // namespace

lab::ProjectFiles project_files_of(Workspace& workspace, const fs::path& path, const lock::Entry& entry,
                                   const manifest::Manifest& manifest, const fs::path& work, bool all) {
  const fs::path project = path.parent_path();
  lab::ProjectFiles files(project, workspace.env(), work, manifest::secrets_in(manifest));
  if (!is_folder(project)) return files;
  // A manifest may lie in a home folder, or among the manifests of others.
  const bool is_project = (present(project / default_manifest) || !manifest.code.empty()) &&
                          !is_within(real_path(user_folder(workspace.env())), project);
  if (all && is_project) files.add(".");
  for (const Package& package : entry.python) {
    const auto* local = std::get_if<LocalPath>(&package.origin);
    if (local == nullptr || (all && !local->editable)) continue;
    files.add(local->path);
    if (all) add_compiled_modules(project, local->path, files);
  }
  for (const std::string& input :
       all ? manifest.rows.at(entry.choice.row).python_path : build::all_inputs(manifest.steps, project))
    files.add(input);
  return files;
}

ExportedImage export_image(Workspace& workspace, const std::string& name, const fs::path& file,
                           const SourceOptions& sources, bool force) {
  if (on_windows)
    throw bad_input(name + " is for Windows, and an image runs Linux",
                    "create it from the same manifest on Linux or under WSL2, and export that");
  if (file == "-")
    throw bad_input("an image is a large binary file, so it cannot be printed",
                    "name the file, as in `-o image.tar`");
  if (is_folder(file) || (present(file) && !force && !image::looks_like_image(file)))
    throw bad_input(file.string() + " exists, and is not an image", "give another path");
  if (disk::is_read_only(real_path(file).parent_path()))
    throw bad_input(fmt::format("the folder of {} is missing or cannot be written", file.string()),
                    "give another path");
  const plan::Matrix& matrix = workspace.matrix();
  const Environment environment(workspace.home(), name);
  const HeldGeneration held = hold_current(workspace, environment);
  activate::require_native(held.chosen);
  const Generation& stack = held.generation;
  const std::vector<File> bases = activate::hold_bases(stack.root());
  const lock::Entry entry = stack.entry();
  const manifest::Manifest manifest = stored_manifest(stack, matrix);
  const manifest::Shareable shared = manifest::to_share(manifest, matrix.vocabulary());
  ExportedImage exported{"", 0, shared.left_out};
  require_as_locked(workspace, environment, stack, exported.left_out);
  if (stack.stacks().size() > 1)
    workspace.frontend().note(fmt::format("This is stack {} of {}. To export another, set {} to its number.",
                                          stack.place() + 1, stack.stacks().size(),
                                          activate::stack_variable));

  const Scratch work(workspace.home().scratch());
  const fs::path source = stack.record().manifest;
  const lab::ProjectFiles files = project_files_of(workspace, source, entry, manifest, work.path(), true);
  image::Layer project{"project", {{image::project_folder, image::Item::folder()}}};
  bool is_private = !shared.manifest.readers.are_everyone;
  for (const std::string& path : files.chosen()) {
    const fs::path own = source.parent_path() / path;
    if (own == source || own == lock::lock_path_for(source) || image::looks_like_image(own) ||
        own.extension() == ".sif")
      continue;
    project.items[fs::path(image::project_folder) / path] = image::Item::from_file(own);
    is_private = is_private || !readers_of(own).are_everyone;
    ++exported.project_files;
  }
  for (const auto& [path, why] : files.left_out())
    exported.left_out.push_back(fmt::format("{}: {}", path, why));
  project.items[fs::path(image::project_folder) / default_manifest] =
      image::Item::with_text(shared.manifest.text);
  project.items[lock::lock_path_for(fs::path(image::project_folder) / default_manifest)] =
      image::Item::with_text(lock::format_lock({manifest::digest(shared.manifest), {entry}}));

  Supplier supplier = open_supplier(workspace, choose_locations(workspace, sources));
  image::Image whole{name, entry.choice.stack.summary(), entry.platform,
                     {},   image::project_folder,        {image::base_system(supplier, entry.platform)},
                     {}};
  image::Source parts = source_for_image(matrix, stack);
  for (const auto& [variable, value] : shared.manifest.rows.at(entry.choice.row).env) {
    if (value == value_of(manifest.rows.at(entry.choice.row).env, variable))
      parts.shareable_variables.push_back(variable);
  }
  image::EnvironmentLayers own = image::layers_of(parts);
  if (const fs::path python = activate::read_launch(stack.root()).interpreter; !python.empty()) {
    const Task task(workspace.frontend(), "Compiling the Python modules");
    supplier.pool().for_each(own.layers.size(), [&](std::size_t i) {
      image::add_bytecode(own.layers[i], python, entry.choice.stack.python, work.path() / std::to_string(i));
    });
  }
  std::ranges::move(own.layers, std::back_inserter(whole.layers));
  whole.layers.push_back(std::move(project));
  whole.relocation = own.relocation;
  whole.variables = activate::apply(own.launch, {{"PATH", "/usr/bin:/usr/sbin"},
                                                 {"LANG", "C.UTF-8"},
                                                 {"NVIDIA_VISIBLE_DEVICES", "all"},
                                                 {"NVIDIA_DRIVER_CAPABILITIES", "compute,utility"}});
  if (is_private) disk::make_private(file);
  disk::rewrite_file(
      file,
      [&](File& output) {
        exported.digest = image::write_image(whole, output, supplier.pool(), workspace.frontend());
      },
      is_private ? 0600 : 0666);
  return exported;
}

}  // namespace envforge
