#include "locking/locker.h"

#include <fmt/format.h>

#include "clients/direct.h"
#include "locking/bindings.h"
#include "manifest/location.h"
#include "plan/elsewhere.h"
#include "plan/forward_compat.h"
#include "plan/implied.h"
#include "plan/keeping.h"
#include "plan/lock_entries.h"
#include "plan/serving.h"
#include "plan/sonames.h"
#include "resolve/providers.h"

namespace envforge {

namespace {

host::Host devices_of(host::Hosts hosts, const plan::Candidate& candidate) {
  for (host::Host& host : hosts) host = plan::as_seen_by(candidate, host);
  host::Host all = plan::merged(hosts);
  all.driver = std::ranges::min(hosts, {}, &host::Host::driver).driver;
  return all;
}

/// The layer starts from all that locking the base has learnt.
void put_on_base(Conditions& conditions, const lock::Entry& base, const Strings& own_pip) {
  conditions.base = &base;
  conditions.own_pip = own_pip;
  // New conda packages may bring what the base has from an index, so all is solved together.
  conditions.keeps_base = std::ranges::is_permutation(conditions.request.conda, base.conda);
  conditions.keep_framework = conditions.keep_stack = true;
  conditions.learnt.glibc = base.platform.glibc;
  conditions.learnt.needs_compiler = !base.toolchain.empty();
  conditions.learnt.prefers_wheels = value_of(base.sources, "cuda") == "wheels";
  append(conditions.components, base.found_components);
}

}  // namespace

class Locker::Loop {
 public:
  Loop(const Locker& locker, const host::Hosts& hosts, Conditions conditions)
      : locker_(locker), hosts_(hosts), now_(std::move(conditions)) {}

  [[nodiscard]] const Conditions& conditions() const { return now_; }

  Result<lock::Entry> run() {
    // A project may have many source packages, and each takes a few attempts.
    constexpr int most_attempts = 500;
    std::optional<Task> task;
    for (int attempt = 0; attempt < most_attempts; ++attempt) {
      if (std::exchange(announced_, now_.choice.stack) != now_.choice.stack || !task)
        task.emplace(solver_.reporter(), "Resolving " + now_.choice.stack.summary());
      Result<lock::Entry> entry = attempt_once();
      if (entry && !python_to_install_.empty()) {
        now_.learnt.build_environment = solver_.install_for_building(*entry, locker_.manifest_);
        python_to_install_ = {};
      } else if (entry || !meet_one_of(entry.refusal())) {
        // The nearest release to the one that the packages ask for is the likeliest to work with them.
        if (!entry && unfit_framework_ && now_.relax && !entry.refusal().moves.empty() &&
            entry.refusal().moves[0].kind == PinMove::Kind::override)
          entry.refusal().moves = {*unfit_framework_};
        // An extension makes the stack need a compiler, which there may be none of.
        if (!entry && entry.refusal().error.package().empty() && !now_.learnt.extensions.empty())
          entry.refusal().error.blame(now_.learnt.extensions.back(), entry.refusal().error.fault());
        return entry;
      }
    }
    throw failure(fmt::format("resolving has not ended after {} attempts", most_attempts),
                  "this may be a fault in envforge; run the command with -v, and report what it shows");
  }

  /// Changes the conditions so that the next attempt has what it needs. Returns false if that cannot be done,
  /// and may then put a better reason into `refusal`.
  bool meet(const Need& need, Refusal& refusal) {
    Learnt& learnt = now_.learnt;
    // A layer has the stack of its base, whatever its packages would like.
    using enum Need::Kind;
    if (now_.base != nullptr &&
        (need.kind == framework || need.kind == stack || need.kind == cuda || need.kind == cudnn ||
         need.kind == cuda_from_wheels || need.kind == pypi_build))
      return false;
    switch (need.kind) {
      case Need::Kind::other_base_packages: return std::exchange(now_.keeps_base, false);
      case Need::Kind::framework: return plan_for_framework(need, refusal);
      case Need::Kind::stack: return plan_for_requirement(need.subject);
      case Need::Kind::cuda:
      case Need::Kind::cudnn: return plan_for_version(need);
      case Need::Kind::second_library:
        if (!can_add_beside(need.subject)) return false;
        learnt.second_libraries.push_back(need.subject);
        break;
      case Need::Kind::build_tools: append(learnt.build_tools, split(need.subject, '\n')); break;
      case Need::Kind::older_packages: return !std::exchange(now_.keep_stack, true);
      case Need::Kind::extension: learnt.extensions.push_back(need.subject); break;
      case Need::Kind::compiler: learnt.needs_compiler = true; break;
      case Need::Kind::component: now_.components.push_back(need.subject); break;
      case Need::Kind::cuda_from_wheels:
        if (now_.request.source != manifest::Source::automatic || now_.choice.stack.own_wheels) return false;
        learnt.prefers_wheels = true;
        break;
      case Need::Kind::glibc: return take_glibc(need.version, refusal);
      case Need::Kind::given_consent:
      case Need::Kind::consent: return approve(need);
      case Need::Kind::build_environment: python_to_install_ = need.version; return true;
      case Need::Kind::pypi_build: return now_.relax && take_cpu_build_from_pypi();
    }
    // These change what the stack is made of.
    learnt.build_environment.reset();
    forget(Need::Kind::build_environment);
    return true;
  }

