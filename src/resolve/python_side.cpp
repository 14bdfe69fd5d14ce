#include "resolve/python_side.h"

#include <fmt/format.h>

#include "plan/candidates.h"
#include "plan/elsewhere.h"
#include "resolve/backtracking.h"
#include "resolve/base_packages.h"
#include "resolve/build_tools.h"
#include "resolve/conda_sharing.h"
#include "resolve/cpu_notes.h"
#include "resolve/dates.h"
#include "resolve/earlier.h"
#include "resolve/extension_finder.h"
#include "resolve/interpreter.h"
#include "resolve/named_wheels.h"
#include "resolve/override_moves.h"
#include "resolve/pin_moves.h"
#include "resolve/pip_errors.h"
#include "resolve/pip_problem.h"
#include "resolve/pip_search.h"
#include "resolve/providers.h"
#include "resolve/source_advice.h"
#include "resolve/source_builds.h"
#include "resolve/table_holds.h"
#include "resolve/wheel_needs.h"

namespace envforge {

namespace {

using manifest::Requirement;

class PythonResolver {
 public:
  PythonResolver(Solver& solver, const plan::Matrix& matrix, const Conditions& conditions,
                 const plan::Candidate& candidate, const Strings& cuda_wheels)
      : solver_(solver),
        matrix_(matrix),
        conditions_(conditions),
        candidate_(candidate),
        problem_(make_pip_problem(matrix, request_, candidate, cuda_wheels)) {
    problem_.platform = conditions.platform();
    problem_.interpreter = solver.any_python(problem_.python);
    if (conditions.previous != nullptr)
      std::ranges::copy(versions_to_keep(*conditions.previous), std::back_inserter(problem_.preferred));
    // A mirror is a folder of files, and does not say when each was published.
    if (!solver.locations().mirror.empty() && problem_.as_of) {
      problem_.as_of.reset();
      solver.warn("the mirror has no release dates, so `as_of` applies only to the framework and Python");
    }
    if (!candidate.stack.python.empty())
      limits_.other_pythons = plan::other_pythons(matrix, candidate, request_);
    if (conditions.relax) limits_.pythons_against_building = matrix.pythons;
    if (conditions.base != nullptr) {
      hold_to_base(matrix, conditions, problem_);
      limits_.other_pythons = limits_.pythons_against_building = {};
    }
    if (const auto date = matrix.facts().release_date(framework().id, framework().version))
      limits_.framework_date = *date + std::chrono::days(30);
  }

  Result<PythonSide> run() {
    if (Stop stop = conditions_.base == nullptr ? require_index_build() : Stop()) return *stop;
    extensions_.add_tools(problem_);
    for (Requirement& requirement : problem_.wanted) {
      if (Stop stop = requirement.location.empty() ? Stop() : builds_.name_direct_package(requirement))
        return *stop;
    }
    if (Stop stop = follow_packages_that_pin_the_framework()) return *stop;
    date_what_the_framework_needs(solver_, matrix_, candidate_, limits_.framework_date, problem_);
    undated_ = exempt_undated_packages(solver_, problem_);
    if (Stop stop = solve()) return *stop;
    if (Stop stop = hold_gpu_packages(matrix_, conditions_, trial_search_, problem_, packages_)) return *stop;
    avoid_breakages(solver_, matrix_, trial_search_, problem_, packages_);
    if (Stop stop = follow_contents()) return *stop;
    if (Stop stop = backtracking_.report(packages_, problem_)) return *stop;
    Result<std::vector<CondaRecord>> records =
        interpreter_for(solver_, matrix_, conditions_, problem_.python);
    if (!records) return records.refusal();
    if (Stop stop = request_.conda.empty() ? Stop() : share_with_conda(*records)) return *stop;
    drop_other_names_of_the_framework();
    Result<Strings> extensions = extensions_.names_among(packages_, problem_);
    if (!extensions) return extensions.refusal();
    report();
    PythonSide side{problem_.python, CondaAnswer{*records}.packages(), packages_,
                    lock_build_tools(solver_, matrix_, problem_, packages_), *extensions};
    if (conditions_.base != nullptr) add_base(*conditions_.base, side);
    return side;
  }

