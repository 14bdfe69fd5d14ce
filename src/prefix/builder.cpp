#include "prefix/builder.h"

#include "activate/scripts.h"
#include "os/disk.h"
#include "os/interrupt.h"
#include "plan/candidate.h"
#include "prefix/contents.h"
#include "prefix/cuda_layout.h"
#include "prefix/toolchain.h"
#include "prefix/variables.h"
#include "util/resources.h"

namespace envforge::prefix {

namespace {

void place(const fs::path& root, const Layout& layout, const fs::path& own_store, Listing& known) {
  for (const auto& [path, placement] : layout) {
    throw_if_interrupted();
    if (placement.record.is_link()) {
      disk::make_link(placement.record.target, root / path);
    } else if (!is_within(placement.from, own_store) && !contains(path, ".dist-info/") &&
               !path.ends_with("/nvcc")) {
      // Another user's file cannot be hard-linked. nvcc is copied, as it looks for its parts beside its real
      // self.
      if (!present(root / path)) disk::make_link(placement.from, root / path);
    } else if (!present(root / path)) {
      // People edit headers and scripts, and those cost little to keep apart from the store.
      const bool editable = placement.record.size < (1U << 20U) && !path.starts_with("licenses/") &&
                            !path.ends_with(".bc") && !contains(fs::path(path).filename().string(), ".so");
      (editable ? disk::copy_file : disk::share_file)(placement.from, root / path);
      known[path] = placement.record;
    }
  }
}

/// NVIDIA's wheels as pip would have put them, which is where frameworks look first.
Layout lay_out_wheels(const std::vector<Unpacked>& packages, const std::string& site_packages) {
  Layout layout;
  for (const Unpacked& each : packages) {
    if (!each.package.is_python()) continue;
    for (const auto& [path, record] : each.listing) {
      if (!path.starts_with("bin/"))
        layout.try_emplace(fs::path(site_packages) / path, Placement{each.folder / path, record});
    }
  }
  return layout;
}

}  // namespace

fs::path GenerationBuilder::create_venv() {
  const Packages& interpreter = recipe_.entry.interpreter;
  venv_.emplace(root_, store_.files(store::key_of(interpreter)), interpreter).create();
  return venv_->python();
}

void GenerationBuilder::hash_files(ThreadPool& pool) {
  hashed_ = scan_tree(root_, {}, pool);
}

void GenerationBuilder::link_packages(const plan::Matrix& matrix) {
  const lock::Entry& entry = recipe_.entry;
  std::vector<Unpacked> packages;
  for (const Package& package : entry.cuda)
    packages.push_back(
        {package, store_.files(store::key_of(package)), store_.listing(store::key_of(package))});
  for (const char* folder : {"bin", "cuda/bin", "cuda/include", "cuda/lib64", "cuda/nvvm"})
    disk::make_folders(root_ / folder);
  place(root_, lay_out_cuda(packages, entry), store_.root(), hashed_);
  if (venv_) place(root_, lay_out_wheels(packages, venv_->site_packages()), store_.root(), hashed_);
  if (entry.toolchain.empty()) return;

  std::vector<Capability> gpus = entry.gpus;
  if (gpus.empty()) {
    // No GPU is known, so builds are made for all that this CUDA release supports.
    for (const Arch& arch : plan::look_up(matrix, entry.choice.stack).cuda->code.sass)
      gpus.push_back(arch.capability);
  }
  toolchain_variables_ =
      install_toolchain(root_, store_.files(store::key_of(entry.toolchain)), gpus, matrix.libraries);
}

Environ GenerationBuilder::compiler_variables() const {
  Environ env;
  for (const activate::Variable& variable : toolchain_variables_) env[variable.name] = variable.value;
  if (!env.empty()) env["CUDA_HOME"] = root_ / "cuda";
  return env;
}

void GenerationBuilder::make_runnable() {
  activate::Launch launch{
      recipe_.name, {}, variables_for(root_, recipe_.name, recipe_.request(), recipe_.wsl2)};
  launch.variables.insert(launch.variables.end(), toolchain_variables_.begin(), toolchain_variables_.end());
  disk::write_new(generation_.records() / "launcher", resource("envforge-launcher"), 0555);
  if (venv_) {
    if (!recipe_.request().conda.empty()) venv_->expose_conda_packages(recipe_.request().conda);
    disk::remove(venv_->python());
    disk::share_file(generation_.records() / "launcher", venv_->python());
    launch.interpreter = venv_->real_python();
  }
  disk::write_new(activate::launch_path(root_), activate::format_launch(launch));
  disk::write_new(activate::in_use_path(root_), "");
  for (const auto& [path, text] : activate::scripts_for(root_, launch)) disk::write_new(root_ / path, text);
  disk::write_new(generation_.manifest_path(), recipe_.manifest.text);
  disk::write_new(generation_.entry_path(),
                  lock::format_lock({recipe_.lock.content().manifest, {recipe_.entry}}));
}

void GenerationBuilder::write_listing(bool was_built_in, ThreadPool& pool) {
  // A build may have changed a file without changing its size.
  if (was_built_in)
    std::erase_if(hashed_, [&](const auto& file) {
      return status_of(root_ / file.first).modified != file.second.modified;
    });
  remember_distributions(generation_);
  disk::write_new(generation_.listing_path(), format_listing(scan_tree(root_, hashed_, pool)));
}

}  // namespace envforge::prefix
