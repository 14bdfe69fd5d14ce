#include "pipeline/fill.h"

#include <fmt/format.h>

#include "os/disk.h"
#include "sources/pip_files.h"
#include "sources/pypi.h"

namespace envforge::pipeline {

namespace {

/// Says what will be downloaded, and refuses to start if the disk is too full for it.
void announce_download(const sources::Clients& clients, std::uint64_t for_store, std::uint64_t for_generation,
                       const fs::path& generation) {
  // Real stacks need a little less, even with the archives that micromamba keeps while it unpacks.
  constexpr std::uint64_t expansion = 3;
  const std::uint64_t total = for_store + for_generation;
  Reporter& reporter = clients.reporter();
  reporter.note(total == 0 ? "Nothing to download: the store has every package"
                           : fmt::format("Download: {}{}. Disk: about {}", for_generation > 0 ? "up to " : "",
                                         format_bytes(total), format_bytes(total * expansion)));
  reporter.note(
      "CUDA and cuDNN are NVIDIA's, and using them means accepting its licence terms: "
      "https://docs.nvidia.com/cuda/eula/\nThe full texts will be in the environment's licenses/ folder");
  disk::require_space(clients.home().root(), total * expansion);
  disk::require_space(generation, for_generation * expansion);
}

}  // namespace

bool fill_generation(prefix::GenerationBuilder& builder, const prefix::Recipe& recipe,
                     const plan::Matrix& matrix, sources::Supplier& supplier) {
  const lock::Entry& entry = recipe.entry;
  const sources::Clients& clients = supplier.clients();
  const bool has_python = !entry.choice.stack.python.empty();
  const sources::MissingPackages missing = supplier.find_missing(entry);
  announce_download(clients, missing.store_bytes, total_size(entry.python), builder.root());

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
      const Package package =
          sources::prefer_built(clients.locations(), locked, entry.choice.stack.python, clients.reporter());
      (package.is_source() ? from_source : wheels).push_back(package);
    }
    venv.python = builder.create_venv();
    sources::install_pip(clients, wheels, venv, supplier.pool());
    builder.hash_files(supplier.pool());
  }
  supplier.pool().wait();

  builder.link_packages(matrix);
  // Source packages come last, so that they find CUDA and its compiler.
  venv.build_env = builder.compiler_variables();
  sources::install_pip(clients, from_source, venv, supplier.pool());
  builder.make_runnable();
  return !from_source.empty();
}

}  // namespace envforge::pipeline
