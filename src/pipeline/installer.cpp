#include "pipeline/installer.h"

#include <fmt/format.h>

#include "activate/drift.h"
#include "build/runner.h"
#include "check/report_json.h"
#include "host/host_file.h"
#include "manifest/requirement.h"
#include "os/disk.h"
#include "os/interrupt.h"
#include "pipeline/inspect.h"
#include "prefix/toolchain.h"
#include "sources/pypi.h"

namespace envforge::pipeline {
namespace {

using prefix::Environment;
using prefix::Generation;
using prefix::Recipe;

constexpr const char* keep_or_drop =
    "add them to `pip` in the manifest and run `envforge create`, or give --drop-extras to go on without "
    "them";

/// Takes a generation away again unless it has become the current one.
class Draft {
 public:
  explicit Draft(const Environment& environment)
      : environment_(environment), generation_(environment.begin_generation()) {}
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    if (link_target(environment_.path()).filename() != generation_.root().filename())
      disk::try_remove(generation_.root());
  }
  [[nodiscard]] const Generation& generation() const { return generation_; }

 private:
  const Environment& environment_;
  Generation generation_;
};

Strings files_left_behind(const Generation& generation) {
  try {
    return prefix::untracked_files(generation);
  } catch (const Error&) {
    // Its listing is damaged, which may be why it is being replaced.
    return {};
  }
}

void write_if_changed(const fs::path& file, const std::string& text) {
  if (try_read_file(file) != text) disk::replace_file(file, text);
}

}  // namespace

Installed Installer::install(const Environment& environment, Recipe recipe, const InstallOptions& options) {
  if (recipe.entry.glibc > machine_.host.glibc) {
    throw Error(Exit::no_stack,
                fmt::format("these packages need glibc {}, and this machine has {}",
                            recipe.entry.glibc.text(), machine_.host.glibc.text()),
                "describe the host with its real `glibc`");
  }
  const auto current = environment.current();
  if (!recipe.entry.toolchain.empty()) {
    for (const fs::path& folder : {home_.root(), options.prefix, environment.prefix()})
      prefix::require_plain_path(folder);
  }
  const bool builds = !recipe.manifest.steps.empty() || !recipe.entry.toolchain.empty();
  if (builds && !options.rebuild) {
    // An environment goes on serving the GPUs that it has been built for.
    std::vector<host::Host> hosts = options.hosts;
    if (options.only_these_gpus) recipe.entry.gpus.clear();
    for (const Capability gpu :
         current && !options.only_these_gpus ? current->entry().gpus : std::vector<Capability>())
      hosts.emplace_back().gpus = {{"", gpu}};
    lock::add_gpus(recipe.entry, matrix_, recipe.manifest, hosts);
  }
  const Stale stale = build::stale_steps(recipe.manifest.steps, recipe.source.parent_path(),
                                         build::BuildTarget::of(recipe.entry),
                                         current ? current->root() : fs::path(), options.force_steps);
  try {
    Installed installed = converge(environment, recipe, stale, options);
    for (const manifest::Step& step : recipe.manifest.steps)
      installed.steps.emplace_back(step.name, value_of(stale, step.name));
    return installed;
  } catch (...) {
    try {
      environment.tidy();
    } catch (const Error&) {
      // The first failure is the one to report; gc removes what is left.
    }
    throw;
  }
}

