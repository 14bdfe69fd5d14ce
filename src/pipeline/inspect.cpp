#include "pipeline/inspect.h"

#include <fmt/format.h>

#include "activate/launch.h"
#include "check/audit.h"
#include "check/check.h"
#include "store/store.h"

namespace envforge::pipeline {
namespace {

Strings users_of(const Home& home, const Strings& keys, const std::string& except) {
  Strings users;
  for (const std::string& name : keys.empty() ? Strings() : prefix::Environment::names(home)) {
    const auto generation = prefix::Environment(home, name).current();
    if (name == except || !generation) continue;
    if (std::ranges::any_of(generation->record().store,
                            [&](const std::string& key) { return has(keys, key); }))
      users.push_back(name);
  }
  return users;
}

}  // namespace

manifest::Manifest stored_manifest(const prefix::Generation& generation, const plan::Matrix& matrix) {
  return manifest::parse_manifest(read_file(generation.manifest_path()), generation.manifest_path(),
                                  matrix.component_names());
}

prefix::Recipe stored_recipe(const std::string& name, const prefix::Generation& generation,
                             const plan::Matrix& matrix, bool wsl2) {
  return {
      name, stored_manifest(generation, matrix), lock::read_lock(generation.lock_path()), generation.entry(),
      wsl2, generation.record().manifest};
}

check::Installation installation_of(const prefix::Generation& generation, const plan::Matrix& matrix,
                                    const Environ& env) {
  const lock::Entry entry = generation.entry();
  const activate::Launch launch = activate::read_launch(generation.root());
  check::Installation installation;
  installation.library_folders = {generation.root() / "cuda/lib64"};
  installation.roots = {generation.root()};
  installation.stack = entry.choice.stack;
  installation.allow_jit = stored_manifest(generation, matrix).rows.at(entry.choice.row).allow_jit;
  installation.env = activate::apply(launch, env);
  installation.repair = fmt::format("run `envforge verify {} --repair`", launch.name);
  if (!entry.toolchain.empty()) installation.nvcc = generation.root() / "cuda/bin/nvcc";
  if (!launch.interpreter.empty()) installation.python = generation.root() / "bin/python";
  for (const plan::Component& component : matrix.components) {
    if (has(entry.components, component.name))
      installation.required.insert(installation.required.end(), component.libraries.begin(),
                                   component.libraries.end());
  }
  for (const auto& [path, record] : generation.listing()) {
    if (fs::path(path).parent_path() == "cuda/lib64")
      installation.recorded[fs::path(path).filename()] = record;
    // A library of the shared store is mapped under its own path.
    if (record.target.starts_with('/') && check::is_toolkit_library(path))
      installation.roots.emplace_back(record.target);
  }
  return installation;
}

Findings examine(const Home& home, const prefix::Environment& environment,
                 const prefix::Generation& generation, const plan::Matrix& matrix,
                 const check::Installation& installation, const host::Host& host) {
  const check::LibraryFiles libraries(installation.library_folders);
  check::Report report;
  check::audit_libraries(installation, libraries,
                         check::SmokeProgram(libraries, installation.env, check::Options().timeout), report);
  Findings findings = report.findings();
  for (Finding finding :
       plan::check_fit(matrix, stored_manifest(generation, matrix), generation.entry().choice, host)) {
    if (finding.fix.empty()) finding.fix = fmt::format("run `envforge regenerate {}`", environment.name());
    if (finding.severity != Severity::info) findings.push_back(std::move(finding));
  }

  const Verification state = verify(home, environment, generation, Depth::quick);
  std::map<Cause, Strings> damaged;
  for (const auto& entry : state.damage) {
    const std::string& path = entry.first;
    // The audit has spoken of CUDA's libraries.
    if (check::is_toolkit_library(path) && has_error(report.findings())) continue;
    const Cause of_library = entry.second == Damage::missing ? Cause::missing_library : Cause::wrong_library;
    const Cause other =
        contains(fs::path(path).filename().string(), ".so") ? of_library : Cause::python_package;
    damaged[contains(path, "/nvvm/") || contains(path, "/cuda/bin/") ? Cause::toolchain : other].push_back(
        path);
  }
  for (const auto& [cause, paths] : damaged)
    findings.push_back({cause, Severity::error,
                        fmt::format("{} missing or changed: {}{}", counted(paths.size(), "file"), paths[0],
                                    paths.size() > 1 ? ", ..." : ""),
                        installation.repair});
  for (const prefix::PackageChange& change : state.packages) {
    if (!change.locked.empty())
      findings.push_back(
          {Cause::python_package, Severity::warning, "changed by hand: " + change.text(),
           fmt::format("`envforge verify {} --repair --drop-extras` restores the lock", environment.name())});
  }
  return findings;
}

Verification verify(const Home& home, const prefix::Environment& environment,
                    const prefix::Generation& generation, Depth depth) {
  Verification result;
  result.packages = prefix::package_changes(generation);
  try {
    result.files = generation.listing().size();
    for (const auto& [path, damage] : prefix::damaged_files(generation, depth))
      result.damage[generation.root() / path] = damage;
    if (depth == Depth::full) result.foreign = prefix::untracked_files(generation);
  } catch (const Error& error) {
    if (error.exit() == Exit::bad_input) throw;  // a newer format is no damage
    result.damage[generation.listing_path()] = Damage::changed;
  }
  const store::Store store(home);
  Strings damaged_keys;
  for (const std::string& key : generation.record().store) {
    for (const auto& [path, damage] : store.damage(key, depth)) {
      result.damage[(store.files(key) / path).lexically_normal()] = damage;
      damaged_keys.push_back(key);
    }
  }
  for (const fs::path folder : generation.record().shared) {
    for (const auto& [path, damage] : store::damage_of(folder, depth))
      result.damage[(folder / "files" / path).lexically_normal()] = damage;
  }
  result.sharers = users_of(home, damaged_keys, environment.name());
  return result;
}

}  // namespace envforge::pipeline