 private:
  [[nodiscard]] const StackLibrary& framework() const { return candidate_.stack.framework(); }

  static void add_base(const lock::Entry& base, PythonSide& side) {
    side.packages = with_base_packages(base, side.interpreter, side.packages);
    for (const Package& tool : base.build_tools) {
      if (std::ranges::count(side.build_tools, tool.name, &Package::name) == 0)
        side.build_tools.push_back(tool);
    }
    for (const std::string& name : base.extensions) {
      if (!has(side.extensions, name) && std::ranges::find(side.packages, name, &Package::name)->is_source())
        side.extensions.push_back(name);
    }
    std::ranges::sort(side.extensions);
  }

  /// For a search that only tries something out, where any failure means no.
  PipAnswer try_search(PipProblem& problem) const {
    Result<PipAnswer> answer = search_for_solution(solver_, matrix_.facts(), limits_, problem);
    return answer ? *answer : PipAnswer();
  }

  /// The same for a problem with another framework, which may have other Pythons than the stack's.
  PipAnswer try_with_any_python(PipProblem& problem) const {
    SearchLimits limits = limits_;
    limits.other_pythons = plan::other_pythons(matrix_, {candidate_.stack, {}}, request_);
    Result<PipAnswer> answer = search_for_solution(solver_, matrix_.facts(), limits, problem);
    return answer ? *answer : PipAnswer();
  }

  /// Asked first, because no change to the other packages could help.
  [[nodiscard]] Stop require_index_build() const {
    if (!problem_.indexes.library) return {};
    PipProblem alone = framework_alone(problem_, candidate_);
    alone.without_dependencies = true;
    const PipAnswer answer = solver_.solve_pip(alone);
    if (answer.packages || !answer.failure.without_wheel.empty()) return {};
    return missing_index_build(*problem_.indexes.library, answer.failure);
  }

  /// Solves with any release of the framework, and asks for the one that this gives if it is another.
  [[nodiscard]] Stop try_other_framework_releases() const {
    if (candidate_.libraries.size() != 1 || conditions_.keep_framework ||
        is_exact(request_.framework_version))
      return {};
    PipProblem open = with_open_framework(problem_, candidate_);
    for (const Package& package : try_with_any_python(open).packages.value_or(Packages())) {
      const Version version = Version::leading(package.version);
      if (has(matrix_.libraries.at(framework().id).packages, package.name) &&
          version != framework().version && request_.framework_version.admits(version))
        return asking_for({Need::Kind::framework, framework().id, version},
                          fmt::format("the packages go with {} {}", package.name, package.version));
    }
    return {};
  }

  static bool is_exact(const VersionSpec& spec) {
    return std::ranges::any_of(spec.clauses(), [](const VersionSpec::Clause& clause) {
      return clause.op == VersionSpec::Op::equal && clause.version.size() > 2;
    });
  }

  /// Given the newest framework, uv would go back to a release of such a package from before it had the pin.
  [[nodiscard]] Stop follow_packages_that_pin_the_framework() const {
    if (framework().id.empty() || conditions_.base != nullptr) return {};
    const Strings& pinning = matrix_.libraries.at(framework().id).pinned_by;
    // The plan has already followed those whose releases the tables know.
    if (std::ranges::any_of(problem_.wanted, [&](const Requirement& each) {
          const bool is_locked =
              std::ranges::find(problem_.preferred, each.name, &Package::name) != problem_.preferred.end();
          return has(pinning, each.name) && !is_locked && !plan::gpu_requirement_for(matrix_, each);
        }))
      return try_other_framework_releases();
    return {};
  }

