#include "pipeline/install.h"

#include <fmt/format.h>

#include "activate/drift.h"
#include "activate/launch.h"
#include "build/runner.h"
#include "check/report_json.h"
#include "host/host_file.h"
#include "os/disk.h"
#include "os/interrupt.h"
#include "os/system.h"
#include "pipeline/damage.h"
#include "pipeline/fill.h"
#include "pipeline/generations.h"
#include "pipeline/hand_installed.h"
#include "pipeline/install_check.h"
#include "plan/lock_entries.h"
#include "prefix/bytecode.h"
#include "prefix/dependencies.h"
#include "prefix/kernels.h"
#include "prefix/limits.h"
#include "prefix/toolchain.h"

namespace envforge::pipeline {

namespace {

using prefix::Environment;
using prefix::Generation;

/// A new generation, which is removed again unless it has become the current one.
class Draft {
 public:
  Draft(const Environment& environment, const fs::path& prefix) : environment_(environment) {
    try {
      environment.claim(prefix);
      generation_ = environment.begin_generation();
    } catch (...) {
      tidy();
      throw;
    }
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    if (link_target(environment_.path()).filename() == generation_->root().filename()) return;
    disk::try_remove(generation_->root());
    tidy();
  }

  [[nodiscard]] const Generation& generation() const { return *generation_; }

 private:
  void tidy() const noexcept {
    try {
      environment_.tidy();
    } catch (...) {
      // The first failure is the one to report, and gc removes what is left.
    }
  }