 private:
  Result<lock::Entry> attempt_once() {
    Conditions conditions = now_;
    conditions.devices = devices_of(hosts_, plan::look_up(matrix_, now_.choice.stack));
    // The environment for build scripts is the stack with its tools, but with none of the manifest's
    // packages.
    if (!python_to_install_.empty()) {
      conditions.request.pip.clear();
      conditions.base = nullptr;
      conditions.learnt.second_libraries.clear();
      conditions.request.python = VersionSpec(python_to_install_);
      conditions.choice.stack.python = python_to_install_;
    }
    return attempt_to_resolve(solver_, matrix_, std::move(conditions));
  }

  /// A need that has been met before is passed over, since meeting it has not helped.
  bool meet_one_of(Refusal& refusal) {
    for (const Need& need : std::vector(refusal.needs)) {
      if (std::ranges::find(met_, need) != met_.end() || !meet(need, refusal)) continue;
      met_.push_back(need);
      solver_.reporter().detail("Resolving again, because " + split(refusal.error.what(), '\n')[0]);
      return true;
    }
    return false;
  }

  void forget(Need::Kind kind) {
    std::erase_if(met_, [&](const Need& need) { return need.kind == kind; });
  }

  [[nodiscard]] plan::Plan plan_for(const manifest::Request& request) const {
    manifest::Manifest narrowed = locker_.manifest_;
    narrowed.rows = {request};
    return now_.previous == nullptr
               ? plan::make_plan(locker_.matrix_, narrowed, hosts_)
               : plan::plan_least_change(locker_.matrix_, narrowed, hosts_, now_.previous->choice.stack);
  }

  void take_stack(const plan::Plan& plan, manifest::Request request, const std::string& needed) {
    now_.request = std::move(request);
    now_.choice.stack = plan.choices().at(0).stack;
    now_.learnt = at_start_;
    std::erase_if(met_, [](const Need& need) {
      using enum Need::Kind;
      return need.kind != framework && need.kind != stack && need.kind != cuda && need.kind != cudnn;
    });
    solver_.note(fmt::format("Planning {}, because the packages under `pip` need {}",
                             now_.choice.stack.summary(), needed));
  }

  bool plan_for_framework(const Need& need, Refusal& refusal) {
    manifest::Request request = now_.request;
    request.add_framework({need.subject});
    request.without_framework = false;
    if (!need.version.empty()) request.version_of(need.subject) = VersionSpec(need.version);
    now_.keep_framework = !need.version.empty();
    const std::string needed(trim(matrix_.libraries.at(need.subject).title + " " + need.version.text()));
    if (const plan::Plan plan = plan_for(request); plan.ok()) {
      take_stack(plan, plan::with_implied(matrix_, request), needed);
    } else if (need.version.empty()) {
      refusal = does_not_fit(
          fmt::format("the packages under `pip` need {}, but no release of it fits", needed), "");
      refusal.findings = refusals_in(plan);
      return false;
    } else {
      solver_.warn(
          fmt::format("the packages under `pip` need {}, but {}", needed, refusals_in(plan).at(0).message));
      unfit_framework_ = {PinMove::Kind::framework, need.subject, need.version.text(),
                          "the packages under `pip` need " + needed};
    }
    return true;
  }

  bool plan_for_version(const Need& need) {
    manifest::Request request = now_.request;
    if (request.without_cuda && !request.has_cuda_only_if_needed()) return false;
    request.without_cuda = false;
    request.cuda_named = true;
    (need.kind == Need::Kind::cuda ? request.cuda : request.cudnn).narrow(VersionSpec(need.version));
    const plan::Plan plan = plan_for(request);
    if (!plan.ok() || plan.choices().at(0).stack == now_.choice.stack) return false;
    take_stack(plan, request,
               fmt::format("{} {} ({})", need.kind == Need::Kind::cuda ? "CUDA" : "cuDNN",
                           need.version.text(), need.subject));
    return true;
  }