  [[nodiscard]] Refusal give_up(const PipProblem& problem, const UvFailure& failure) const {
    if (conditions_.base != nullptr && conditions_.keeps_base && failure.not_found.empty())
      return {explain_failure(solver_, problem, failure).error, {{Need::Kind::other_base_packages}}};
    for (const std::string& name : failure.lacking()) {
      if (const plan::Namesake* row = plan::namesake_of(matrix_, request_, name))
        return does_not_fit(fmt::format("`{}` {}", name, row->says), row->fix);
    }
    // Its own pins of NVIDIA's wheels have run into those of a stack that was planned without it.
    for (const Library& library : matrix_.libraries.all()) {
      if (library.fixes_cuda && candidate_.stack.find(library.id) == nullptr && !conditions_.keep_framework &&
          !candidate_.stack.cuda.empty() && !failure.dependent_of(library.packages.at(0)).empty())
        return Refusal{explain_failure(solver_, problem, failure).error,
                       {{Need::Kind::framework, library.id}}};
    }
    if (Stop stop = failure.not_found.empty() ? try_other_framework_releases() : Stop()) return *stop;
    if (Stop stop = explain_by_glibc(solver_, problem, failure)) return *stop;
    Refusal refusal = explain_failure(solver_, problem, failure);
    if (conditions_.relax && failure.not_found.empty())
      refusal.moves = find_pin_moves(trial_search_, problem, failure);
    if (conditions_.relax && refusal.moves.empty())
      refusal.moves = find_override_moves(trial_search_, matrix_, candidate_, problem, failure);
    return refusal;
  }

  /// Each round lets more packages be built from source, and their metadata may name yet others.
  Stop solve() {
    for (;;) {
      // Pins are moved from the problem as it was given, not from where a vain search has left it.
      const PipProblem given = problem_;
      Result<PipAnswer> answer = builds_.search_with_builds(problem_);
      if (!answer) return answer.refusal();
      if (!answer->packages) return give_up(conditions_.relax ? given : problem_, answer->failure);
      packages_ = *answer->packages;
      if (Stop stop = require_planned_framework()) return stop;
      if (Stop stop = request_.without_cuda
                          ? require_builds_for_cpu(packages_, candidate_.stack, matrix_.libraries)
                          : Stop())
        return stop;
      if (Stop stop = refuse_namesakes(solver_, matrix_, request_, problem_, packages_)) return stop;
      if (keep_locked_releases(trial_search_, packages_, problem_)) continue;
      Result<bool> has_lifted = backtracking_.lift(packages_, problem_);
      if (!has_lifted) return has_lifted.refusal();
      if (*has_lifted) continue;
      if (problem_.left_out.empty()) return {};
      Result<Strings> allowed = builds_.allow_left_out(packages_);
      if (!allowed) return allowed.refusal();
      find_sources_of_newest(solver_, trial_search_, *allowed, problem_);
    }
  }

  /// The tables have had their say, and now the packages' own files have theirs.
  Stop follow_contents() {
    if (candidate_.stack.python.empty()) return {};
    const WheelNeeds wheels(solver_, matrix_, conditions_, trial_search_);
    wheels.choose_wheels(problem_, packages_);
    const NamedWheels named(solver_, matrix_, conditions_);
    const bool has_new_parts = named.add_parts_for_framework(trial_search_, problem_, packages_);
    if (Stop stop = has_new_parts || !problem_.left_out.empty() ? solve() : Stop()) return stop;
    for (const Package& package : packages_) {
      if (!package.is_source() || has(candidate_.trusted_source_packages(), package.name)) continue;
      const plan::SourceContents contents = solver_.read_source(problem_, package);
      if (Stop stop =
              package.is_direct() ? Stop() : refuse_download_stub(matrix_, package.name, contents.tools))
        return stop;
      if (Stop stop = extensions_.notice_contents(package, contents)) return stop;
      if (Stop stop =
              contents.compiles_when_run ? extensions_.notice_compiling(solver_, package.name) : Stop())
        return stop;
    }
    for (const auto& [name, contents] : named.read(problem_, packages_)) {
      if (Stop stop = contents.compiles_when_run ? extensions_.notice_compiling(solver_, name) : Stop())
        return stop;
    }
    if (Stop stop = named.require_cuda_extras(problem_, packages_)) return stop;
    if (Stop stop = wheels.require_needs(problem_, packages_)) return stop;
    named.name_parts_for_cuda(problem_, packages_);
    name_what_stays_on_cpu(solver_, matrix_, conditions_, problem_, packages_,
                           wheels.read(problem_, packages_));
    return {};
  }