Installed Installer::converge(const Environment& environment, const Recipe& recipe, const Stale& stale,
                              const InstallOptions& options) {
  if (!options.dry_run) environment.claim(options.prefix);
  const auto current = environment.current();
  if (current && !options.rebuild && stale.empty() && current->record().digest == recipe.digest()) {
    const Verification state = verify(home_, environment, *current, Depth::quick);
    if (state.damage.empty() && (!options.drop_extras || state.packages.empty()))
      return options.dry_run ? Installed{Installed::Result::unchanged, current->number(), {}}
                             : keep(environment, *current, recipe, options);
    if (!state.damage.empty())
      reporter_.warn(fmt::format("{} is damaged ({}); building it again", environment.name(),
                                 state.damage.begin()->first));
  }
  if (options.dry_run) return {Installed::Result::pending, 0, {}};
  build::Deeds deeds =
      build::manifest_deeds(recipe.manifest, recipe.entry.choice.row, recipe.source.parent_path());
  for (const std::string& deed : build::source_deeds(recipe.entry, matrix_)) deeds.push_back(deed);
  consent_.require(deeds);
  Installed installed = build_aside(environment, recipe, stale, options);
  environment.tidy();
  return installed;
}

prefix::Record Installer::record_for(const Recipe& recipe) const {
  // A bundle's folder is gone once this command ends.
  const std::string& mirror = supplier_.clients().locations().mirror;
  prefix::Record record{0,
                        recipe.digest(),
                        recipe.entry.choice.stack.summary(),
                        is_within(mirror, home_.scratch()) ? "" : redact(mirror),
                        {},
                        {},
                        recipe.source};
  const auto& borrowed = supplier_.store().borrowed();
  for (const std::string& key : store::keys_of(recipe.entry)) {
    if (borrowed.contains(key)) {
      record.shared.push_back(borrowed.at(key));
    } else {
      record.store.push_back(key);
    }
  }
  return record;
}

Installed Installer::keep(const Environment& environment, const Generation& current, const Recipe& recipe,
                          const InstallOptions& options) {
  using Check = InstallOptions::Check;
  environment.link_prefix();
  if (prefix::Record record = current.record();
      !recipe.source.empty() && std::exchange(record.manifest, recipe.source) != recipe.source.string())
    current.complete(record);
  write_if_changed(current.lock_path(), lock::format_lock(recipe.lock));
  const std::string verdict = check::stored_verdict(current.check_path());
  const bool could_test_gpu = !machine_.devices.empty() || options.checking.require_gpu;
  const bool done = (verdict == "passed" || (verdict == "not-tested" && !could_test_gpu)) &&
                    activate::DriftDetector(env_).notice(current.root(), environment.name()).empty();
  Installed installed{Installed::Result::unchanged, current.number(), {}};
  if (options.check == Check::always ||
      (options.check == Check::unless_done && (!done || options.checking.require_gpu))) {
    installed.report = run_check(current, options);
    disk::replace_file(current.check_path(), check::format_json(to_json(*installed.report)));
    if (installed.report->ok()) record_machine(current, options);
  } else if (options.check == Check::never && options.acknowledge) {
    record_machine(current, options);
  }
  return installed;
}

Installed Installer::build_aside(const Environment& environment, const Recipe& recipe, const Stale& stale,
                                 const InstallOptions& options) {
  const auto current = environment.current();
  const Strings extras = current ? extras_to_carry(*current, recipe, options.drop_extras) : Strings();

  const Draft draft(environment);
  const Generation& generation = draft.generation();
  prefix::assemble(generation, recipe, matrix_, supplier_, [&] {
    const build::StepContext context{generation.root(),
                                     current ? current->root() : fs::path(),
                                     recipe.source.parent_path(),
                                     home_.scratch(),
                                     home_.logs() / environment.name(),
                                     activate::apply(activate::read_launch(generation.root()), env_),
                                     options.jobs};
    build::run_steps(recipe.manifest.steps, stale, build::BuildTarget::of(recipe.entry), context, reporter_);
  });
  carry(extras, generation);
  disk::write_new(generation.lock_path(), lock::format_lock(recipe.lock));
  record_machine(generation, options);

  Installed installed{Installed::Result::switched, generation.number(), {}};
  if (options.check != InstallOptions::Check::never) {
    installed.report = run_check(generation, options);
    if (!installed.report->ok() && !options.force) return {Installed::Result::rejected, 0, installed.report};
    disk::write_new(generation.check_path(), check::format_json(to_json(*installed.report)));
  }
  prefix::Record record = record_for(recipe);
  // A repair replaces its generation in the history: nobody wants to roll back to the damage.
  if (current)
    record.previous = current->record().digest == record.digest && !options.drop_extras && stale.empty()
                          ? current->record().previous
                          : current->number();
  generation.complete(record);
  throw_if_interrupted();
  environment.switch_to(generation);
  return installed;
}

