#include "commands/check.h"

#include <fmt/format.h>

#include "activate/launch.h"
#include "generation/contents.h"
#include "os/conventions.h"
#include "os/disk.h"
#include "os/interrupt.h"
#include "plan/serving.h"
#include "util/date.h"
#include "workspace/auditing.h"
#include "workspace/generations.h"

namespace envforge {

namespace {

/// Adds what `envforge report` needs to tell one machine's result from another's.
check::Json check_json(const check::Report& report, const host::Host& host, const Generation* generation) {
  check::Json json = to_json(report);
  Strings gpus;
  for (const host::Gpu& gpu : host.gpus) gpus.push_back(gpu.name);
  json.update({{"host", host.name},
               {"time", format_time(time_now())},
               {"driver", check::text_or_null(host.driver.text())},
               {"gpus", gpus},
               {"environment", check::Json()}});
  if (generation == nullptr) return json;
  const lock::Lock installed = generation->installed_lock();
  const lock::Entry& entry = installed.entries.at(0);
  Strings by_hand;
  for (const PackageChange& change : package_changes(*generation)) by_hand.push_back(change.text());
  check::Json packages = check::Json::array();
  for (const InstalledPackage& package : installed_packages(*generation))
    packages.push_back({{"name", package.name}, {"version", package.version}, {"source", package.source}});
  Strings borrowed;
  for (const fs::path folder : generation->record_of_all().shared) borrowed.push_back(folder.filename());
  json["environment"] = {{"name", activate::read_launch(generation->root()).name},
                         {"stack", check::to_json(entry.choice.stack, entry.platform)},
                         {"summary", entry.summary()},
                         {"manifest", installed.manifest},
                         {"entry", lock::digest(entry)},
                         {"by_hand", by_hand},
                         {"packages", packages},
                         {"from_shared_store", borrowed}};
  return json;
}

}  // namespace

fs::path find_python(const std::string& given, const Environ& env) {
  fs::path python = find_program(given, env);
  if (!python.empty() && present(python_of_venv(python))) python = python_of_venv(python);
  if (python.empty() || !present(python))
    throw bad_input(fmt::format("there is no program {}", given), "give --python the path of an interpreter");
  return python;
}

Checked check_installation(Workspace& workspace, const CheckOptions& options) {
  const plan::Matrix& matrix = workspace.matrix();
  check::Options checking = options.checking;
  const host::Hosts described =
      options.hosts.any() ? choose_hosts(options.hosts, matrix, host::Host()) : host::Hosts();
  for (const host::Host& host : described)
    checking.described.insert(checking.described.end(), host.gpus.begin(), host.gpus.end());
  std::optional<HeldGeneration> held;
  if (!options.name.empty()) {
    const Environment environment(workspace.home(), options.name);
    held = described.empty() || !workspace.machine().host.gpus.empty()
               ? hold_current(workspace, environment)
               : hold_current_for(workspace, environment, plan::merged(described));
    if (!held->chosen.misfit.empty()) workspace.frontend().warn(held->chosen.misfit);
  }
  const fs::path python = options.python.empty() ? fs::path() : find_python(options.python, workspace.env());
  check::Installation installation =
      held ? installation_of(workspace, held->generation)
           : check::external_installation({options.cuda_homes.begin(), options.cuda_homes.end()}, python,
                                          matrix.libraries, workspace.env());

  const host::Machine& machine = workspace.machine();
  defer_interrupts();
  if (held && !installation.python.empty()) {
    // The check itself says whether this machine's driver and GPUs are at fault, by running on them.
    const host::Host host{.name = machine.host.name,
                          .driver = {},
                          .platform = machine.host.platform,
                          .gpus = checking.described};
    installation.audited =
        findings_for_check(audit_generation(workspace, held->generation, host), held->generation, matrix);
  }
  Checked result{check::run_check(installation, machine, checking, workspace.home(), workspace.frontend()),
                 {}};
  result.json = check_json(result.report, machine.host, held ? &held->generation : nullptr);
  // A question about other GPUs, or a demand for a GPU where there is none, says nothing new about the
  // generation.
  const bool is_about_generation = checking.described.empty() &&
                                   (result.report.gpu != check::Verdict::not_tested || !checking.require_gpu);
  try {
    if (held && is_about_generation && !disk::is_read_only(held->generation.records()))
      disk::replace_file(held->generation.check_path(), check::format_json(result.json));
  } catch (const Error& error) {
    workspace.frontend().warn(fmt::format("the result is not saved for `envforge list`: {}", error.what()));
  }
  return result;
}

}  // namespace envforge