  [[nodiscard]] Stop require_planned_framework() const {
    for (const Package& package : conditions_.keep_framework ? Packages() : packages_) {
      const Library* library = matrix_.libraries.in_package(package.name);
      if (library == nullptr || candidate_.stack.find(library->id) != nullptr ||
          package.version.ends_with("+cpu"))
        continue;
      // Beside another framework, only one that brings its own CUDA has to be planned.
      if ((framework().id.empty() || library->fixes_cuda) && !matrix_.rows_of(library->id).empty() &&
          package.name == matrix_.rows_of(library->id).back().package)
        return asking_for({Need::Kind::framework, library->id}, "the packages bring " + package.name);
    }
    return {};
  }

  Stop share_with_conda(std::vector<CondaRecord>& records) {
    for (const auto& each : python_packages_in(records)) {
      if (Stop stop = refuse_framework_from_conda(each.second, candidate_.stack, matrix_.libraries))
        return stop;
    }
    const auto solve_conda = [&](const Strings& specs) {
      return solve_interpreter(solver_, request_, problem_.python, problem_.platform, specs, false,
                               earlier_interpreter(conditions_, problem_.python));
    };
    return agree_with_conda(solve_conda, trial_search_, problem_, packages_, records);
  }

  /// A framework has had several names on PyPI. The planned one serves a package that asks for the same
  /// release by another.
  void drop_other_names_of_the_framework() {
    const StringMap names = other_names(matrix_, candidate_);
    std::erase_if(packages_, [&](const Package& package) {
      if (!names.contains(package.name)) return false;
      solver_.note(fmt::format("{} takes the place of {} {}, which a package asks for",
                               candidate_.row_of(names.at(package.name))->package, package.name,
                               package.version));
      return true;
    });
  }

  void report() const {
    if (!candidate_.stack.python.empty() && problem_.python != candidate_.stack.python)
      solver_.note(fmt::format("Taking Python {}, because some packages have no wheel for {}",
                               problem_.python.text(), candidate_.stack.python.text()));
    if (!request_.as_of || !solver_.locations().mirror.empty()) return;
    Strings exempt = undated_;
    for (const auto& each : make_pip_problem(matrix_, request_, candidate_, {}).dates)
      exempt.push_back(each.first);
    report_later_packages(solver_, *request_.as_of, problem_, packages_, exempt);
  }

  Solver& solver_;
  const plan::Matrix& matrix_;
  const Conditions& conditions_;
  const manifest::Request& request_ = conditions_.request;
  const plan::Candidate& candidate_;
  ExtensionFinder extensions_{matrix_, candidate_, conditions_, solver_.locations()};
  PipProblem problem_;
  SearchLimits limits_;
  SourceBuilds builds_{solver_, matrix_, conditions_, extensions_, problem_, limits_};
  PipSolve trial_search_ = [this](PipProblem& trial) { return try_search(trial); };
  Backtracking backtracking_{solver_, matrix_, conditions_, trial_search_,
                             [this](PipProblem& trial) { return try_with_any_python(trial); }};
  Packages packages_;  ///< the solution so far
  Strings undated_;
};

}  // namespace

Result<PythonSide> resolve_python(Solver& solver, const plan::Matrix& matrix, const Conditions& conditions,
                                  const plan::Candidate& candidate, const Strings& cuda_wheels) {
  return PythonResolver(solver, matrix, conditions, candidate, cuda_wheels).run();
}

Stop require_wheels(Solver& solver, const plan::Matrix& matrix, const Stack& stack,
                    const Strings& requirements, const Platform& platform) {
  PipProblem problem;
  problem.planned = requirements;
  problem.python = stack.python.empty() ? matrix.pythons.front() : stack.python;
  problem.platform = platform;
  problem.interpreter = solver.any_python(problem.python);
  const PipAnswer answer = solver.solve_pip(problem);
  if (answer.packages) return {};
  return no_solution(fmt::format("PyPI cannot supply {}:\n{}", join(requirements, ", "), answer.failure.text),
                     "ask for another version, or leave `source` out");
}

}  // namespace envforge