  const Environment& environment_;
  std::optional<Generation> generation_;
};

/// The current generation, unless so little of its records is left that nothing can be taken over from it.
std::optional<Generation> generation_to_follow(const Environment& environment, Reporter& reporter) {
  std::optional<Generation> current = environment.current();
  try {
    if (current) std::ignore = current->entry();
    return current;
  } catch (const prefix::DamagedRecord& damage) {
    Strings by_hand;
    for (const prefix::PackageChange& change : prefix::package_changes(*current))
      by_hand.push_back(change.text());
    reporter.warn(
        fmt::format("{}; building {} afresh{}", damage.what(), environment.name(),
                    by_hand.empty() ? "" : ", without what was changed by hand: " + join(by_hand, ", ")));
    return std::nullopt;
  }
}

/// A step may have written its generation's folder into a program, where it cannot be changed.
bool must_run_steps_again(const Generation& current, const InstallRequest& request) {
  const bool can_follow_move =
      !activate::former_place(current.root()).empty() && is_folder(request.recipe.source.parent_path());
  return can_follow_move || has_damaged_steps(current, request.is_repair ? Depth::full : Depth::quick);
}

void require_installable(Workspace& workspace, const Environment& environment,
                         const InstallRequest& request) {
  const lock::Entry& entry = request.recipe.entry;
  const Platform& here = workspace.machine().host.platform;
  if (!here.is_same_kind(entry.platform))
    throw Error(
        ErrorKind::no_stack,
        fmt::format("these packages are for {}, and this machine is {}", entry.platform.name(), here.name()),
        "create the environment on a machine of that kind");
  if (!here.can_run(entry.platform))
    throw Error(ErrorKind::no_stack,
                fmt::format("these packages need glibc {}, and this machine has {}",
                            entry.platform.glibc.text(), here.glibc.text()),
                "describe the host with its real `glibc`");
  if (entry.toolchain.empty()) return;
  for (const fs::path& folder : {workspace.home().root(), request.prefix, environment.prefix()})
    prefix::require_plain_path(folder);
}

/// An environment goes on serving the GPUs that it has been built for.
void choose_gpus_to_build_for(const plan::Matrix& matrix, const std::optional<Generation>& current,
                              InstallRequest& request) {
  prefix::Recipe& recipe = request.recipe;
  if (request.is_repair || (recipe.manifest.steps.empty() && recipe.entry.toolchain.empty())) return;
  std::vector<host::Host> hosts = request.hosts;
  // An extension's wheel is shared by all the lock's GPUs, and building it again for fewer may take hours.
  if (request.only_these_gpus) {
    if (recipe.entry.extensions.empty()) recipe.entry.gpus.clear();
  } else if (current) {
    for (const Capability gpu : current->entry().gpus) hosts.emplace_back().gpus = {{"", gpu}};
  }
  plan::add_gpus(recipe.entry, matrix, recipe.manifest, hosts);
}

/// Whether the generation has the wheels of its extensions' sources as they are now.
bool has_current_extensions(const Generation& current, const prefix::Recipe& recipe,
                            const plan::Matrix& matrix, const sources::Locations& locations) {
  const sources::Extensions extensions(matrix, recipe.entry, recipe.request(), locations);
  const prefix::Record record = current.record();
  return std::ranges::all_of(extensions.packages(), [&](const Package& package) {
    const std::string key = extensions.key_of(package);
    return has(record.store, key) || std::ranges::any_of(record.shared, [&](const std::string& folder) {
             return folder.ends_with(key);
           });
  });
}

bool is_up_to_date(Workspace& workspace, const Environment& environment, const Generation& current,
                   const InstallRequest& request, const sources::Locations& locations) {
  if (request.is_repair || current.record().digest != request.recipe.digest() ||
      !has_current_extensions(current, request.recipe, workspace.matrix(), locations))
    return false;
  const Verification state =
      compare_with_listings(workspace.home(), workspace.matrix(), environment, current, Depth::quick);
  if (!state.damage.empty())
    workspace.frontend().warn(
        fmt::format("{} {} ({}); building it again", environment.name(),
                    state.damage.begin()->second == Damage::moved ? "has been moved" : "is damaged",
                    state.damage.begin()->first));
  return state.damage.empty() &&
         std::ranges::none_of(state.packages, [&](const prefix::PackageChange& change) {
           return request.options.drop_extras || has(request.dropped_by_hand, change.name) ||
                  (request.restores_lock && change.breaks_lock());
         });
}

void record_machine(Workspace& workspace, const Generation& generation,
                    const std::vector<host::Host>& hosts) {
  generation.write_record(generation.host_path(), host::format_host(hosts.at(0), workspace.matrix().gpus));
  const fs::path file = activate::machine_path(generation.root());
  const std::string text = activate::format_machine(workspace.machine(), hosts, workspace.env());
  if (!generation.is_complete()) {
    disk::write_new(file, text);
  } else if (try_read_file(file) != text) {
    disk::replace_file(file, text);
  }
}

bool needs_check(Workspace& workspace, const Environment& environment, const Generation& current,
                 const InstallOptions& options) {
  if (options.check != InstallOptions::Check::unless_done)
    return options.check == InstallOptions::Check::always;
  const check::Verdict verdict = check::stored_verdict(current.check_path());
  const bool is_done = verdict == check::Verdict::passed ||
                       (verdict == check::Verdict::not_tested && workspace.machine().devices.empty());
  return !is_done || options.checking.require_gpu ||
         activate::DriftDetector(workspace.env()).notice(current.root(), environment.name());
}

/// Brings the records of an unchanged generation up to date, and checks it if that is due.
std::optional<check::Report> keep_generation(Workspace& workspace, const Environment& environment,
                                             const Generation& current, const InstallRequest& request) {
  const prefix::Recipe& recipe = request.recipe;
  environment.claim(request.prefix);
  environment.link_prefix();
  if (prefix::Record record = current.record();
      !recipe.source.empty() && record.manifest != recipe.source.string()) {
    record.manifest = recipe.source;
    current.complete(record);
  }
  current.write_record(current.lock_path(), recipe.lock.text());
  if (!needs_check(workspace, environment, current, request.options)) {
    if (request.accepts_machine) record_machine(workspace, current, request.hosts);
    return std::nullopt;
  }
  check::Report report = check_generation(workspace, current, request, std::nullopt);
  disk::replace_file(current.check_path(), check::format_json(to_json(report)));
  if (report.ok()) record_machine(workspace, current, request.hosts);
  return report;
}

/// Whether something that was installed by hand is gone, which the user may want to roll back to.
bool is_lost_version(const Difference& difference) {
  return !difference.from.empty();
}

prefix::Record record_for(const prefix::Recipe& recipe, const sources::Supplier& supplier, Strings keys) {
  prefix::Record record{0, recipe.digest(), recipe.entry.choice.stack.summary(), "", {}, {}, recipe.source};
  // A bundle is unpacked into a scratch folder, which is gone once this command ends.
  const std::string& mirror = supplier.clients().locations().mirror;
  if (!is_within(mirror, supplier.clients().home().scratch())) record.mirror = redact(mirror);
  const auto& borrowed = supplier.store().borrowed();
  append(keys, sources::store_keys(recipe.entry));
  for (const std::string& key : keys) {
    if (borrowed.contains(key)) {
      record.shared.push_back(borrowed.at(key));
    } else {
      record.store.push_back(key);
    }
  }
  return record;
}

/// fetch -> store -> generation -> check -> switch
void build_generation(Workspace& workspace, sources::Supplier& supplier, const Environment& environment,
                      const std::optional<Generation>& current, const InstallRequest& request,
                      const StringMap& stale_steps, Installed& installed) {
  const prefix::Recipe& recipe = request.recipe;
  const InstallOptions& options = request.options;
  const plan::Matrix& matrix = workspace.matrix();
  const std::vector<prefix::PackageChange> hand_installed =
      current ? packages_to_carry(*current, request, matrix.libraries, workspace.frontend())
              : std::vector<prefix::PackageChange>();

  const Draft draft(environment, request.prefix);
  const Generation& generation = draft.generation();
  prefix::GenerationBuilder builder(generation, recipe, supplier.store());
  const Filled filled = fill_generation(builder, recipe, matrix, supplier);
  if (!request.is_repair && !recipe.entry.choice.stack.python.empty())
    prefix::require_dependencies(generation, recipe, matrix);

  const build::StepContext context{generation.root(),
                                   current ? current->root() : fs::path(),
                                   recipe.source.parent_path(),
                                   workspace.home().scratch(),
                                   workspace.home().logs() / environment.name(),
                                   variables_for_building(generation.root(), workspace.env()),
                                   options.jobs == 0 ? usable_cores() : options.jobs};
  build::run_steps(recipe.manifest.steps, stale_steps, build::BuildTarget::of(recipe.entry, matrix.libraries),
                   context, workspace.frontend());
  {
    const Stage stage(workspace.frontend(), "Sharing bytecode and listing the files");
    if (!recipe.entry.choice.stack.python.empty()) {
      prefix::limit_installers(generation, recipe, matrix);
      builder.share_bytecode(prefix::generations_with(workspace.home(), filled.keys), supplier.pool());
    }
    builder.write_listing(filled.has_built || !recipe.manifest.steps.empty(), supplier.pool());
  }
  if (current) carry_packages(hand_installed, *current, generation, matrix, supplier.clients());
  if (current && !generation.site_packages().empty() && prefix::has_kernel(environment, workspace.env()))
    require_ipykernel(generation, recipe.entry, workspace.env(), supplier.clients());
  if (current) installed.differences = differences(snapshot_of(*current), snapshot_of(generation));
  generation.write_record(generation.lock_path(), recipe.lock.text());
  record_machine(workspace, generation, request.hosts);

  if (options.check != InstallOptions::Check::never) {
    const bool may_carry = options.check == InstallOptions::Check::unless_done &&
                           !options.checking.require_gpu && !request.is_repair;
    installed.report = check_generation(workspace, generation, request, may_carry ? current : std::nullopt);
    if (installed.failed_check() && !options.force) {
      installed.result = Installed::Result::rejected;
      return;
    }
    disk::write_new(generation.check_path(), check::format_json(to_json(*installed.report)));
  }

  prefix::Record record = record_for(recipe, supplier, filled.keys);
  if (current) {
    // A repair takes the place of the damaged generation in the history, since nobody wants to roll back to
    // that.
    const bool is_same_again =
        (request.is_repair ||
         (current->record().digest == record.digest &&
          has_current_extensions(*current, recipe, matrix, supplier.clients().locations()) &&
          stale_steps.empty())) &&
        !options.drop_extras && std::ranges::none_of(installed.differences, is_lost_version);
    record.previous = is_same_again ? current->record().previous : current->number();
  }
  const Stage stage(workspace.frontend(), "Syncing and switching");
  generation.complete(record);
  throw_if_interrupted();
  if (request.before_switch) request.before_switch();
  environment.switch_to(generation);
  installed.result = Installed::Result::switched;
  installed.generation = generation.number();
}

}  // namespace

Installed install(Workspace& workspace, sources::Supplier& supplier, const build::Consent& consent,
                  const Environment& environment, InstallRequest request) {
  require_installable(workspace, environment, request);
  const plan::Matrix& matrix = workspace.matrix();
  const std::optional<Generation> current = generation_to_follow(environment, workspace.frontend());
  choose_gpus_to_build_for(matrix, current, request);

  const prefix::Recipe& recipe = request.recipe;
  const fs::path project = recipe.source.parent_path();
  const StringMap stale_steps =
      recipe.manifest.steps.empty()
          ? StringMap()
          : build::stale_steps(
                recipe.manifest.steps, project, build::BuildTarget::of(recipe.entry, matrix.libraries),
                current ? current->root() : fs::path(),
                request.options.force_steps || (current && must_run_steps_again(*current, request)));
  Installed installed{environment.name(), environment.path(), recipe.entry.choice.stack,
                      recipe.entry.platform, current.has_value()};
  for (const manifest::Step& step : recipe.manifest.steps)
    installed.steps.push_back({step.name, stale_steps.contains(step.name)
                                              ? std::optional(stale_steps.at(step.name))
                                              : std::nullopt});

  if (current && stale_steps.empty() &&
      is_up_to_date(workspace, environment, *current, request, supplier.clients().locations())) {
    installed.generation = current->number();
    if (!request.options.dry_run)
      installed.report = keep_generation(workspace, environment, *current, request);
  } else if (request.options.dry_run) {
    installed.result = Installed::Result::pending;
  } else {
    std::vector<build::CodeToApprove> code =
        build::code_in_manifest(recipe.manifest, recipe.entry.choice.row, project);
    for (const build::CodeToApprove& each : build::code_in_source_packages(recipe.entry, matrix, project))
      code.push_back(each);
    consent.require(code);
    build_generation(workspace, supplier, environment, current, request, stale_steps, installed);
  }
  return installed;
}

void keep_way_of_checking(const Generation& current, InstallOptions& options) {
  const check::Verdict verdict = check::stored_verdict(current.check_path());
  if (verdict == check::Verdict::unchecked || verdict == check::Verdict::failed) options.force = true;
  if (!present(current.check_path()) && !options.checking.require_gpu)
    options.check = InstallOptions::Check::never;
}

}  // namespace envforge::pipeline