  /// The hosts' drivers and GPUs must run the other CUDA too.
  bool can_add_beside(const std::string& name) const {
    const std::optional<plan::Soname> library = plan::Soname::parse(matrix_, name);
    if (!library || now_.choice.stack.cuda.empty()) return false;
    manifest::Request alone;
    alone.allow_jit = now_.request.allow_jit;
    alone.without_cudnn = !library->is_cudnn();
    (library->is_cudnn() ? alone.cudnn : alone.cuda) =
        VersionSpec(library->is_cudnn() ? Version(std::to_string(library->number)) : library->cuda(matrix_));
    if (!plan::make_plan(locker_.matrix_, {locker_.manifest_.name, "", {alone}, ""}, hosts_).ok())
      return false;
    // A mirror may lack it, and then have the whole of that CUDA.
    if (!library->is_cudnn() && now_.request.cuda.any() && !now_.keep_stack &&
        !second_cuda_from_conda(solver_, {*library}, library->cuda(matrix_), now_.platform()))
      return false;
    solver_.note(
        fmt::format("Adding {} beside {}, because a package needs it", name,
                    library->is_cudnn() ? "the stack's own cuDNN" : "CUDA " + now_.choice.stack.cuda.text()));
    return true;
  }

  bool plan_for_requirement(const std::string& requirement) {
    manifest::Request request = now_.request;
    if (has(request.pip, requirement)) return false;
    request.pip.push_back(requirement);
    const plan::Plan plan = plan_for(request);
    if (!plan.ok() || plan.choices().at(0).stack == now_.choice.stack) return false;
    take_stack(plan, request, requirement);
    return true;
  }

  bool take_glibc(const Version& needed, const Refusal& refusal) {
    if (now_.learnt.glibc == now_.hosts.glibc || needed > now_.hosts.glibc) return false;
    now_.learnt.glibc = needed.empty() ? now_.hosts.glibc : needed;
    if (!needed.empty())
      solver_.warn(fmt::format("{}; this entry of the lock will not install on an older system",
                               refusal.error.what()));
    return true;
  }

  bool approve(const Need& need) {
    const build::Consent& consent = locker_.consent_;
    const Strings scripts = split(need.subject, '\n');
    std::vector<build::CodeToApprove> code;
    for (const std::string& script : scripts)
      code.push_back({build::CodeToApprove::Kind::build_script, "", script});
    const bool is_given =
        std::ranges::all_of(code, [&](const build::CodeToApprove& each) { return consent.covers(each); });
    if (is_given || !consent.covers(build::code_for_resolving(locker_.manifest_.rows.at(now_.choice.row)))) {
      if (!is_given && need.kind == Need::Kind::given_consent) return false;
      if (!is_given && locker_.unasked_ != nullptr) return go_on_without(scripts);
      consent.require(code);
    }
    append(now_.approved, scripts);
    // A newer glibc was tried only so as not to ask.
    if (need.kind == Need::Kind::consent) {
      now_.learnt.glibc = at_start_.glibc;
      forget(Need::Kind::glibc);
    }
    return true;
  }

  /// A package that is given by its place can be left out. One on an index is met only at the end of a solve.
  bool go_on_without(const Strings& scripts) {
    append(*locker_.unasked_, scripts);
    return std::erase_if(now_.request.pip, [&](const std::string& item) {
             const manifest::Requirement each = manifest::parse_requirements({item})[0];
             return !each.location.empty() && has(scripts, shown_place(solver_.locations(), each));
           }) > 0;
  }

  bool take_cpu_build_from_pypi() {
    Stack& stack = now_.choice.stack;
    const auto index =
        stack.cuda.empty() ? library_index_for(matrix_, plan::look_up(matrix_, stack)) : std::nullopt;
    if (!index) return false;
    solver_.warn(
        fmt::format("the index of {0} did not supply its build for the CPU, so --relax takes PyPI's build, "
                    "which downloads CUDA; "
                    "to avoid that, set {1} to a copy of that index and run `envforge lock --upgrade`",
                    index->library->title, index->library->index->variable));
    std::ranges::find(stack.libraries, index->library->id, &StackLibrary::id)->build.clear();
    return true;
  }