Strings Installer::extras_to_carry(const Generation& current, const Recipe& recipe, bool drop) const {
  const lock::Entry& entry = recipe.entry;
  const lock::Packages locked_before =
      current.site_packages().empty() ? lock::Packages() : current.entry().python;
  const auto version_in = [](const lock::Packages& packages, const std::string& name) {
    const auto found = std::ranges::find(packages, name, &lock::Package::name);
    return found == packages.end() ? std::string() : found->version;
  };
  Strings requirements;
  Strings obstacles;
  for (const prefix::PackageChange& change : prefix::package_changes(current)) {
    const std::string locked = version_in(entry.python, change.name);
    const bool asked_for = std::ranges::any_of(recipe.request().pip, [&](const std::string& item) {
      return manifest::package_name(item) == change.name;
    });
    const bool planned = !manifest::framework_in_package(change.name).empty() ||
                         change.name.starts_with("nvidia-cu") || change.name.starts_with("jax-cuda");
    if (change.installed.empty()) {
      reporter_.note(fmt::format("{} was removed by hand; the new generation follows its lock", change.name));
    } else if (drop) {
      reporter_.warn(fmt::format("dropping {}", change.text()));
    } else if ((asked_for || planned) && !locked.empty() &&
               locked != version_in(locked_before, change.name)) {
      reporter_.note(
          fmt::format("{} was installed by hand; the lock's {} takes its place", change.text(), locked));
    } else if (planned || entry.choice.stack.python.empty()) {
      obstacles.push_back(change.text());
    } else {
      requirements.push_back(change.requirement);
    }
  }
  if (!obstacles.empty()) {
    throw failure(fmt::format("these were installed by hand, and {}: {}",
                              entry.choice.stack.python.empty() ? "the new stack has no Python"
                                                                : "would replace part of the planned stack",
                              join(obstacles, ", ")),
                  keep_or_drop);
  }
  if (const Strings files = files_left_behind(current); !files.empty()) {
    reporter_.warn(fmt::format("{} that envforge did not make, such as {}, will stay behind in {}",
                               counted(files.size(), "file"), files[0], current.root().string()));
  }
  return requirements;
}

void Installer::carry(const Strings& requirements, const Generation& generation) const {
  if (requirements.empty()) return;
  const std::string list = redact(join(requirements, ", "));
  const Task task(reporter_, "Carrying over what was installed by hand: " + list);
  try {
    const std::string doubts =
        sources::install_by_name(supplier_.clients(), requirements, generation.root() / "bin/python");
    if (!doubts.empty()) reporter_.warn(doubts);
  } catch (const sources::Unavailable& refusal) {
    throw failure(
        fmt::format(
            "packages that were installed by hand ({}) cannot be carried over, so nothing was changed:\n{}",
            list, refusal.what()),
        keep_or_drop);
  }
}

check::Report Installer::run_check(const Generation& generation, const InstallOptions& options) const {
  return check::run_check(installation_of(generation, matrix_, env_), machine_, options.checking,
                          home_.scratch(), reporter_);
}

void Installer::record_machine(const Generation& generation, const InstallOptions& options) const {
  // A draft is synced as a whole.
  const auto write = [&](const fs::path& file, const std::string& text) {
    generation.is_complete() ? write_if_changed(file, text) : disk::write_new(file, text);
  };
  write(generation.host_path(), host::format_host(options.hosts.at(0), matrix_.gpus));
  write(activate::machine_path(generation.root()), activate::format_machine(machine_, options.hosts, env_));
}

}  // namespace envforge::pipeline
