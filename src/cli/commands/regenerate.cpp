#include <fmt/format.h>

#include "activate/drift.h"
#include "cli/consent.h"
#include "cli/inputs.h"
#include "cli/installing.h"
#include "host/host_file.h"
#include "os/interrupt.h"
#include "pipeline/inspect.h"
#include "pipeline/locking.h"
#include "pipeline/replan.h"

namespace envforge::cli {
namespace {

struct Regenerated {
  Exit exit;
  Json json;
  std::string summary;
};

class Regenerator {
 public:
  Regenerator(const Arguments& arguments, const Environ& env, Terminal& terminal)
      : arguments_(arguments),
        env_(env),
        terminal_(terminal),
        home_(env),
        matrix_(load_matrix(env)),
        machine_(detect_machine(env, matrix_)) {
    if (describes_hosts(arguments)) return;
    const auto sick = std::ranges::find(machine_.findings, Severity::error, &Finding::severity);
    if (sick != machine_.findings.end()) throw failure(sick->message, sick->fix);
  }

  Regenerated regenerate(const std::string& name) {
    const prefix::Environment environment(home_, name);
    std::ignore = environment.require_current();
    const FileLock lock = environment.lock(terminal_);
    const prefix::Generation current = environment.require_current();
    const lock::Entry installed = current.entry();
    prefix::Recipe recipe = pipeline::stored_recipe(name, current, matrix_, machine_.host.wsl2);
    const host::Host host = host_for(current);
    const pipeline::Replan replan =
        pipeline::replan(matrix_, recipe.manifest, recipe.lock, installed, host, arguments_.has("--upgrade"));
    const bool keeps = replan.keeps(installed);
    const std::string verdict = replan.broken.empty() ? "still fits" : "does not fit";
    show(fmt::format("{}: {} {} {}\n{}{}", name, installed.choice.stack.summary(), verdict, host.summary(),
                     format_findings(replan.broken), format_findings(replan.findings)));

    Json json{{"name", name},
              {"ok", true},
              {"fits", replan.broken.empty()},
              {"changed", false},
              {"previous_stack", stack_json(installed.choice.stack)},
              {"stack", stack_json(replan.choice.stack)}};
    Findings findings = replan.broken;
    add_new(findings, replan.findings);
    json["findings"] = check::to_json(findings);
    if (arguments_.has("--dry-run")) {
      show_changes(pipeline::snapshot_of(installed.choice.stack), pipeline::snapshot_of(replan.choice.stack),
                   json);
      show(keeps ? "It would be kept, and checked again.\n" : "It would be rebuilt with these changes.\n");
      return {Exit::done, json, keeps ? "would be kept" : "would become " + replan.choice.stack.summary()};
    }

    pipeline::InstallOptions options = installing_from(arguments_);
    if (options.check != pipeline::InstallOptions::Check::never)
      options.check = pipeline::InstallOptions::Check::always;
    options.acknowledge = true;
    options.hosts = {host};
    const sources::Clients clients(home_, env_, locations_from(arguments_, env_, &current), terminal_);
    sources::Supplier supplier(clients);
    const build::Consent consent = consent_from(arguments_, env_, terminal_);
    if (!keeps && replan.entry != nullptr) recipe.entry = *replan.entry;
    if (!keeps && replan.entry == nullptr) {
      recipe.entry = pipeline::Locker(matrix_, recipe.manifest, supplier, consent)
                         .resolve(replan.choice, {host}, &installed, true);
      recipe.lock.entries.push_back(recipe.entry);
    }
    show_changes(pipeline::snapshot_of(installed), pipeline::snapshot_of(recipe.entry), json);
    const pipeline::Installed result =
        pipeline::Installer(matrix_, machine_, env_, supplier, consent).install(environment, recipe, options);
    show(format_installed(environment, result));
    if (!keeps && result.result == pipeline::Installed::Result::switched)
      show(fmt::format("`envforge rollback {}` undoes this.\n", name));
    json.update(installed_json(environment, recipe.entry.choice.stack, result));
    if (exit_of(result) != Exit::done) return {exit_of(result), json, "FAILED its check"};
    return {Exit::done, json, keeps ? "kept" : "now " + recipe.entry.choice.stack.summary()};
  }

