#include "install/stack_jobs.h"

#include <fmt/format.h>

#include "activate/launch.h"
#include "build/runner.h"
#include "install/folders.h"
#include "install/patched_packages.h"
#include "install/up_to_date.h"
#include "layout/toolchain.h"
#include "plan/lock_entries.h"
#include "workspace/damage.h"
#include "workspace/hosts.h"
#include "workspace/installed_base.h"

namespace envforge {

namespace {

/// The stack, unless so little of its records is left that nothing can be taken over from it.
std::optional<Generation> stack_to_follow(const Generation& stack, const std::string& name,
                                          Reporter& reporter) {
  try {
    std::ignore = stack.entry();
    return stack;
  } catch (const DamagedRecord& damage) {
    Strings by_hand;
    for (const PackageChange& change : package_changes(stack)) by_hand.push_back(change.text());
    reporter.warn(
        fmt::format("{}; building {} afresh{}", damage.what(), name,
                    by_hand.empty() ? "" : ", without what was changed by hand: " + join(by_hand, ", ")));
    return std::nullopt;
  }
}

/// A step may have written its generation's folder into a program, where it cannot be changed.
bool must_run_steps_again(const Generation& current, const InstallRequest& request) {
  const bool can_follow_move =
      !activate::former_place(current.root()).empty() && is_folder(request.recipe.source.parent_path());
  return can_follow_move || has_damaged_steps(current, request.is_repair() ? Depth::full : Depth::quick);
}

void require_installable(Workspace& workspace, const Environment& environment, const lock::Entry& entry,
                         const fs::path& prefix) {
  const Platform& here = workspace.machine().host.platform;
  if (entry.platform.is_native() && !here.can_run(entry.platform))
    throw Error(ErrorKind::no_stack,
                fmt::format("these packages need glibc {}, and this machine has {}",
                            entry.platform.glibc.text(), here.glibc.text()),
                "describe the host with its real `glibc`");
  // The two systems differ in their layout, their launcher and their kind of link, and they share no home.
  if (entry.platform.system != here.system)
    throw Error(
        ErrorKind::no_stack,
        fmt::format("this machine is {}, and cannot install a stack for {}", here.name(),
                    entry.platform.name()),
        "run `envforge create` on that machine; `envforge lock`, `mirror` and `bundle` work from here");
  if (entry.toolchain.empty()) return;
  for (const fs::path& folder : {workspace.home().root(), prefix, environment.prefix()})
    require_plain_path(folder);
}

/// A stack goes on serving the GPUs that it has been built for.
void choose_gpus_to_build_for(const plan::Matrix& matrix, const InstallRequest& request, StackJob& job) {
  Recipe& recipe = job.recipe;
  if (request.is_repair() || (recipe.manifest.steps.empty() && recipe.entry.toolchain.empty())) return;
  host::Hosts hosts = job.hosts;
  // An extension's wheel is shared by all the lock's GPUs, and building it again for fewer may take hours.
  if (request.only_these_hosts) {
    if (recipe.entry.extensions.empty()) recipe.entry.gpus.clear();
  } else if (job.earlier) {
    for (const Capability gpu : job.earlier->entry().gpus) hosts.emplace_back().gpus = {{"", gpu}};
  }
  plan::add_gpus(recipe.entry, matrix, recipe.manifest, hosts);
}

bool has_changed_files(const Generation& stack) {
  const FileChanges changes = changed_files(stack, Depth::full);
  return !changes.damaged.empty() || !changes.edited.empty();
}

/// Says which code would have to run on the stack's own platform. It is empty if all of that can be copied
/// from the earlier stack.
std::string work_for_own_platform(const plan::Matrix& matrix, const Locations& locations,
                                  const InstallRequest& request, const StackJob& job) {
  const lock::Entry& entry = job.recipe.entry;
  if (!job.stale_steps.empty())
    return fmt::format("the build step {} must run", job.stale_steps.begin()->first);
  const lock::Entry before = job.earlier ? job.earlier->entry() : lock::Entry();
  const bool has_same_stack = job.earlier && before.choice.stack == entry.choice.stack;
  if (!entry.extensions.empty() &&
      !(has_same_stack && has_current_extensions(*job.earlier, job.recipe, matrix, locations)))
    return entry.extensions[0] + " must be compiled";
  for (const Package& package : entry.python) {
    if (!package.is_source() || has(entry.extensions, package.name)) continue;
    if (!has_same_stack || std::ranges::find(before.python, package) == before.python.end() ||
        job.earlier->record().manifest != job.recipe.source.string() ||
        !changed_folders(*job.earlier).empty() || (request.is_repair() && has_changed_files(*job.earlier)))
      return package.name + " must be built from source";
  }
  const bool carries = job.earlier && !request.options.drop_extras && !package_changes(*job.earlier).empty();
  return carries && !has_same_stack ? "the packages that were installed by hand must be installed again" : "";
}

void leave_out_unbuildable(Workspace& workspace, const Locations& locations, InstallRequest& request,
                           std::vector<StackJob>& jobs) {
  for (std::size_t i = jobs.size(); i-- > 0;) {
    const Platform platform = jobs[i].recipe.entry.platform;
    const std::string work =
        platform.is_native() ? "" : work_for_own_platform(workspace.matrix(), locations, request, jobs[i]);
    if (work.empty()) continue;
    const std::string message = fmt::format("this machine cannot build the stack for {}, because {} on {}",
                                            names_of(jobs[i].hosts), work, platform.name());
    const std::string fix = "run `envforge create` with the same manifest and hosts on such a machine";
    if (jobs.size() == 1) throw Error(ErrorKind::no_stack, message, fix);
    workspace.frontend().warn(fmt::format("{}. They have no stack until you {}", message, fix));
    jobs.erase(jobs.begin() + static_cast<std::ptrdiff_t>(i));
    request.stacks.erase(request.stacks.begin() + static_cast<std::ptrdiff_t>(i));
  }
}

void choose_where_to_train(Workspace& workspace, const InstallRequest& request, std::vector<StackJob>& jobs) {
  // With no GPU, every stack can at least be loaded and trained on the CPU.
  for (StackJob& job : jobs) job.runs_here = job.recipe.entry.platform.is_native();
  if (request.options.checking.require_gpu && std::ranges::none_of(jobs, &StackJob::runs_here))
    throw bad_input("--require-gpu was given, and no stack is for this machine's platform",
                    "drop it, and run `envforge check` on the hosts");
  if (jobs.size() == 1 || workspace.machine().host.gpus.empty()) return;
  std::optional<std::size_t> own =
      plan::stack_for(workspace.matrix(), request.recipe.manifest, request.stacks, workspace.machine().host);
  if (!own && request.options.checking.require_gpu)
    own = std::ranges::find_if(jobs, &StackJob::runs_here) - jobs.begin();
  for (std::size_t i = 0; i < jobs.size(); ++i) jobs[i].runs_here = own == i;
}

}  // namespace

std::vector<StackJob> jobs_for(Workspace& workspace, const Environment& environment,
                               const Locations& locations, InstallRequest& request) {
  const plan::Matrix& matrix = workspace.matrix();
  const std::optional<Generation> current = environment.current();
  std::vector<StackJob> jobs;
  const std::optional<manifest::Base>& layer = request.recipe.manifest.base;
  const std::optional<Generation> base =
      layer ? installed_base(workspace, *layer, request.recipe.source) : std::nullopt;
  for (const plan::ServedStack& stack : request.stacks) {
    require_installable(workspace, environment, stack.entry, request.prefix);
    if (on_windows && !request.recipe.manifest.steps.empty())
      throw Error(ErrorKind::no_stack,
                  "the manifest has build steps, which need a POSIX shell and a compiler, and envforge has "
                  "neither on Windows",
                  plan::compile_under_wsl2);
    StackJob& job = jobs.emplace_back(StackJob{request.recipe, stack.hosts});
    job.recipe.entry = stack.entry;
    for (const Generation& each : base ? base->stacks() : std::vector<Generation>()) {
      const lock::Entry entry = each.entry();
      if (entry.choice.stack != stack.entry.choice.stack ||
          !entry.platform.is_same_kind(stack.entry.platform))
        continue;
      job.recipe.base = each.root();
      job.recipe.base_entry = entry;
    }
    if (layer && layer->has_steps && job.recipe.base.empty())
      throw Error(ErrorKind::no_stack,
                  fmt::format("the base {} has build steps, and is not installed for {}", layer->name,
                              names_of(stack.hosts)),
                  "run `envforge create` with the base's manifest for those hosts, and then with this one");
    if (current)
      job.earlier = stack_to_follow(current->stack(stack.follows), environment.name(), workspace.frontend());
    if (job.earlier && !job.earlier->entry().platform.is_same_kind(stack.entry.platform)) job.earlier.reset();
    choose_gpus_to_build_for(matrix, request, job);
    if (job.recipe.manifest.steps.empty()) continue;
    job.stale_steps = build::stale_steps(
        job.recipe.manifest.steps, job.recipe.source.parent_path(),
        build::BuildTarget::of(job.recipe.entry, matrix.libraries),
        job.earlier ? job.earlier->root() : fs::path(),
        (request.options.force_steps && stack.entry.platform.is_native()) ||
            (job.earlier && must_run_steps_again(*job.earlier, request)),
        job.earlier
            ? steps_on_changed_packages(job.recipe.manifest.steps, *job.earlier, job.recipe.entry,
                                        !has_current_extensions(*job.earlier, job.recipe, matrix, locations))
            : StringMap());
  }
  leave_out_unbuildable(workspace, locations, request, jobs);
  const bool has_foreign =
      std::ranges::any_of(jobs, [](const StackJob& job) { return !job.recipe.entry.platform.is_native(); });
  for (StackJob& job : jobs) job.recipe.has_foreign_stack = has_foreign;
  choose_where_to_train(workspace, request, jobs);
  return jobs;
}

}  // namespace envforge
