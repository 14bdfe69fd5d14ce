#include "install/install.h"

#include <fmt/format.h>

#include "activate/drift.h"
#include "activate/forwarding.h"
#include "check/report_json.h"
#include "cleanup/pruning.h"
#include "cleanup/sizes.h"
#include "generation/launchers.h"
#include "home/config.h"
#include "home/mount.h"
#include "install/approval.h"
#include "install/install_check.h"
#include "install/stack_building.h"
#include "install/up_to_date.h"
#include "install/user_files.h"
#include "os/disk.h"
#include "os/interrupt.h"
#include "workspace/hosts.h"
#include "workspace/old_shell.h"
#include "workspace/rollback_hold.h"
#include "workspace/served_hosts.h"

namespace envforge {

namespace {

using Check = InstallOptions::Check;
using Jobs = std::vector<StackJob>;

/// The place of the stack that the result describes.
std::size_t shown_stack(const InstallRequest& request) {
  const auto is_first = [&](const host::Host& host) {
    return host.name == request.hosts.at(0).name && host.kind() == request.hosts[0].kind();
  };
  for (std::size_t i = 0; i < request.stacks.size(); ++i) {
    if (std::ranges::any_of(request.stacks[i].hosts, is_first)) return i;
  }
  return 0;
}

void note_report(const check::Report& report, const StackJob& job, std::size_t place,
                 const InstallRequest& request, Installed& installed) {
  installed.stacks[place].report = report;
  installed.stacks[place].was_only_audited = !job.runs_here;
  const bool says_more = job.runs_here && (installed.was_only_audited || place == shown_stack(request));
  if (installed.failed_check() || (installed.report && report.ok() && !says_more)) return;
  installed.report = report;
  installed.was_only_audited = !job.runs_here;
}

bool is_check_due(Workspace& workspace, const Generation& stack, const InstallOptions& options) {
  const check::Verdict verdict = check::stored_verdict(stack.check_path());
  const bool is_done = verdict == check::Verdict::passed ||
                       (verdict == check::Verdict::not_tested && workspace.machine().devices.empty());
  return !is_done || options.checking.require_gpu || options.check == Check::always;
}

/// Brings the records of an unchanged generation up to date, and checks it if that is due.
std::optional<Built::Gap> keep_generation(Workspace& workspace, const Environment& environment,
                                          const Generation& current, const Jobs& jobs,
                                          const InstallRequest& request, Installed& installed) {
  const Recipe& recipe = request.recipe;
  environment.claim(request.prefix);
  environment.link_prefix();
  if (request.restores_lock()) end_rollback(current);
  add_own_launcher(current);
  const bool has_drifted =
      activate::drift_notice(workspace.this_machine(), current.root(), environment.name()).has_value();
  const bool has_other_hosts = !has_same_hosts(workspace, current, request.stacks);
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    const Generation stack = current.stack(i);
    if (GenerationRecord record = stack.record();
        !recipe.source.empty() && record.manifest != recipe.source.string()) {
      record.manifest = recipe.source;
      stack.complete(record);
    }
    stack.write_record(stack.lock_path(), recipe.lock.text());
    const bool is_due = jobs[i].runs_here ? has_drifted || is_check_due(workspace, stack, request.options)
                                          : has_other_hosts || !present(stack.check_path());
    if (!is_due || request.options.check == Check::never) continue;
    Result<check::Report> checked = check_stack(workspace, stack, jobs[i], request, false);
    if (!checked) return Built::Gap{request.stacks[i], checked.refusal()};
    const check::Report& report = *checked;
    // An audit says less than what a check on the stack's own machines has saved.
    if (jobs[i].runs_here || !present(stack.check_path()))
      disk::replace_file(stack.check_path(), check::format_json(to_json(report)));
    note_report(report, jobs[i], i, request, installed);
  }
  // A changed machine must go on being noticed until a check has passed on it.
  const bool accepts_hosts = request.reason == InstallRequest::Reason::regenerate ||
                             (has_other_hosts && (request.only_these_hosts || !has_drifted));
  if (installed.report ? installed.report->ok() : accepts_hosts)
    record_hosts(workspace, current, recipe, request.stacks);
  return std::nullopt;
}

/// Another node's verdict still holds if its stack has been built again from the same recipe.
void save_report(const Generation& stack, const StackJob& job, const std::optional<check::Report>& report) {
  const bool is_same_again = !job.runs_here && job.earlier && job.stale_steps.empty() &&
                             job.earlier->record().digest == job.recipe.digest() && (!report || report->ok());
  if (is_same_again && check::stored_verdict(job.earlier->check_path()) != check::Verdict::unchecked) {
    disk::write_new(stack.check_path(), read_file(job.earlier->check_path()));
  } else if (report) {
    disk::write_new(stack.check_path(), check::format_json(to_json(*report)));
  }
}

/// What the user has in the stacks that no job takes over from.
std::vector<LeftBehind> leave_other_stacks(const Generation& current, const Jobs& jobs,
                                           const InstallRequest& request, Reporter& reporter) {
  std::vector<LeftBehind> left;
  for (const Generation& stack : current.stacks()) {
    const auto follows_it = [&](const StackJob& job) {
      return job.earlier && job.earlier->root() == stack.root();
    };
    if (!request.takes_over && std::ranges::any_of(jobs, follows_it)) continue;
    left.push_back(leave_behind(
        stack, request.takes_over ? "it belongs to the other project" : "its stack has been removed"));
    // The user has been told already of a stack that is built afresh.
    if (!stack.has_entry()) continue;
    for (const PackageChange& change : package_changes(stack))
      reporter.warn(fmt::format("{}, which was changed by hand, is not taken along, and remains in {}",
                                change.text(), stack.root().string()));
  }
  return left;
}

/// One line for the list of generations.
std::string describe_change(const InstallRequest& request, const Installed& installed, bool is_same_again) {
  if (!installed.existed) return "created";
  // Only the first few are named, and those that the manifest asks for say the most.
  std::vector<Difference> changes = installed.differences;
  const Strings& asked = request.recipe.request().pip;
  std::ranges::stable_sort(changes, {}, [&](const Difference& each) {
    return each.kind == "pip" && std::ranges::count(asked, each.name, manifest::package_name) == 0;
  });
  if (!changes.empty()) return summarise(changes);
  if (request.is_repair()) return "repaired";
  return is_same_again ? "built again" : "only settings, sources or build steps changed";
}

/// What `rollback` will return to. A repair takes the place of the damaged generation in the history, since
/// nobody wants to roll back to that.
unsigned previous_of(const Generation& generation, const Generation& current, const Jobs& jobs,
                     const InstallRequest& request, bool is_same_again) {
  for (std::size_t i = 0; is_same_again && i < jobs.size(); ++i) {
    // Something that was installed by hand is gone, which the user may want back.
    is_same_again =
        !request.options.drop_extras && jobs[i].earlier &&
        std::ranges::all_of(differences(snapshot_of(*jobs[i].earlier), snapshot_of(generation.stack(i))),
                            [](const Difference& difference) { return difference.from.empty(); });
  }
  return is_same_again ? current.record().previous : current.number();
}

/// fetch -> store -> stack -> check, for each stack.
void build_stacks(Workspace& workspace, Supplier& supplier, const build::Consent& consent,
                  const Environment& environment, const Jobs& jobs, const InstallRequest& request,
                  Built& built) {
  Installed& installed = built.installed;
  const Stage whole(workspace.frontend(), "Setting up the environment");
  const InstallOptions& options = request.options;
  const plan::Matrix& matrix = workspace.matrix();
  Reporter& reporter = workspace.frontend();
  const std::optional<Generation> current = installed.existed ? environment.current() : std::nullopt;
  auto draft = std::make_unique<Draft>(environment, request.prefix);
  const Generation& generation = draft->generation();
  std::vector<std::vector<Handover>> handovers;
  for (const StackJob& job : jobs)
    handovers.push_back(handovers_for(environment, job, request, matrix.libraries, reporter));
  std::vector<LeftBehind> left;
  if (current) left = leave_other_stacks(*current, jobs, request, reporter);
  const bool may_carry =
      options.check == Check::unless_done && !options.checking.require_gpu && !request.is_repair();
  std::vector<GenerationRecord> records;
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    const StackJob& job = jobs[i];
    const Generation stack = generation.stack(i);
    if (jobs.size() > 1)
      reporter.note(fmt::format("Stack {} of {}, for {}: {}", i + 1, jobs.size(), names_of(job.hosts),
                                job.recipe.entry.summary()));
    Result<GenerationRecord> record =
        build_stack(workspace, supplier, consent, environment, stack, job, request, handovers[i]);
    if (!record) return void(built.gap = {request.stacks[i], record.refusal()});
    records.push_back(*record);
    std::ranges::move(carry_user_files(handovers[i], stack, request, reporter), std::back_inserter(left));
    if (options.check != Check::never) {
      Result<check::Report> report = check_stack(workspace, stack, job, request, may_carry);
      if (!report) return void(built.gap = {request.stacks[i], report.refusal()});
      note_report(*report, job, i, request, installed);
    }
    if (job.earlier && i == shown_stack(request))
      installed.differences = differences(snapshot_of(*job.earlier), snapshot_of(stack));
    if (installed.failed_check() && !options.force) {
      installed.result = Installed::Result::rejected;
      return;
    }
    records.back().was_forced = installed.stacks[i].report && !installed.stacks[i].report->ok();
    save_report(stack, job, installed.stacks[i].report);
  }
  if (current && current->has_entry()) take_over_launchers(*current, generation);
  record_hosts(workspace, generation, request.recipe, request.stacks);
  const bool is_same_again = current && (request.is_repair() || would_build_the_same(jobs, *current, matrix));
  if (current) records[0].previous = previous_of(generation, *current, jobs, request, is_same_again);
  records[0].change = describe_change(request, installed, is_same_again);
  for (const LeftBehind& each : left) rescue_left_behind(workspace.home(), environment, each, reporter);

