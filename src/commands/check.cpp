#include "check/check.h"

#include <fmt/format.h>

#include "activate/launch.h"
#include "check/report_json.h"
#include "cli/options.h"
#include "cli/output/render.h"
#include "generation/contents.h"
#include "os/conventions.h"
#include "os/disk.h"
#include "os/interrupt.h"
#include "plan/serving.h"
#include "sync/nearest.h"
#include "sync/project_trial.h"
#include "util/date.h"
#include "workspace/auditing.h"
#include "workspace/generations.h"
#include "workspace/hosts.h"
#include "workspace/running.h"
#include "workspace/workspace.h"

namespace envforge::cli {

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

check::Options read_depth(const Arguments& arguments) {
  check::Options options = read_check_options(arguments);
  if (!arguments.has("--deep")) {
    if (arguments.has("--part") || arguments.has("--load"))
      throw bad_input("--part and --load belong to the deep check", "add --deep");
    return options;
  }
  check::DeepOptions& deep = options.deep.emplace();
  deep.parts = words(lower(join(arguments.all("--part"), ",")), ", ");
  for (const std::string& part : deep.parts) {
    if (!has(check::deep_part_names(), part))
      throw bad_input(fmt::format("the deep check has no part `{}`", part),
                      suggest(part, check::deep_part_names()));
  }
  deep.load = std::chrono::seconds(arguments.number("--load", static_cast<unsigned>(deep.load.count())));
  if (deep.load.count() == 0)
    throw bad_input("--load must be one second or more",
                    "to leave the load out, name the other parts with --part");
  return options;
}

/// `code` is read from the project's own manifest, since a change to it makes no new generation.
void try_code(Workspace& workspace, const Generation& stack, const check::Options& options,
              check::Report& report) {
  const fs::path path = stack.record().manifest;
  if (path.empty() || !is_file(path) || is_private_to_others(path)) return;
  const Strings code =
      manifest::parse_manifest(read_input(path, "manifest"), path, workspace.matrix().vocabulary()).code;
  require_named_code(code, path);
  if (!code.empty()) report.add_trial(ProjectTrial(workspace, stack, code, path, {}, options).report());
}

Exit run_checks(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  const bool is_foreign = arguments.has("--cuda-home");
  if (is_foreign ? arguments.has("NAME") : arguments.has("--python")) {
    throw bad_input("say what to check: an environment, or another CUDA",
                    "write `envforge check NAME`, or `envforge check --cuda-home DIR [--python EXE]`");
  }
  const plan::Matrix& matrix = workspace.matrix();
  check::Options checking = read_depth(arguments);
  // The GPUs of these hosts are looked for in the libraries too.
  const HostOptions hosts = read_host_options(arguments);
  const host::Hosts described = hosts.any() ? choose_hosts(hosts, matrix, host::Host()) : host::Hosts();
  for (const host::Host& host : described)
    checking.described.insert(checking.described.end(), host.gpus.begin(), host.gpus.end());
  std::optional<HeldGeneration> held;
  if (!is_foreign) {
    const Environment environment(workspace.home(), name_or_nearest(workspace, arguments.get("NAME")));
    held = described.empty() || !workspace.machine().host.gpus.empty()
               ? hold_current(workspace, environment)
               : hold_current_for(workspace, environment, plan::merged(described));
    if (!held->chosen.misfit.empty()) terminal.warn(held->chosen.misfit);
  }
  const fs::path python = arguments.get("--python").empty()
                              ? fs::path()
                              : find_python(arguments.get("--python"), workspace.env());
  const Strings cuda_homes = arguments.all("--cuda-home");
  check::Installation installation =
      held ? installation_of(workspace, held->generation)
           : check::external_installation({cuda_homes.begin(), cuda_homes.end()}, python, matrix.libraries,
                                          workspace.env());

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
  check::Report report = check::run_check(installation, machine, checking, workspace.home(), terminal);
  if (held && report.ok() && !installation.python.empty())
    try_code(workspace, held->generation, checking, report);
  const Json json = check_json(report, machine.host, held ? &held->generation : nullptr);
  // A question about other GPUs, or a demand for a GPU where there is none, says nothing new about the
  // generation.
  const bool is_about_generation =
      checking.described.empty() && (report.gpu != check::Verdict::not_tested || !checking.require_gpu);
  try {
    if (held && is_about_generation && !disk::is_read_only(held->generation.records()))
      disk::replace_file(held->generation.check_path(), check::format_json(json));
  } catch (const Error& error) {
    terminal.warn(fmt::format("the result is not saved for `envforge list`: {}", error.what()));
  }
  terminal.print(arguments.has("--json") ? check::format_json(json) : format_report(report));
  return exit_for_check(report.ok());
}

}  // namespace

Command check_command() {
  const Options own{
      {"--deep", Option::Kind::flag,
       "Also test lower precisions, the math libraries, compilers, memory, links and a long load"},
      {"--part", Option::Kind::values, "With --deep, run only this part; repeatable", "PART"},
      {"--load", Option::Kind::value, "With --deep, the length of the load (default: 60)", "SECONDS"},

      {"--cuda-home", Option::Kind::values, "Check a CUDA that envforge did not install; repeatable", "DIR"},
      {"--python", Option::Kind::value, "With --cuda-home, check this interpreter's frameworks too", "EXE"},
      {"--gpu", Option::Kind::values, "Also say whether the libraries have code for this GPU; repeatable",
       "GPU"},
      {"--host", Option::Kind::values,
       "Also say whether the libraries have code for the GPUs in this host file; repeatable", "FILE"},
      {"--driver", Option::Kind::value,
       "Accepted but ignored, because only this machine's driver can be tested", "VERSION"}};
  return {"check", "Test an environment by training in it, and say what is wrong",
          "envforge check vision --require-gpu",
          optional_name_option() + own + check_options() + json_option(), run_checks};
}

}  // namespace envforge::cli
