#include <fmt/format.h>

#include <deque>

#include "activate/drift.h"
#include "cleanup/ad_hoc.h"
#include "cli/options.h"
#include "cli/output/installed.h"
#include "cli/output/render.h"
#include "install/install.h"
#include "locking/locker.h"
#include "locking/no_stack.h"
#include "locking/replanning.h"
#include "os/interrupt.h"
#include "sync/client_solver.h"
#include "sync/nearest.h"
#include "workspace/difference.h"
#include "workspace/fetching.h"
#include "workspace/generations.h"
#include "workspace/hosts.h"
#include "workspace/served_hosts.h"

namespace envforge::cli {

namespace {

struct RegenerateOptions {
  std::string name;  ///< empty for every environment
  bool if_changed = false;
  bool upgrade = false;
  HostOptions hosts;
  SourceOptions sources;
  InstallOptions install;
};

/// How far one environment got. With `if_changed`, one that was skipped has only its name.
struct Regenerated {
  std::string name;
  std::vector<Replan> replans{};  ///< one for each host; the first is one whose stack changes, if any does
  std::vector<Difference> differences{};
  std::optional<Installed> installed{};
  std::exception_ptr error{};  ///< an Error; it does not stop the other environments
};

/// On a machine with no GPU, such as a login node, the hosts that the generation serves take its place.
host::Hosts hosts_to_regenerate_for(Workspace& workspace, const plan::ServedStacks& installed,
                                    const HostOptions& options) {
  const host::Host& own = workspace.machine().host;
  host::Hosts base = own.gpus.empty() && options.files.empty() ? all_hosts(installed) : host::Hosts{own};
  // A machine of another platform wants a stack for itself.
  if (std::ranges::none_of(base, [](const host::Host& host) { return host.platform.is_native(); }) &&
      !options.any())
    base = {own};
  if (base.size() == 1 && !own.driver.empty()) base[0].driver = own.driver;
  // Among GPU nodes, a login node takes whatever they have.
  if (std::ranges::any_of(base, [](const host::Host& host) { return !host.gpus.empty(); }))
    std::erase_if(base, [](const host::Host& host) { return host.gpus.empty(); });
  return choose_hosts(options, workspace.matrix(), base);
}

std::vector<Replan> replan(const plan::Matrix& matrix, const Recipe& recipe,
                           const plan::ServedStacks& installed, const host::Hosts& hosts, bool upgrade) {
  Replanner replanner(matrix, recipe.manifest, recipe.lock.content(), installed);
  const plan::Plan fresh = upgrade ? require_plan(matrix, recipe.manifest, hosts) : plan::Plan();
  std::vector<Replan> replans;
  for (std::size_t i = 0; i < hosts.size(); ++i) {
    const Choice& before = replanner.stack_of(hosts[i]);
    replans.push_back(upgrade ? replanner.move_to(hosts[i], before, fresh.hosts[i].choice.value())
                              : replanner.least_change(hosts[i], before));
  }
  std::stable_partition(replans.begin(), replans.end(),
                        [](const Replan& each) { return !each.keeps_stack(); });
  return replans;
}

/// One for the host's platform comes first.
const lock::Entry* installed_entry(const plan::ServedStacks& installed, const Choice& choice,
                                   const host::Host& host) {
  const lock::Entry* found = nullptr;
  for (const plan::ServedStack& stack : installed) {
    if (stack.entry.choice == choice && (found == nullptr || !found->platform.is_same_kind(host.platform)))
      found = &stack.entry;
  }
  return found;
}

/// The entry for the new stack: an installed one, or the lock's. Failing those, one is resolved and added to
/// the recipe's lock.
lock::Entry entry_after(const Replan& plan, const plan::ServedStacks& installed, Recipe& recipe,
                        const Locker& locker) {
  const auto is_usable = [&](const lock::Entry& entry) {
    return entry.choice == plan.after && plan.host.platform.can_run(entry.platform);
  };
  if (const lock::Entry* own = installed_entry(installed, plan.after, plan.host);
      own != nullptr && (plan.keeps_stack() || is_usable(*own)))
    return *own;
  lock::Lock lock = recipe.lock.content();
  if (const auto locked = std::ranges::find_if(lock.entries, is_usable); locked != lock.entries.end())
    return *locked;
  lock.entries.push_back(value_or_raise(locker.resolve(
      plan.after, {plan.host}, installed_entry(installed, plan.before, plan.host), Interpreter::is_right)));
  recipe.lock.update(lock);
  return lock.entries.back();
}

void regenerate_one(Workspace& workspace, const RegenerateOptions& options, Regenerated& result) {
  const plan::Matrix& matrix = workspace.matrix();
  const Environment environment(workspace.home(), result.name);
  std::optional<FileLock> only_writer;
  if (!options.install.dry_run) only_writer = environment.lock_existing(workspace.frontend());
  const Generation current = environment.require_current();
  InstallRequest request{stored_recipe(workspace, result.name, current), {}, options.install};
  Recipe& recipe = request.recipe;
  const plan::ServedStacks installed = stored_stacks(workspace, current);
  result.replans = replan(matrix, recipe, installed,
                          hosts_to_regenerate_for(workspace, installed, options.hosts), options.upgrade);
  const Replan& first = result.replans.at(0);
  if (options.install.dry_run) {
    result.differences = differences(snapshot_of(first.before.stack), snapshot_of(first.after.stack));
    return;
  }

  Supplier supplier = open_supplier(
      workspace, with_manifest(choose_locations(workspace, options.sources, current.record().mirror),
                               recipe.manifest, recipe.source));
  const build::Consent consent = consent_for(workspace, options.sources);
  if (!first.keeps_stack())
    workspace.frontend().note(fmt::format("Rebuilding {} with {}", result.name, first.after.stack.summary()));
  ClientSolver solver(matrix, supplier, consent);
  std::deque<lock::Entry> entries;
  std::vector<plan::Assignment> wanted;
  for (const Replan& plan : result.replans) {
    entries.push_back(entry_after(plan, installed, recipe, Locker(matrix, recipe.manifest, solver, consent)));
    wanted.push_back({plan.host, &entries.back()});
    request.hosts.push_back(plan.host);
  }
  result.differences = differences(snapshot_of(*installed_entry(installed, first.before, first.host)),
                                   snapshot_of(entries[0]));
  request.stacks = plan::arrange(matrix, installed, plan::with_others(installed, wanted));
  request.reason = InstallRequest::Reason::regenerate;
  if (request.options.check != InstallOptions::Check::never)
    request.options.check = InstallOptions::Check::always;
  result.installed = install(workspace, supplier, consent, environment, request);
}

/// Gives the hosts stacks that fit, and takes nothing from an environment's other hosts. With `upgrade` it
/// plans afresh for them.
std::vector<Regenerated> regenerate(Workspace& workspace, const RegenerateOptions& options) {
  const Findings& faults = workspace.machine().findings;
  const auto broken = std::ranges::find(faults, Severity::error, &Finding::severity);
  if (broken != faults.end() && !options.hosts.any()) throw failure(broken->message, broken->fix);
  defer_interrupts();

  std::vector<Regenerated> results;
  for (const std::string& name :
       options.name.empty() ? listed_names(workspace.home()) : Strings{options.name}) {
    Regenerated& result = results.emplace_back(Regenerated{name});
    const auto current = Environment(workspace.home(), name).current();
    if (options.if_changed && current &&
        !activate::drift_notice(workspace.this_machine(), current->root(), name))
      continue;
    try {
      regenerate_one(workspace, options, result);
    } catch (const Error&) {
      result.error = std::current_exception();
    }
  }
  return results;
}

std::string format_regenerated(const Regenerated& result) {
  if (result.replans.empty()) return {};
  const Replan& plan = result.replans[0];
  std::string text;
  Strings shown;
  for (const Replan& each : result.replans) {
    const std::string line =
        fmt::format("{}: {} {} the machine ({})\n", result.name, each.before.stack.summary(),
                    each.broken.empty() ? "still fits" : "does not fit", each.host.summary());
    if (has(shown, line)) continue;
    shown.push_back(line);
    text += line + format_findings(each.broken) + format_findings(each.findings);
    if (!each.keeps_stack())
      text += format_differences(
          &each == &plan ? result.differences
                         : differences(snapshot_of(each.before.stack), snapshot_of(each.after.stack)));
  }
  if (result.error) return text;
  if (!result.installed)
    return text + (plan.keeps_stack() ? "It would be kept, and checked again.\n"
                                      : "It would be rebuilt with these changes.\n");
  text += format_installed(*result.installed, false);
  if (!plan.keeps_stack() && result.installed->result == Installed::Result::switched)
    text += fmt::format("`envforge rollback {}` undoes this.\n", result.name);
  return text;
}

std::string summary_of(const Regenerated& result) {
  const bool keeps = result.replans[0].keeps_stack();
  if (!result.installed)
    return keeps ? "would be kept" : "would become " + result.replans[0].after.stack.summary();
  if (!result.installed->ok()) return "FAILED its check";
  return keeps ? "kept" : "now " + result.installed->stack.summary();
}

Json regenerated_json(const Regenerated& result) {
  const Replan& plan = result.replans[0];
  Findings findings = plan.broken;
  add_new(findings, plan.findings);
  Json json{{"name", result.name},
            {"ok", true},
            {"fits", plan.broken.empty()},
            {"changed", false},
            {"previous_stack", check::to_json(plan.before.stack, plan.host.platform)},
            {"stack", check::to_json(plan.after.stack, plan.host.platform)},
            {"findings", check::to_json(findings)}};
  if (result.installed) json.update(installed_json(*result.installed));
  json["differences"] = differences_json(result.differences);
  return json;
}

Exit regenerate(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  const bool all = arguments.has("--all");
  if (arguments.has("NAME") ? all : !all && !nearest_manifest())
    throw bad_input("say what to regenerate", "give one environment's name, or --all");
  const RegenerateOptions options{all ? "" : name_or_nearest(workspace, arguments.get("NAME")),
                                  arguments.has("--if-changed"),
                                  arguments.has("--upgrade"),
                                  read_host_options(arguments),
                                  read_source_options(arguments),
                                  read_install_options(arguments)};
  const auto show = [&](const std::string& text) {
    if (!arguments.has("--json")) terminal.print(text);
  };

  Exit worst = Exit::done;
  Json results = Json::array();
  std::vector<Strings> summaries;
  for (const Regenerated& result : regenerate(workspace, options)) {
    if (result.replans.empty() && !result.error) {
      summaries.push_back({result.name, "its driver and GPUs have not changed"});
      continue;
    }
    show(format_regenerated(result));
    try {
      if (result.error) std::rethrow_exception(result.error);
      worst = std::max(worst, exit_for_check(!result.installed || result.installed->ok()));
      results.push_back(regenerated_json(result));
      summaries.push_back({result.name, summary_of(result)});
    } catch (const Error& error) {
      if (!all) throw;
      terminal.note(result.name + ":");
      report_error(error, terminal);
      worst = std::max(worst, exit_for(error));
      results.emplace_back(Json{{"name", result.name}}).update(error_json(error));
      summaries.push_back({result.name, "FAILED: " + split(error.what(), '\n')[0]});
    }
    if (all) show("\n");
  }
  if (all || results.empty())
    show(summaries.empty() ? "There are no environments.\n" : format_table(summaries));
  if (arguments.has("--json"))
    terminal.print(check::format_json({{"ok", worst == Exit::done}, {"environments", results}}));
  return worst;
}

}  // namespace

Command regenerate_command() {
  const Options own{
      optional_name_option()[0],
      {"--all", Option::Kind::flag, "Every environment"},
      {"--dry-run", Option::Kind::flag, "Say what would happen, and change nothing"},
      {"--if-changed", Option::Kind::flag, "Skip environments whose driver and GPUs have not changed"},
      {"--upgrade", Option::Kind::flag, "Move to the newest stack that the driver now allows"}};
  return {"regenerate",
          "After a driver update: keep the stack if it fits, or else change as little as possible",
          "envforge regenerate --all --dry-run --driver 590",
          own + host_options() + source_options() + install_options() + json_option(), regenerate};
}

}  // namespace envforge::cli