  void show(const std::string& text) {
    if (!arguments_.has("--json")) terminal_.print(text);
  }

 private:
  /// Where there is no GPU, as on a login node, the host that the generation was planned for stands in.
  [[nodiscard]] host::Host host_for(const prefix::Generation& generation) const {
    host::Host base = machine_.host;
    if (base.gpus.empty()) {
      base = host::parse_host(read_file(generation.host_path()), generation.host_path(), matrix_.gpus);
      if (!machine_.host.driver.empty()) base.driver = machine_.host.driver;
    }
    const std::vector<host::Host> hosts = choose_hosts(arguments_, matrix_, base);
    if (hosts.size() > 1)
      throw bad_input("an environment is regenerated for one host",
                      "give one --host; `envforge plan` compares several");
    return hosts[0];
  }

  void show_changes(const pipeline::Snapshot& from, const pipeline::Snapshot& to, Json& json) {
    const auto changes = pipeline::differences(from, to);
    json["differences"] = differences_json(changes);
    show(format_differences(changes));
  }

  const Arguments& arguments_;
  const Environ& env_;
  Terminal& terminal_;
  Home home_;
  plan::Matrix matrix_;
  host::Machine machine_;
};

Exit regenerate(const Arguments& arguments, const Environ& env, Terminal& terminal) {
  const bool all = arguments.has("--all");
  if (all == arguments.has("NAME"))
    throw bad_input("say what to regenerate", "give one environment's name, or --all");
  Regenerator regenerator(arguments, env, terminal);
  defer_interrupts();
  activate::DriftDetector drift(env);
  Exit worst = Exit::done;
  Json results = Json::array();
  std::vector<Strings> summaries;
  for (const std::string& name : all ? prefix::Environment::names(Home(env)) : arguments.all("NAME")) {
    const auto current = prefix::Environment(Home(env), name).current();
    if (arguments.has("--if-changed") && current && drift.notice(current->root(), name).empty()) {
      summaries.push_back({name, "its driver and GPUs have not changed"});
      continue;
    }
    Regenerated result{};
    try {
      result = regenerator.regenerate(name);
    } catch (const Error& error) {
      if (!all) throw;
      terminal.note(name + ":");
      report_error(error, terminal);
      result = {error.exit(), {{"name", name}}, "FAILED: " + split(error.what(), '\n')[0]};
      result.json.update(error_json(error));
    }
    worst = std::max(worst, result.exit);
    results.push_back(result.json);
    summaries.push_back({name, result.summary});
    if (all) regenerator.show("\n");
  }
  if (all || results.empty())
    regenerator.show(summaries.empty() ? "There are no environments.\n" : format_table(summaries));
  if (arguments.has("--json"))
    terminal.print(check::format_json({{"ok", worst == Exit::done}, {"environments", results}}));
  return worst;
}

}  // namespace

Command regenerate_command() {
  const Options own{
      {"NAME", Option::Kind::value, "The environment"},
      {"--all", Option::Kind::flag, "Every environment"},
      {"--dry-run", Option::Kind::flag, "Say what would happen, and change nothing"},
      {"--if-changed", Option::Kind::flag, "Skip environments whose driver and GPUs are as they were"},
      {"--upgrade", Option::Kind::flag, "Take the best stack that the driver now allows"}};
  return {"regenerate", "After a driver update: keep the stack if it fits, or change it least",
          "envforge regenerate --all --dry-run --driver 590",
          own + host_options() + source_options() + install_options() + json_option(), regenerate};
}

}  // namespace envforge::cli
