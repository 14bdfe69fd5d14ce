#include "prefix/builder.h"

#include <fmt/core.h>

#include "activate/scripts.h"
#include "base/disk.h"
#include "base/hash.h"
#include "base/interrupt.h"
#include "base/resources.h"
#include "prefix/contents.h"
#include "prefix/cuda_layout.h"
#include "prefix/toolchain.h"
#include "prefix/variables.h"
#include "sources/conda.h"
#include "sources/pip_files.h"
#include "sources/pypi.h"
#include "sources/resolve.h"

namespace envforge::prefix {
namespace {

/// The generation is itself the venv, so that IDEs recognise it and every script's #! line is the launcher.
class Venv {
 public:
  Venv(fs::path root, fs::path interpreter, const lock::Packages& packages)
      : root_(std::move(root)),
        interpreter_(std::move(interpreter)),
        version_(std::ranges::find(packages, "python", &lock::Package::name)->version) {}

  [[nodiscard]] fs::path python() const { return root_ / "bin/python"; }
  [[nodiscard]] fs::path real_python() const { return interpreter_ / "bin/python"; }
  [[nodiscard]] std::string site_packages() const { return fmt::format("lib/{}/site-packages", series()); }

  void create() const {
    disk::write_new(root_ / "pyvenv.cfg",
                    fmt::format("home = {}\ninclude-system-site-packages = false\nversion = {}\n",
                                (interpreter_ / "bin").native(), version_));
    disk::make_folders(root_ / site_packages());
    // A plain link while packages are installed, so that the manifest's variables cannot steer that.
    disk::make_link(real_python(), python());
    for (const std::string& alias : {std::string("python3"), series()})
      disk::make_link("python", root_ / "bin" / alias);
  }

  /// A .pth file, unlike system site packages, does not let ~/.local in as well.
  void expose_conda_packages(const Strings& asked) const {
    disk::write_new(root_ / site_packages() / "envforge-conda.pth",
                    (interpreter_ / site_packages()).native() + "\n");
    for (const std::string& name : sources::programs_added_by(interpreter_, asked)) {
      const fs::path program = interpreter_ / "bin" / name;
      if (present(root_ / "bin" / name) || status_of(real_path(program)).kind != FileStatus::Kind::file)
        continue;
      const std::string head = File::open(program).read_at(0, 1024);
      if (head.starts_with("#!") &&
          contains(head.substr(0, head.find('\n', head.find('\n') + 1)), "python")) {
        // Run by the venv's Python, so that a conda Jupyter sees the framework.
        disk::write_new(root_ / "bin" / name,
                        fmt::format("#!/bin/sh\nexec {} {} \"$@\"\n", shell_quote(python().native()),
                                    shell_quote(program.native())),
                        0777);
      } else {
        disk::make_link(program, root_ / "bin" / name);
      }
    }
  }

 private:
  [[nodiscard]] std::string series() const { return "python" + Version::leading(version_).first(2).text(); }

  fs::path root_;
  fs::path interpreter_;
  std::string version_;
};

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
      const bool editable =
          placement.record.size < (1U << 20U) && !contains(fs::path(path).filename().native(), ".so");
      (editable ? disk::copy_file : disk::share_file)(placement.from, root / path);
      known[path] = placement.record;
    }
  }
}

/// NVIDIA's wheels as pip would have put them, which is where frameworks look first.
Layout lay_out_wheels(const std::vector<Unpacked>& packages, const std::string& site_packages) {
  Layout layout;
  for (const Unpacked& each : packages) {
    if (!each.package.from_python_index()) continue;
    for (const auto& [path, record] : each.listing) {
      if (!path.starts_with("bin/"))
        layout.try_emplace(fs::path(site_packages) / path, Placement{each.folder / path, record});
    }
  }
  return layout;
}

}  // namespace

std::string Blueprint::digest() const {
  return sha256_of(fmt::format("{}\n{}\n{}", manifest::digest(manifest), wsl2, lock::format_entry(entry)));
}

void assemble(const Generation& generation, const Blueprint& blueprint, const plan::Matrix& matrix,
              const store::Supplier& supplier, const std::function<void()>& run_steps) {
  const fs::path& root = generation.root();
  const lock::Entry& entry = blueprint.entry;
  const store::Store& store = supplier.store();
  std::vector<Unpacked> packages;
  for (const lock::Package& package : entry.cuda)
    packages.push_back({package, store.files(store::key_of(package)), store.listing(store::key_of(package))});

  Listing known;
  for (const char* folder : {"bin", "cuda/bin", "cuda/include", "cuda/lib64", "cuda/nvvm"})
    disk::make_folders(root / folder);
  place(root, lay_out_cuda(packages, entry.choice.stack.cudnn, !entry.toolchain.empty()),
        supplier.clients().home().store(), known);
  activate::Launch launch{
      blueprint.name, {}, variables_for(root, blueprint.name, blueprint.request(), blueprint.wsl2)};
  if (!entry.toolchain.empty()) {
    std::vector<host::Capability> gpus = entry.gpus;
    // With no GPU to go by, a build serves all that the release does.
    for (const host::Arch& arch : entry.gpus.empty()
                                      ? plan::look_up(matrix, entry.choice.stack).cuda->code.sass
                                      : std::vector<host::Arch>())
      gpus.push_back(arch.capability);
    const auto more = install_toolchain(root, store.files(store::key_of(entry.toolchain)), gpus);
    launch.variables.insert(launch.variables.end(), more.begin(), more.end());
  }
  disk::write_new(generation.records() / "launcher", resource("envforge-launcher"), 0555);

  if (!entry.choice.stack.python.empty()) {
    const Venv venv(root, store.files(store::key_of(entry.interpreter)), entry.interpreter);
    const plan::Candidate rows = plan::look_up(matrix, entry.choice.stack);
    venv.create();
    lock::Packages files = entry.python;
    for (lock::Package& file : files)
      file = sources::prefer_built(supplier.clients().origin(), file, entry.choice.stack.python,
                                   supplier.clients().reporter());
    sources::install_pip(supplier.clients(), files,
                         {venv.python(),
                          {},
                          sources::torch_index_build(rows),
                          rows.framework != nullptr ? rows.framework->source_only : Strings()});
    disk::remove(root / ".lock");
    place(root, lay_out_wheels(packages, venv.site_packages()), supplier.clients().home().store(), known);
    if (!blueprint.request().conda.empty()) venv.expose_conda_packages(blueprint.request().conda);
    disk::remove(venv.python());
    disk::share_file(generation.records() / "launcher", venv.python());
    launch.interpreter = venv.real_python();
  }

  disk::write_new(activate::launch_path(root), activate::format_launch(launch));
  disk::write_new(activate::in_use_path(root), "");
  for (const auto& [path, text] : activate::scripts_for(root, launch)) disk::write_new(root / path, text);
  disk::write_new(generation.manifest_path(), blueprint.manifest.text);
  disk::write_new(generation.entry_path(), lock::format_lock({blueprint.lock.manifest, {entry}}));
  run_steps();
  // A step may have changed a file and kept its size.
  if (!blueprint.manifest.steps.empty())
    std::erase_if(known, [&](const auto& file) {
      return status_of(root / file.first).modified != file.second.modified;
    });
  remember_distributions(generation);
  disk::write_new(generation.listing_path(), format_listing(scan_tree(root, known)));
}

}  // namespace envforge::prefix