  const Locker& locker_;
  const host::Hosts& hosts_;
  Conditions now_;
  Learnt at_start_ = now_.learnt;
  Solver& solver_ = locker_.solver_;
  const plan::Matrix& matrix_ = locker_.matrix_.for_platform(now_.hosts);
  std::vector<Need> met_;
  Version python_to_install_;  ///< while this is set, attempts are for the environment of the build scripts
  Stack announced_;
  std::optional<PinMove> unfit_framework_;
};

Result<lock::Entry> Locker::resolve(const Choice& choice, const host::Hosts& hosts,
                                    const lock::Entry* previous, Interpreter interpreter,
                                    const lock::Entry* base) const {
  const manifest::Request& row = manifest_.rows.at(choice.row);
  const Platform platform =
      std::ranges::min(hosts, {}, [](const host::Host& host) { return host.platform.glibc; }).platform;
  if (interpreter == Interpreter::is_right && (previous == nullptr || previous->choice.row != choice.row))
    interpreter = Interpreter::may_be_right;
  // It starts with the default glibc, so that the lock also serves older machines than those at hand.
  Conditions conditions{.request = plan::with_implied(matrix_.for_platform(platform), row, &choice.stack),
                        .choice = choice,
                        .hosts = platform,
                        .learnt = {std::min(platform.glibc, Platform().glibc)},
                        .previous = previous,
                        .interpreter = interpreter,
                        .relax = relax_,
                        .keep_framework = row.without_framework,
                        .components = previous != nullptr ? previous->found_components : Strings()};
  if (base != nullptr) put_on_base(conditions, *base, manifest_.base.value().own_pip);
  Loop loop(*this, hosts, conditions);
  const Conditions& last = loop.conditions();
  require_places_of_folders(last.request, solver_.locations());
  Result<lock::Entry> entry = loop.run();
  if (!entry) return entry;
  const Stack& stack = entry->choice.stack;
  if (!stack.cuda.empty()) entry->found_components = last.components;
  entry->inputs = inputs_digest(row, choice.stack);
  // Installing asks for consent to each exact file, whose script has now run with the user's leave.
  const auto was_not_run = [&](const Package& package) {
    // A folder's contents are not in the lock, so its consent is not for an exact file.
    return std::holds_alternative<LocalPath>(package.origin) ||
           std::ranges::none_of(last.approved, [&](const std::string& script) {
             return package.is_direct() != (script == package.name) &&
                    manifest::is_name_or_place_of(package, script);
           });
  };
  lock::Entry built = *entry;
  std::erase_if(built.python, was_not_run);
  if (!built.python.empty())
    consent_.remember(build::code_in_source_packages(built, matrix_, solver_.locations().project,
                                                     [](const Package&) { return false; }));
  warn_of_idle_indexes(*entry, last.request, reporter());
  require_bindings_kept(*entry, last.request, solver_.locations().project);
  if (stack.cuda != last.choice.stack.cuda || stack.cudnn != last.choice.stack.cudnn)
    solver_.warn("the framework's wheels need other versions than envforge's tables say, so the stack is " +
                 stack.summary());
  for (const host::Host& host : entry->choice == choice ? host::Hosts() : hosts) {
    Refusal misfit = does_not_fit(
        fmt::format("{} does not fit {}; ask for an older framework", stack.summary(), host.label()), "");
    misfit.findings = plan::check_fit(matrix_, manifest_, entry->choice, host);
    if (has_error(misfit.findings)) return misfit;
  }
  return entry;
}

Result<lock::Entry> Locker::complete(const lock::Entry& entry, const std::vector<Need>& needs,
                                     const host::Hosts& hosts) const {
  manifest::Request request = plan::with_implied(matrix_.for_platform(entry.platform),
                                                 manifest_.rows.at(entry.choice.row), &entry.choice.stack);
  append(request.components, entry.components);
  // A compiler changes what the interpreter is made of.
  const bool needs_compiler = std::ranges::find(needs, Need::Kind::extension, &Need::kind) != needs.end();
  Loop loop(*this, hosts,
            {.request = request,
             .choice = entry.choice,
             .hosts = entry.platform,
             .learnt = {entry.platform.glibc, entry.extensions},
             .previous = &entry,
             .interpreter = needs_compiler ? Interpreter::may_be_right : Interpreter::is_right,
             .keep_framework = true,
             .keep_stack = true,
             .components = entry.found_components});
  for (const Need& need : needs) {
    Refusal unmet = asking_for(need, "locking cannot go on, because envforge cannot supply " + need.subject);
    if (!loop.meet(need, unmet)) return unmet;
  }
  Result<lock::Entry> whole = loop.run();
  if (!whole) return whole;
  whole->inputs = entry.inputs;
  whole->gpus = entry.gpus;
  whole->found_components = loop.conditions().components;
  for (const Need& need : needs) {
    if (need.kind == Need::Kind::second_library) whole->found_components.push_back(need.subject);
  }
  plan::add_gpus(*whole, matrix_, manifest_, hosts);
  return whole;
}

}  // namespace envforge