  // The first stack's record comes last, since it marks the whole generation as complete.
  const Stage stage(reporter, "Writing to the disk");
  // Measuring takes a core, and syncing mostly waits.
  record_size(generation, [&] {
    for (std::size_t i = records.size(); i-- > 0;) generation.stack(i).complete(records[i]);
  });
  throw_if_interrupted();
  built.draft = std::move(draft);
}

Installed describe_request(const Environment& environment, const Jobs& jobs, const InstallRequest& request) {
  const std::optional<Generation> current = environment.current();
  const lock::Entry& shown = jobs.at(shown_stack(request)).recipe.entry;
  Installed installed{environment.name(), environment.path(), shown.choice.stack, shown.platform,
                      current && current->record().state != GenerationRecord::State::lost};
  StringMap stale_steps;
  for (const StackJob& job : jobs) {
    installed.stacks.push_back({job.recipe.entry.choice.stack, job.recipe.entry.platform, job.hosts});
    stale_steps.insert(job.stale_steps.begin(), job.stale_steps.end());
  }
  for (const manifest::Step& step : request.recipe.manifest.steps)
    installed.steps.push_back({step.name, stale_steps.contains(step.name)
                                              ? std::optional(stale_steps.at(step.name))
                                              : std::nullopt});
  return installed;
}

}  // namespace

