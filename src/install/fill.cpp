#include "install/fill.h"

#include <fmt/format.h>

#include "activate/launch.h"
#include "clients/pypi.h"
#include "generation/limits.h"
#include "home/scratch.h"
#include "install/checkouts.h"
#include "install/copying.h"
#include "install/gpu_result.h"
#include "layout/editable.h"
#include "os/conventions.h"
#include "os/disk.h"
#include "os/file_hash.h"
#include "supply/pip_files.h"

namespace envforge {

namespace {

/// Wheels and CUDA's archives need a little less than three times their download. The first 100 MB count five
/// times: they are small packages, whose many text files expand more.
std::uint64_t space_for(std::uint64_t download) {
  return 3 * download + 2 * std::min<std::uint64_t>(download, 100'000'000);
}

/// conda's packages for an interpreter or a compiler unpack to over four times their size, and their archives
/// stay until all are installed.
std::uint64_t space_for(const MissingPackages& missing, std::uint64_t of_sources) {
  const std::uint64_t all = missing.bytes + of_sources;
  return std::max(space_for(all), 3 * all + 3 * missing.bytes_of_prefixes);
}

/// Says what will be downloaded, and refuses to start if the disk is too full for it.
void announce_download(const Clients& clients, const MissingPackages& missing, std::uint64_t for_generation,
                       bool has_cuda) {
  const std::uint64_t total = missing.bytes + for_generation;
  Reporter& reporter = clients.reporter();
  reporter.note(total == 0 ? "Nothing to download: the store has every package"
                           : fmt::format("Download: {}{}. Free disk needed: about {}",
                                         for_generation > 0 ? "up to " : "", format_bytes(total),
                                         format_bytes(space_for(missing, for_generation))));
  if (has_cuda)
    reporter.note(
        "CUDA and cuDNN are NVIDIA's, and using them means accepting its licence terms: "
        "https://docs.nvidia.com/cuda/eula/\nThe full texts will be in the environment's licenses/ folder");
  // An install that was killed may have left gigabytes, which the user should not have to free by hand.
  if (total > 0)
    Scratch::for_each_abandoned(clients.home().scratch(),
                                [](const fs::path& left) { disk::try_remove(left); });
  disk::require_space(clients.home().root(), space_for(missing, for_generation));
}

Stop install_sources(Packages packages, const PipInstall& venv, const Stack& stack,
                     const Libraries& libraries, Supplier& supplier) {
  // A folder's build may need a package from an index, but not the other way round.
  std::ranges::stable_sort(packages, {}, &Package::is_direct);
  for (const Package& package : packages) {
    try {
      install_pip(supplier.clients(), {package}, venv, supplier.pool());
    } catch (InstallFailed& failed) {
      if (failed.why.kind == UvFailure::Kind::build_failed)
        failed.blame(package.name_or_path(), Fault::build);
      const auto needs_it = [&](const StackLibrary& library) {
        return failed.why.build_needs(libraries.at(library.id));
      };
      if (std::ranges::none_of(stack.libraries, needs_it)) throw;
      return Refusal{
          failure(fmt::format("{} has to be built against the framework, and the lock does not say so",
                              package.name),
                  "run `envforge create` without --locked, which adds that and a compiler to the lock"),
          {{Need::Kind::extension, package.name}}};
    }
  }
  return {};
}

/// Returns the keys of the store's entries that hold their wheels, packed and unpacked.
Strings install_extensions(GenerationBuilder& builder, const Recipe& recipe, const plan::Matrix& matrix,
                           Supplier& supplier) {
  const Clients& clients = supplier.clients();
  const Extensions extensions(matrix, recipe.entry, recipe.request(), clients.locations());
  Strings keys;
  const Strings own = recipe.own_entry().extensions;
  for (const Package& package : extensions.packages()) {
    if (!has(own, package.name)) continue;
    const fs::path file = extensions.wheel_of(
        package, supplier, [&] { return build_environment_of(builder.root(), clients); },
        [&](const fs::path& wheel) { require_gpu_code(wheel, package, recipe, matrix, supplier); });
    const Package wheel{package.name, package.version, LocalPath{file, false, sha256_of_file(file)}};
    append(keys, {file.parent_path().parent_path().filename(), store::key_of(wheel)});
    supplier.fetch(recipe.own_entry(), supplier.find_missing(recipe.own_entry(), {wheel}), {});
    builder.link_wheels({wheel}, {}, supplier.pool());
    if (const auto* local = std::get_if<LocalPath>(&package.origin); local != nullptr && local->editable)
      make_editable(Generation(builder.root()).site_packages(), package.name,
                    real_path(clients.locations().usable(local->path)));
  }
  return keys;
}

}  // namespace

BuildEnvironment build_environment_of(const fs::path& root, const Clients& clients) {
  Environ env{{"PATH", clients.variable("PATH")}};
  return {python_of_venv(root), variables_for_building(root, activate::read_launch(root), env)};
}

Environ variables_for_building(const fs::path& root, activate::Launch launch, const Environ& env) {
  std::erase_if(launch.variables,
                [&](const activate::Variable& variable) { return variable.value == constraints_url(root); });
  Environ inside = activate::apply(launch, env);
  // nvcc hands this path to a shell unquoted, so with "/data/my tmp" it would empty the file /data/my.
  if (!on_windows && !made_of(value_of(inside, "TMPDIR"), "/_.+-")) inside.erase("TMPDIR");
  return inside;
}

Result<Filled> fill_generation(GenerationBuilder& builder, const Recipe& recipe, const plan::Matrix& matrix,
                               Supplier& supplier, const std::optional<Generation>& earlier) {
  Recipe own = recipe;
  own.entry = recipe.own_entry();
  const lock::Entry& entry = own.entry;
  const Clients& clients = supplier.clients();
  Packages wheels;
  Packages from_source;
  for (const Package& locked : entry.python) {
    if (has(entry.extensions, locked.name)) continue;
    const Package package = prefer_built(clients.locations(), locked, entry.choice.stack.python,
                                         entry.platform, clients.reporter());
    (package.is_source() ? from_source : wheels).push_back(package);
  }
  const MissingPackages missing = supplier.find_missing(entry, wheels);
  announce_download(clients, missing, total_size(from_source),
                    !missing.archives.empty() ||
                        std::ranges::find_first_of(missing.wheels, entry.cuda) != missing.wheels.end());
  // A --prefix may be on another disk, and then gets copies.
  if (!is_within(builder.root(), clients.home().root()))
    disk::require_space(builder.root(), space_for(total_size(entry.python)));
  const plan::Candidate rows = plan::look_up(matrix, entry.choice.stack, entry.platform);
  const Indexes indexes = Indexes::of(matrix, rows, recipe.request());
  supplier.fetch(entry, missing, indexes);
  {
    const Stage stage(clients.reporter(), "Linking the packages");
    builder.link_packages(matrix, wheels, clients.locations().project, supplier.pool());
  }

  // Source packages come last, so that they find CUDA and its compiler.
  if (!entry.platform.is_native() && !from_source.empty()) {
    copy_packages(from_source, earlier.value().root(), builder.root());
  } else if (!from_source.empty()) {
    PipInstall venv{python_of_venv(builder.root()),   indexes,
                    rows.trusted_source_packages(),   builder.compiler_variables(),
                    matrix.facts().older_build_tools, matrix.facts().build_imports};
    // What is compiled against a package must meet that same release when it runs.
    for (auto& [module, requirements] : venv.build_imports) {
      const auto locked = std::ranges::find(wheels, module, &Package::name);
      if (locked != wheels.end() && !locked->is_direct()) requirements = {locked->requirement()};
    }
    if (Stop stop = install_sources(from_source, venv, entry.choice.stack, matrix.libraries, supplier))
      return *stop;
  }
  builder.make_runnable(clients.reporter());
  Strings folders;
  // An environment from a bundle may have no project.
  for (const std::string& folder : recipe.source.empty() ? Strings() : recipe.request().python_path)
    folders.push_back(real_path(recipe.source.parent_path() / folder));
  if (const fs::path site = Generation(builder.root()).site_packages(); !folders.empty() && !site.empty())
    add_project_folders(site, folders);
  Filled filled{!from_source.empty() || !entry.extensions.empty() || !folders.empty(),
                install_extensions(builder, recipe, matrix, supplier)};
  append(filled.keys, check_out_editable_repositories(Generation(builder.root()), own, supplier));
  for (const Package& wheel : wheels) filled.keys.push_back(store::key_of(wheel));
  return filled;
}

}  // namespace envforge
