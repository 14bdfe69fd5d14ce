#include "pipeline/fill.h"

#include <fmt/format.h>

#include <set>

#include "activate/launch.h"
#include "audit/clashes.h"
#include "os/disk.h"
#include "os/file_hash.h"
#include "prefix/editable.h"
#include "sources/pip_files.h"
#include "sources/pypi.h"

namespace envforge::pipeline {

namespace {

/// Says what will be downloaded, and refuses to start if the disk is too full for it.
void announce_download(const sources::Clients& clients, std::uint64_t for_store, std::uint64_t for_generation,
                       const fs::path& generation, bool has_cuda) {
  // Real stacks need a little less, even with the archives that micromamba keeps while it unpacks.
  constexpr std::uint64_t expansion = 3;
  const std::uint64_t total = for_store + for_generation;
  Reporter& reporter = clients.reporter();
  reporter.note(total == 0 ? "Nothing to download: the store has every package"
                           : fmt::format("Download: {}{}. Disk: about {}", for_generation > 0 ? "up to " : "",
                                         format_bytes(total), format_bytes(total * expansion)));
  if (has_cuda)
    reporter.note(
        "CUDA and cuDNN are NVIDIA's, and using them means accepting its licence terms: "
        "https://docs.nvidia.com/cuda/eula/\nThe full texts will be in the environment's licenses/ folder");
  disk::require_space(clients.home().root(), total * expansion);
  disk::require_space(generation, for_generation * expansion);
}

/// uv installs wheels side by side, so where two own one file either may win. The longer name is the more
/// special build, such as one for the GPU or one that needs no display, and so that one is installed again.
void settle_clashes(const Packages& wheels, sources::PipInstall venv, const fs::path& root,
                    sources::Supplier& supplier) {
  const std::vector<audit::Distribution> installed = audit::distributions_in_prefix(root);
  std::set<std::pair<std::size_t, std::string>> winners;
  for (const audit::Clash& clash : audit::find_clashes(installed)) {
    if (clash.contents_differ)
      winners.insert(std::max(std::pair(clash.first->name.size(), clash.first->name),
                              std::pair(clash.second->name.size(), clash.second->name)));
  }
  venv.again = true;
  for (const auto& winner : winners) {
    const auto package = std::ranges::find(wheels, winner.second, &Package::name);
    if (package != wheels.end()) sources::install_pip(supplier.clients(), {*package}, venv, supplier.pool());
  }
}

void install_sources(Packages packages, const sources::PipInstall& venv, const Stack& stack,
                     const Libraries& libraries, sources::Supplier& supplier) {
  // A folder's build may need a package from an index, but not the other way round.
  std::ranges::stable_sort(packages, {}, &Package::is_direct);
  for (const Package& package : packages) {
    try {
      sources::install_pip(supplier.clients(), {package}, venv, supplier.pool());
    } catch (const sources::InstallFailed& failed) {
      const auto needs_it = [&](const StackLibrary& library) {
        return failed.why.build_needs(libraries.at(library.id));
      };
      if (std::ranges::none_of(stack.libraries, needs_it)) throw;
      throw LockLacks(
          failure(fmt::format("{} has to be built against the framework, and the lock does not say so",
                              package.name),
                  "run `envforge create` without --locked, which adds that and a compiler to the lock"),
          {}, {package.name});
    }
  }
}

/// Returns the keys of their wheels in the store.
Strings install_extensions(const prefix::Recipe& recipe, const plan::Matrix& matrix, const fs::path& root,
                           sources::Supplier& supplier) {
  const sources::Clients& clients = supplier.clients();
  const sources::Extensions extensions(matrix, recipe.entry, recipe.request(), clients.locations());
  Strings keys;
  for (const Package& package : extensions.packages()) {
    const fs::path wheel =
        extensions.wheel_of(package, supplier, [&] { return build_environment_of(root, clients); });
    keys.push_back(wheel.parent_path().parent_path().filename());
    sources::install_pip(clients,
                         {{package.name, package.version, LocalPath{wheel, false, sha256_of_file(wheel)}}},
                         {.python = root / "bin/python"}, supplier.pool());
    if (const auto* local = std::get_if<LocalPath>(&package.origin); local != nullptr && local->editable)
      prefix::make_editable(prefix::Generation(root).site_packages(), package.name,
                            real_path(clients.locations().usable(local->path)));
  }
  return keys;
}

}  // namespace

sources::BuildEnvironment build_environment_of(const fs::path& root, const sources::Clients& clients) {
  Environ env{{"PATH", clients.variable("PATH")}};
  return {root / "bin/python", activate::apply(activate::read_launch(root), env)};
}

Filled fill_generation(prefix::GenerationBuilder& builder, const prefix::Recipe& recipe,
                       const plan::Matrix& matrix, sources::Supplier& supplier) {
  const lock::Entry& entry = recipe.entry;
  const sources::Clients& clients = supplier.clients();
  const bool has_python = !entry.choice.stack.python.empty();
  const sources::MissingPackages missing = supplier.find_missing(entry);
  announce_download(clients, missing.store_bytes, total_size(entry.python), builder.root(),
                    !entry.cuda.empty());

  // The pool fills the store in the background. Installing Python packages ends with work for a single core,
  // so the libraries get a lower priority, and are still arriving then.
  supplier.start_compiler(entry.toolchain);
  supplier.start_archives(missing.archives, has_python);
  if (has_python || !missing.wheels.empty())
    supplier.start_wheels(missing.wheels, supplier.interpreter(entry.interpreter), has_python);

  // Meanwhile this thread installs the wheels that belong to the generation alone.
  const plan::Candidate rows = plan::look_up(matrix, entry.choice.stack);
  sources::PipInstall venv{.python = {},
                           .indexes = sources::Indexes::of(matrix, rows, recipe.request()),
                           .source_only = rows.trusted_source_packages(),
                           .older_build_tools = matrix.facts().older_build_tools};
  Packages from_source;
  if (has_python) {
    Packages wheels;
    for (const Package& locked : entry.python) {
      if (has(entry.extensions, locked.name)) continue;
      const Package package =
          sources::prefer_built(clients.locations(), locked, entry.choice.stack.python, clients.reporter());
      (package.is_source() ? from_source : wheels).push_back(package);
    }
    venv.python = builder.create_venv();
    sources::install_pip(clients, wheels, venv, supplier.pool());
    settle_clashes(wheels, venv, builder.root(), supplier);
    builder.hash_files(supplier.pool());
  }
  supplier.pool().wait();

  builder.link_packages(matrix);
  // Source packages come last, so that they find CUDA and its compiler.
  venv.build_env = builder.compiler_variables();
  install_sources(from_source, venv, entry.choice.stack, matrix.libraries, supplier);
  builder.make_runnable();
  return {!from_source.empty() || !entry.extensions.empty(),
          install_extensions(recipe, matrix, builder.root(), supplier)};
}

}  // namespace envforge::pipeline