Draft::Draft(const Environment& environment, const fs::path& prefix) : environment_(environment) {
  try {
    environment.claim(prefix);
    generation_ = environment.begin_generation();
    disk::write_new(activate::environment_record(generation_->root()),
                    activate::format_environment_record(environment.path()));
  } catch (...) {
    discard();
    throw;
  }
}

Draft::~Draft() {
  if (!environment_.links_to(*generation_)) discard();
}

void Draft::discard() const noexcept try {
  if (generation_) disk::try_remove(generation_->root());
  environment_.tidy();
} catch (...) {
  // The first failure is the one to report, and gc removes what is left.
}

Built build_generation(Workspace& workspace, Supplier& supplier, const build::Consent& consent,
                       const Environment& environment, InstallRequest request) {
  const Jobs jobs = jobs_for(workspace, environment, supplier.clients().locations(), request);
  const std::optional<Generation> current = environment.current();
  Built built{describe_request(environment, jobs, request)};
  if (current && serves_request(workspace, environment, *current, jobs, request)) {
    built.installed.generation = current->number();
    if (!request.options.dry_run)
      built.gap = keep_generation(workspace, environment, *current, jobs, request, built.installed);
  } else if (request.options.dry_run) {
    built.installed.result = Installed::Result::pending;
  } else {
    for (const StackJob& job : jobs) consent.require(code_to_run(job, workspace.matrix(), supplier));
    build_stacks(workspace, supplier, consent, environment, jobs, request, built);
  }
  return built;
}

void switch_to(Workspace& workspace, const Environment& environment, Built& built) {
  if (built.draft) {
    const std::optional<unsigned> keep = generations_to_keep(workspace.env());
    environment.switch_to(built.draft->generation());
    built.installed.result = Installed::Result::switched;
    built.installed.generation = built.draft->generation().number();
    // Other users' layers may be built on the generations of a shared home. And where locks do not reach
    // other nodes, their jobs cannot be seen.
    const Home& home = workspace.home();
    if (keep && !home.is_shared_store() && !find_local_locks(home.root(), workspace.env()))
      prune_generations(home, environment, *keep, workspace.frontend());
  }
  warn_of_old_shell(workspace, environment);
}

Installed install(Workspace& workspace, Supplier& supplier, const build::Consent& consent,
                  const Environment& environment, InstallRequest request) {
  Built built = build_generation(workspace, supplier, consent, environment, std::move(request));
  if (built.gap) raise_refusal(built.gap->refusal);
  switch_to(workspace, environment, built);
  return built.installed;
}

void inherit_check_options(const Generation& current, InstallOptions& options) {
  for (const Generation& stack : current.stacks()) {
    const check::Verdict verdict = check::stored_verdict(stack.check_path());
    // A check that failed later, as on a busy GPU, was nobody's choice.
    if (verdict == check::Verdict::failed && stack.record().was_forced.value_or(false)) options.force = true;
    if (!present(stack.check_path()) && !options.checking.require_gpu) options.check = Check::never;
  }
}

}  // namespace envforge
