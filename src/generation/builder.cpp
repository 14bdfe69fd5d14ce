#include "generation/builder.h"

#include "activate/bases.h"
#include "activate/caches.h"
#include "activate/forwarding.h"
#include "activate/scripts.h"
#include "generation/bytecode.h"
#include "generation/conda_packages.h"
#include "generation/forward_compat_table.h"
#include "generation/launchers.h"
#include "generation/originals.h"
#include "generation/variables.h"
#include "layout/base_links.h"
#include "layout/conda_variables.h"
#include "layout/cuda_layout.h"
#include "layout/toolchain.h"
#include "manifest/secrets.h"
#include "os/conventions.h"
#include "os/disk.h"
#include "os/interrupt.h"
#include "os/open_folder.h"
#include "plan/candidate.h"
#include "util/resources.h"
#include "util/url.h"

namespace envforge {

namespace {

/// The headers of `shared_folders` are linked. The others are copied, since people patch them for a newer
/// compiler.
Listing place(const FilePlacer& files, const Layout& layout, const fs::path& own_store,
              const Strings& shared_folders) {
  Listing placed;
  StoredFiles source{OpenFolder(own_store)};
  std::string_view last_folder;
  for (const auto& [path, placement] : layout) {
    throw_if_interrupted();
    const std::string& from = placement.from.native();
    const std::string_view folder = std::string_view(path).substr(0, path.rfind('/'));
    if (std::exchange(last_folder, folder) != folder) disk::make_folders(files.root().path() / folder);
    if (placement.record.is_link()) {
      files.place_link(placement.record.target, path);
      continue;
    }
    if (files.root().status_of(path).kind != FileStatus::Kind::absent) continue;
    source.is_borrowed = !from.starts_with(own_store.native() + "/");
    // nvcc is copied, as it looks for its parts beside its real self.
    if (source.is_borrowed && !path.ends_with("/nvcc") &&
        (path.starts_with("licenses/") || !is_editable(path, placement.record.size))) {
      files.place_link(placement.from, path);
      continue;
    }
    source.copies_headers = !starts_with_any(from, shared_folders);
    files.place(source, from, path, placement.record);
    placed.emplace_hint(placed.end(), path, placement.record);
  }
  return placed;
}

/// Where pip says that a wheel came from. It is empty for one from an index.
std::string direct_url(const Package& wheel, const fs::path& project) {
  if (const auto* local = std::get_if<LocalPath>(&wheel.origin))
    return as_url(real_path(project / local->path).string());
  const auto* remote = std::get_if<UrlFile>(&wheel.origin);
  if (remote == nullptr) return {};
  return fs::path(remote->url).is_absolute() ? as_url(fs::path(remote->url).string()) : redact(remote->url);
}

}  // namespace

void GenerationBuilder::link_wheels(const Packages& wheels, const fs::path& project, ThreadPool& pool) {
  std::vector<StoredWheel> stored(wheels.size());
  pool.for_each(wheels.size(), [&](std::size_t i) {
    const std::string key = store::key_of(wheels[i]);
    stored[i] = {{wheels[i], store_.files(key), store_.listing(key)},
                 direct_url(wheels[i], project),
                 store_.borrowed().contains(key)};
  });
  // Build steps may patch a header, which must neither fail nor reach the store.
  take(place_wheels(std::move(stored), venv_.value(), files_, !recipe_.manifest.steps.empty(), pool));
}

void GenerationBuilder::take(PlacedWheels placed) {
  placed.listing.merge(hashed_);
  hashed_ = std::move(placed.listing);
  append(written_, placed.written);
  commands_.merge(placed.commands);
}

std::vector<activate::Variable> GenerationBuilder::add_conda_packages(Reporter& reporter) {
  const manifest::Request& request = recipe_.request();
  if (request.conda.empty() ||
      std::ranges::is_permutation(recipe_.entry.interpreter, recipe_.base_entry.interpreter))
    return {};
  const std::string key = store::key_of(recipe_.entry.interpreter);
  take(place_conda_packages(store_.files(key), store_.listing(key), store_.borrowed().contains(key),
                            request.conda, venv_.value(), activate::stable_path_of(root_), files_));
  std::vector<activate::Variable> variables = conda_variables(root_, reporter);
  std::erase_if(variables, [&](const activate::Variable& each) {
    return each.mode != activate::Variable::Mode::prepend && request.env.contains(each.name);
  });
  return variables;
}

void GenerationBuilder::share_bytecode(const std::vector<Generation>& donors, ThreadPool& pool) const {
  for (const Generation& donor : donors) envforge::share_bytecode(donor, root_, hashed_, pool);
}

void GenerationBuilder::link_packages(const plan::Matrix& matrix, const Packages& wheels,
                                      const fs::path& project, ThreadPool& pool) {
  const lock::Entry entry = recipe_.own_entry();
  if (!recipe_.base.empty())
    disk::write_new(activate::base_record(root_), activate::format_base_record(recipe_.base));
  if (recipe_.has_cuda_of_base()) disk::make_link(recipe_.base / "cuda", root_ / "cuda");
  for (const std::string& folder :
       recipe_.has_cuda_of_base() ? Strings{scripts_folder}
                                  : Strings{scripts_folder, "cuda/bin", "cuda/include", "cuda/nvvm",
                                            on_windows ? windows_import_libraries() : cuda_library_folder})
    disk::make_folders(root_ / folder);
  const auto fill_venv = [&] {
    if (entry.choice.stack.python.empty()) return;
    append(written_,
           venv_.emplace(root_, store_.files(store::key_of(entry.interpreter)), entry.interpreter).create());
    // Frameworks look for NVIDIA's wheels in site-packages first.
    Packages all = wheels;
    std::ranges::copy_if(entry.cuda, std::back_inserter(all), [&](const Package& each) {
      return each.is_python() && std::ranges::count(recipe_.base_entry.cuda, each) == 0;
    });
    if (!recipe_.base.empty())
      written_.push_back(
          venv_->site_packages() + "/" +
          add_base_to_python(root_ / venv_->site_packages(), recipe_.base / venv_->site_packages()));
    link_wheels(all, project, pool);
  };
  Listing in_cuda;
  Commands programs_of_wheels;
  const auto fill_cuda = [&] {
    if (recipe_.has_cuda_of_base()) return;
    std::vector<Unpacked> packages;
    // A wheel's headers are linked into site-packages anyway, and there are thousands.
    Strings shared_folders;
    for (const Package& package : entry.cuda) {
      packages.push_back(
          {package, store_.files(store::key_of(package)), store_.listing(store::key_of(package))});
      if (package.is_python() && recipe_.manifest.steps.empty())
        shared_folders.push_back(packages.back().folder);
    }
    const Layout layout = lay_out_cuda(packages, entry);
    for (const auto& [path, placement] : layout) {
      for (const Unpacked& each :
           path.starts_with("cuda/bin/") ? std::span(packages) : std::span<Unpacked>()) {
        if (each.package.is_python() && is_within(placement.from, each.folder))
          programs_of_wheels[each.package.name].push_back(path);
      }
    }
    in_cuda = place(files_, layout, store_.root(), shared_folders);
  };
  pool.for_each(2, [&](std::size_t job) { job == 0 ? fill_venv() : fill_cuda(); });
  hashed_.merge(in_cuda);
  for (const auto& [name, programs] : programs_of_wheels) append(commands_[name], programs);
  if (!entry.choice.stack.forward_compat.empty())
    disk::write_new(activate::forward_compat_table_path(root_),
                    activate::format_table(make_forward_compat_table(matrix, entry, recipe_.name)));
  if (!recipe_.base.empty()) base_variables_ = variables_of_base(recipe_.base, recipe_.request().env);
  if (entry.toolchain.empty()) return;

  std::vector<Capability> gpus = entry.gpus;
  if (gpus.empty()) {
    // No GPU is known, so builds are made for all that this CUDA release supports.
    for (const Arch& arch : plan::look_up(matrix, entry.choice.stack).cuda->code.sass)
      gpus.push_back(arch.capability);
  }
  toolchain_variables_ =
      install_toolchain(root_, store_.files(store::key_of(entry.toolchain)), entry, gpus, matrix);
}

Environ GenerationBuilder::compiler_variables() const {
  Environ env;
  const bool has_compiler_of_base = recipe_.has_cuda_of_base() && !recipe_.entry.toolchain.empty();
  for (const activate::Variable& variable : has_compiler_of_base ? base_variables_ : toolchain_variables_)
    env[variable.name] = variable.value;
  if (!env.empty()) env["CUDA_HOME"] = root_ / "cuda";
  return env;
}

void GenerationBuilder::make_runnable(Reporter& reporter) {
  activate::Launch launch{recipe_.name, {}, variables_for(root_, recipe_)};
  // The manifest's own variables come first.
  auto variable = launch.variables.begin();
  for (const auto& [name, value] : recipe_.request().env)
    (variable++)->is_private = manifest::is_private_variable(recipe_.manifest, name, value);
  const Readers readers = manifest::readers_of_copies(recipe_.manifest);
  launch.variables.insert(launch.variables.end(), toolchain_variables_.begin(), toolchain_variables_.end());
  launch.variables.insert(launch.variables.begin(), base_variables_.begin(), base_variables_.end());
  write_launcher(generation_, recipe_.name, recipe_.has_foreign_stack);
  if (!on_windows) disk::write_new(activate::caches_record(root_), resource("templates/kernel_caches.txt"));
  if (venv_) {
    // envforge's own variables come after these, and so win.
    const std::vector<activate::Variable> of_conda = add_conda_packages(reporter);
    launch.variables.insert(launch.variables.begin(), of_conda.begin(), of_conda.end());
    venv_->start_through(activate::launcher_path(root_));
    launch.interpreter = venv_->real_python();
    // Its OpenSSL could not be told where its certificates are.
    const fs::path interpreter = store_.files(store::key_of(recipe_.entry.interpreter));
    // The DLLs of conda's packages are there. The environment's own folders must come before it.
    if (on_windows)
      launch.variables.insert(launch.variables.begin(), {activate::Variable::Mode::prepend, "PATH",
                                                         native_text(interpreter / "Library/bin")});
    if (!store::fits_in_programs(interpreter))
      launch.variables.push_back(
          {activate::Variable::Mode::fallback, "SSL_CERT_FILE", interpreter / "ssl/cacert.pem"});
  }
  disk::write_new(activate::launch_path(root_), activate::format_launch(launch, false));
  if (std::ranges::any_of(launch.variables, &activate::Variable::is_private))
    disk::write_new_for(readers, activate::private_launch_path(root_), activate::format_launch(launch, true));
  if (generation_.place() == 0) {
    disk::write_new(activate::in_use_path(root_), "");
  } else if (!on_windows) {
    // A job in any stack holds the whole generation.
    disk::make_link(
        activate::in_use_path(generation_.whole().root()).lexically_relative(generation_.records()),
        activate::in_use_path(root_));
  }
  for (const auto& [path, text] : activate::scripts_for(root_, launch)) {
    if (!present(root_ / path) || !path.starts_with("Scripts/")) disk::write_new(root_ / path, text);
  }
  // People and editors look for a venv's scripts in bin/.
  for (const std::string& name :
       on_windows ? Strings() : Strings{"activate", "activate.csh", "activate.fish"}) {
    if (!present(root_ / "bin" / name)) disk::make_link("../" + name, root_ / "bin" / name);
  }
  if (!recipe_.base.empty()) link_to_base(root_, recipe_.base);
  generation_.write_manifest(recipe_.manifest);
  generation_.write_record(generation_.entry_path(),
                           lock::format_lock({recipe_.lock.content().manifest, {recipe_.entry}}));
}

void GenerationBuilder::write_listing(bool was_built_in, ThreadPool& pool) {
  Listing listing;
  Strings not_from_store;
  if (was_built_in) {
    // A build may have changed a file without changing its size.
    const OpenFolder folder(root_);
    std::erase_if(hashed_, [&](const auto& file) {
      return !looks_unchanged(folder.status_of(file.first), file.second);
    });
    listing = scan_tree(root_, hashed_, pool);
    for (const auto& file : listing) {
      if (!hashed_.contains(file.first)) not_from_store.push_back(file.first);
    }
  } else {
    // Nothing else has written to site-packages, so its many files need no second look.
    not_from_store = files_under(root_, venv_ ? venv_->site_packages() : "");
    append(not_from_store, written_);
    std::erase_if(not_from_store, [&](const std::string& path) { return hashed_.contains(path); });
    listing = std::move(hashed_);
    listing.merge(scan_files(root_, not_from_store, {}, pool));
  }
  keep_originals(generation_, not_from_store, listing);
  disk::write_new(generation_.listing_path(), format_listing(listing));
}

}  // namespace envforge
