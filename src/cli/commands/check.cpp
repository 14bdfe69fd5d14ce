#include <fmt/format.h>

#include "cli/holding.h"
#include "cli/inputs.h"
#include "cli/installing.h"
#include "os/disk.h"
#include "os/interrupt.h"
#include "pipeline/inspect.h"

namespace envforge::cli {
namespace {

check::Installation external_installation(const Arguments& arguments, const Environ& env) {
  const Strings homes = arguments.all("--cuda-home");
  return check::external_installation({homes.begin(), homes.end()}, python_option(arguments, env), env);
}

/// With what `report` needs to tell one machine's result from another's.
Json check_json(const check::Report& report, const host::Host& host, const prefix::Generation* generation) {
  Json json = to_json(report);
  Strings gpus;
  for (const host::Gpu& gpu : host.gpus) gpus.push_back(gpu.name);
  json.update({{"host", host.name},
               {"driver", text_or_null(host.driver.text())},
               {"gpus", gpus},
               {"environment", Json()}});
  if (generation == nullptr) return json;
  const lock::Lock installed = lock::read_lock(generation->entry_path());
  const lock::Entry& entry = installed.entries.at(0);
  Strings by_hand;
  for (const prefix::PackageChange& change : prefix::package_changes(*generation))
    by_hand.push_back(change.text());
  json["environment"] = {{"name", activate::read_launch(generation->root()).name},
                         {"stack", stack_json(entry.choice.stack)},
                         {"summary", entry.choice.stack.summary()},
                         {"manifest", installed.manifest},
                         {"entry", lock::digest(entry)},
                         {"by_hand", by_hand}};
  return json;
}

Exit run_checks(const Arguments& arguments, const Environ& env, Terminal& terminal) {
  if (arguments.has("NAME") == arguments.has("--cuda-home") ||
      (arguments.has("NAME") && arguments.has("--python"))) {
    throw bad_input("say what to check: an environment, or another CUDA",
                    "write `envforge check NAME`, or `envforge check --cuda-home DIR [--python EXE]`");
  }
  const plan::Matrix matrix = load_matrix(env);
  const Home home(env);
  check::Options options = checking_from(arguments);
  if (describes_hosts(arguments)) {
    for (const host::Host& host : choose_hosts(arguments, matrix, {}))
      options.described.insert(options.described.end(), host.gpus.begin(), host.gpus.end());
  }
  std::optional<Held> held;
  if (arguments.has("NAME")) held = hold_current(prefix::Environment(home, arguments.get("NAME")));
  const check::Installation installation =
      held ? pipeline::installation_of(held->generation, matrix, env) : external_installation(arguments, env);
  const host::Machine machine = detect_machine(env, matrix);

  defer_interrupts();
  const check::Report report = check::run_check(installation, machine, options, home.scratch(), terminal);
  const std::string json =
      check::format_json(check_json(report, machine.host, held ? &held->generation : nullptr));
  // A question about other GPUs, or a demand for one, says nothing new about the generation itself.
  const bool telling =
      options.described.empty() && (report.gpu != check::Verdict::not_tested || !options.require_gpu);
  if (held && telling && !disk::is_read_only(held->generation.records()))
    disk::replace_file(held->generation.check_path(), json);
  terminal.print(arguments.has("--json") ? json : format_report(report));
  return report.ok() ? Exit::done : Exit::check_failed;
}

}  // namespace

Command check_command() {
  const Options own{
      {"NAME", Option::Kind::value, "The environment"},
      {"--cuda-home", Option::Kind::values, "Check a CUDA that envforge did not install; repeatable", "DIR"},
      {"--python", Option::Kind::value, "With --cuda-home, check this interpreter's frameworks too", "EXE"},
      {"--gpu", Option::Kind::values, "Also say whether the libraries have code for this GPU; repeatable",
       "GPU"},
      {"--host", Option::Kind::values, "The same, for the GPUs in a host file; repeatable", "FILE"},
      {"--driver", Option::Kind::value, "Accepted beside --gpu; only this machine's driver is ever tested",
       "VERSION"}};
  return {"check", "Prove that an environment is sound, or say what is not",
          "envforge check vision --require-gpu", own + check_options() + json_option(), run_checks};
}

}  // namespace envforge::cli
