#include "prefix/builder.h"

#include <fmt/format.h>

#include "activate/scripts.h"
#include "os/disk.h"
#include "os/interrupt.h"
#include "prefix/contents.h"
#include "prefix/cuda_layout.h"
#include "prefix/toolchain.h"
#include "prefix/variables.h"
#include "sources/conda.h"
#include "sources/pip_files.h"
#include "sources/pypi.h"
#include "sources/resolve.h"
#include "util/hash.h"
#include "util/resources.h"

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
                                (interpreter_ / "bin").string(), version_));
    disk::make_folders(root_ / site_packages());
    // A plain link while packages are installed, so that the manifest's variables cannot steer that.
    disk::make_link(real_python(), python());
    for (const std::string& alias : {std::string("python3"), series()})
      disk::make_link("python", root_ / "bin" / alias);
  }

  /// A .pth file, unlike system site packages, does not let ~/.local in as well.
  void expose_conda_packages(const Strings& asked) const {
    disk::write_new(root_ / site_packages() / "envforge-conda.pth",
                    (interpreter_ / site_packages()).string() + "\n");
    for (const std::string& name : sources::programs_added_by(interpreter_, asked)) {
      const fs::path program = interpreter_ / "bin" / name;
      if (present(root_ / "bin" / name) || status_of(real_path(program)).kind != FileStatus::Kind::file)
        continue;
      const std::string head = File::open(program).read_at(0, 1024);
      if (head.starts_with("#!") &&
          contains(head.substr(0, head.find('\n', head.find('\n') + 1)), "python")) {
        // Run by the venv's Python, so that a conda Jupyter sees the framework.
        disk::write_new(root_ / "bin" / name,
                        fmt::format("#!/bin/sh\nexec {} {} \"$@\"\n", shell_quote(python().string()),
                                    shell_quote(program.string())),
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
    if (!each.package.from_python_index()) continue;
    for (const auto& [path, record] : each.listing) {
      if (!path.starts_with("bin/"))
        layout.try_emplace(fs::path(site_packages) / path, Placement{each.folder / path, record});
    }
  }
  return layout;
}

}  // namespace

std::string Recipe::digest() const {
  return sha256_of(fmt::format("{}\n{}\n{}", manifest::digest(manifest), wsl2, lock::format_entry(entry)));
}

namespace {

class Assembler {
 public:
  Assembler(const Generation& generation, const Recipe& recipe, const plan::Matrix& matrix,
            sources::Supplier& supplier)
      : generation_(generation),
        root_(generation.root()),
        blueprint_(recipe),
        entry_(recipe.entry),
        rows_(plan::look_up(matrix, entry_.choice.stack)),
        supplier_(supplier),
        store_(supplier.store()) {}

  void fill() {
    supplier_.supply(entry_, root_, [&] { install_wheels(); });
    std::vector<Unpacked> packages;
    for (const lock::Package& package : entry_.cuda)
      packages.push_back(
          {package, store_.files(store::key_of(package)), store_.listing(store::key_of(package))});
    for (const char* folder : {"bin", "cuda/bin", "cuda/include", "cuda/lib64", "cuda/nvvm"})
      disk::make_folders(root_ / folder);
    const fs::path own_store = supplier_.clients().home().store();
    place(root_, lay_out_cuda(packages, entry_.choice.stack.cudnn, !entry_.toolchain.empty()), own_store,
          known_);

    activate::Launch launch{
        blueprint_.name, {}, variables_for(root_, blueprint_.name, blueprint_.request(), blueprint_.wsl2)};
    const std::vector<activate::Variable> for_builds = toolchain_variables();
    launch.variables.insert(launch.variables.end(), for_builds.begin(), for_builds.end());
    disk::write_new(generation_.records() / "launcher", resource("envforge-launcher"), 0555);
    if (venv_) {
      place(root_, lay_out_wheels(packages, venv_->site_packages()), own_store, known_);
      finish_venv(for_builds);
      launch.interpreter = venv_->real_python();
    }
    disk::write_new(activate::launch_path(root_), activate::format_launch(launch));
    disk::write_new(activate::in_use_path(root_), "");
    for (const auto& [path, text] : activate::scripts_for(root_, launch)) disk::write_new(root_ / path, text);
    disk::write_new(generation_.manifest_path(), blueprint_.manifest.text);
    disk::write_new(generation_.entry_path(), lock::format_lock({blueprint_.lock.manifest, {entry_}}));
  }

  void list_files() {
    // A build may have changed a file and kept its size.
    if (!blueprint_.manifest.steps.empty() || !sources_.empty())
      std::erase_if(known_, [&](const auto& file) {
        return status_of(root_ / file.first).modified != file.second.modified;
      });
    remember_distributions(generation_);
    disk::write_new(generation_.listing_path(), format_listing(scan_tree(root_, known_)));
  }

 private:
  [[nodiscard]] sources::PipInstall destination() const {
    return {venv_->python(),
            {},
            sources::torch_index_build(rows_),
            rows_.framework != nullptr ? rows_.framework->source_only : Strings()};
  }

  void install_wheels() {
    const sources::Clients& clients = supplier_.clients();
    venv_.emplace(root_, store_.files(store::key_of(entry_.interpreter)), entry_.interpreter).create();
    lock::Packages wheels;
    for (const lock::Package& package : entry_.python) {
      const lock::Package file =
          sources::prefer_built(clients.locations(), package, entry_.choice.stack.python, clients.reporter());
      (file.is_source() ? sources_ : wheels).push_back(file);
    }
    sources::install_pip(clients, wheels, destination());
    disk::remove(root_ / ".lock");
    known_ = scan_tree(root_);
  }

  [[nodiscard]] std::vector<activate::Variable> toolchain_variables() const {
    if (entry_.toolchain.empty()) return {};
    std::vector<Capability> gpus = entry_.gpus;
    // With no GPU to go by, a build serves all that the release does.
    for (const Arch& arch : entry_.gpus.empty() ? rows_.cuda->code.sass : std::vector<Arch>())
      gpus.push_back(arch.capability);
    return install_toolchain(root_, store_.files(store::key_of(entry_.toolchain)), gpus);
  }

  /// Source packages come last, so that they find CUDA and its compiler.
  void finish_venv(const std::vector<activate::Variable>& for_builds) {
    sources::PipInstall where = destination();
    for (const activate::Variable& variable : for_builds) where.build_env[variable.name] = variable.value;
    if (!for_builds.empty()) where.build_env["CUDA_HOME"] = root_ / "cuda";
    sources::install_pip(supplier_.clients(), sources_, where);
    disk::remove(root_ / ".lock");
    if (!blueprint_.request().conda.empty()) venv_->expose_conda_packages(blueprint_.request().conda);
    disk::remove(venv_->python());
    disk::share_file(generation_.records() / "launcher", venv_->python());
  }

  const Generation& generation_;
  const fs::path& root_;
  const Recipe& blueprint_;
  const lock::Entry& entry_;
  plan::Candidate rows_;
  sources::Supplier& supplier_;
  const store::Store& store_;
  std::optional<Venv> venv_;
  lock::Packages sources_;
  Listing known_;
};

}  // namespace

void assemble(const Generation& generation, const Recipe& recipe, const plan::Matrix& matrix,
              sources::Supplier& supplier, const std::function<void()>& run_steps) {
  Assembler assembler(generation, recipe, matrix, supplier);
  assembler.fill();
  run_steps();
  assembler.list_files();
}

}  // namespace envforge::prefix
