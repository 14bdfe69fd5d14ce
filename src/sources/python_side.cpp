#include "sources/python_side.h"

#include <fmt/format.h>

#include <algorithm>

#include "plan/candidates.h"
#include "sources/build_tools.h"
#include "sources/direct.h"
#include "sources/earlier.h"
#include "sources/extension_finder.h"
#include "sources/interpreter.h"
#include "sources/pin_moves.h"
#include "sources/pip_errors.h"
#include "sources/pip_problem.h"
#include "sources/pip_search.h"
#include "sources/providers.h"

namespace envforge::sources {

namespace {

using manifest::Requirement;

Packages packages_of(const std::vector<CondaRecord>& records) {
  Packages packages;
  for (const CondaRecord& record : records) packages.push_back(record.package);
  return packages;
}

class PythonResolver {
 public:
  PythonResolver(Supplier& supplier, const plan::Matrix& matrix, const manifest::Request& request,
                 const plan::Candidate& candidate, const Strings& cuda_wheels, const ResolveOptions& options,
                 std::function<BuildEnvironment(const Version&)> aside)
      : supplier_(supplier),
        clients_(supplier.clients()),
        matrix_(matrix),
        request_(request),
        candidate_(candidate),
        options_(options),
        aside_(std::move(aside)),
        problem_(make_pip_problem(matrix, request, candidate, cuda_wheels)) {
    problem_.platform = options.platform;
    problem_.interpreter = supplier.any_interpreter(problem_.python);
    if (options.previous != nullptr)
      std::ranges::copy(versions_to_keep(*options.previous), std::back_inserter(problem_.preferred));
    // A mirror is a folder of files, and does not say when each was published.
    if (!clients_.locations().mirror.empty() && problem_.as_of) {
      problem_.as_of.reset();
      clients_.reporter().warn("the mirror has no dates, so `as_of` chooses only the framework and Python");
    }
    if (!candidate.stack.python.empty())
      limits_.other_pythons = plan::other_pythons(matrix, candidate, request);
    if (options.relax) limits_.pythons_against_building = matrix.pythons;
    if (const auto date = matrix.facts().release_date(framework().id, framework().version))
      limits_.framework_date = *date + std::chrono::days(30);
    limits_.interpreter = [this](const Version& python) {
      return options_.platform.is_native() ? supplier_.interpreter(interpreter(python))
                                           : supplier_.native_interpreter(python);
    };
  }

  PythonSide run() {
    require_index_build();
    extensions_.add_tools(problem_);
    name_direct_packages();

    follow_packages_that_pin_the_framework();
    date_what_the_framework_needs();
    exempt_undated_packages();
    Packages packages = solve();
    hold_gpu_packages(packages);
    avoid_breakages(packages);
    if (!request_.conda.empty()) share_with_conda(packages);
    drop_other_names_of_the_framework(packages);
    const Strings extensions = extensions_.names_among(packages, problem_, request_.toolchain);
    report(packages);
    return {problem_.python, interpreter(problem_.python), packages,
            lock_build_tools(clients_, matrix_, problem_, packages), extensions};
  }

 private:
  [[nodiscard]] const StackLibrary& framework() const { return candidate_.stack.framework(); }

  [[nodiscard]] Packages earlier_interpreter(const Version& python) const {
    const lock::Entry* previous = options_.previous;
    const bool is_for_it = previous != nullptr && previous->platform.is_same_kind(options_.platform) &&
                           previous->choice.stack.python == python;
    return is_for_it ? previous->interpreter : Packages();
  }

  const Packages& interpreter(const Version& python) {
    if (interpreters_.contains(python)) return interpreters_.at(python);
    const Packages earlier = earlier_interpreter(python);
    const bool is_right =
        !earlier.empty() && !options_.renew_interpreter &&
        options_.platform.can_run(options_.previous->platform) &&
        (options_.keep_interpreter || has_same_interpreter(*options_.previous, matrix_.facts(), request_));
    conda_records_ = is_right ? records_of(earlier)
                              : solve_interpreter(clients_, request_, python, options_.platform, {},
                                                  options_.relax, earlier);
    return interpreters_[python] = packages_of(conda_records_);
  }

  PipAnswer search_for(PipProblem& problem) const {
    return search(clients_, matrix_.facts(), limits_, problem);
  }

  /// Searches, and lets the build scripts of extensions see the framework if they turn out to need it.
  /// `place` is set while the package's name is not yet known.
  PipAnswer search_with_builds(PipProblem& problem, const std::string& place = {}) {
    PipAnswer answer = search_for(problem);
    if (answer.failure.kind != UvFailure::Kind::build_failed) return answer;
    const std::string package = place.empty() ? answer.failure.failed_build : place;
    if (!extensions_.is_known(package) && !has(problem.not_isolated, package) &&
        !has(problem.not_isolated, ":all:")) {
      extensions_.notice_failure(package, answer.failure);
      return answer;
    }
    if (!aside_) return answer;
    const BuildEnvironment environment = std::exchange(aside_, nullptr)(problem.python);
    limits_.interpreter = [python = environment.python](const Version&) { return python; };
    limits_.other_pythons.clear();
    for (PipProblem* each : {&problem, &problem_}) {
      each->python = problem.python;
      each->interpreter = environment.python;
      each->build_env = environment.env;
    }
    return search_for(problem);
  }

  /// The packages under `pip` are held to their builds from the start. Those that only come with them are
  /// held here.
  void hold_gpu_packages(Packages& packages) {
    while (const auto misfit = first_misfit(matrix_, candidate_, problem_, packages)) {
      const std::string& name = misfit->asked.name;
      const auto any_release = plan::wish_for(matrix_, {name});
      PipProblem held = problem_;
      PipAnswer answer;
      if (any_release && !any_release->builds_for(candidate_).empty()) {
        const Version taken = Version::leading(std::ranges::find(packages, name, &Package::name)->version);
        append(held.holds,
               {name + any_release->requirement_for(candidate_).versions, name + "!=" + taken.text() + ".*"});
        answer = search_for(held);
      }
      // Another stack is better than an old release of what the user has asked for.
      const bool moves_wanted =
          answer.packages && std::ranges::any_of(problem_.wanted, [&](const Requirement& each) {
            const auto before = std::ranges::find(packages, each.name, &Package::name);
            return each.name != name && before != packages.end() &&
                   std::ranges::find(*answer.packages, *before) == answer.packages->end();
          });
      if (!answer.packages || !held.left_out.empty() || (moves_wanted && !options_.keep_stack))
        throw OtherStackNeeded(
            misfit->asked.text(),
            fmt::format("the packages under `pip` need a build that does not go with {}: {}",
                        candidate_.stack.summary(), misfit->explain_misfit(candidate_)),
            fmt::format("change the package that needs {0}, or the stack; to take {0} anyway, name it under "
                        "`overrides`",
                        name));
      problem_ = held;
      packages = *answer.packages;
    }
  }

  /// From here on the Python is fixed, because a build script must run on the one that it builds for.
  void prepare_to_build() {
    problem_.interpreter = limits_.interpreter(problem_.python);
    limits_.other_pythons.clear();
  }

  /// Asked first, because no change to the other packages could help.
  void require_index_build() const {
    if (!problem_.indexes.library) return;
    PipProblem alone = framework_alone(problem_, candidate_);
    alone.without_dependencies = true;
    if (const PipAnswer answer = compile(clients_, alone);
        !answer.packages && answer.failure.without_wheel.empty())
      throw problem_.indexes.library->unavailable(Unavailable::Reason::no_solution, answer.failure.text);
  }

  /// Learns the name of each package that is given by its place. That needs consent only if its metadata is
  /// not static.
  void name_direct_packages() {
    for (Requirement& requirement : problem_.wanted) {
      if (requirement.location.empty()) continue;
      const bool is_wheel =
          requirement.location.substr(0, requirement.location.find_first_of("?#")).ends_with(".whl");
      if (!is_wheel) extensions_.notice(requirement.name, requirement.location);
      const bool is_extension =
          extensions_.is_known(requirement.location) || extensions_.is_known(requirement.name);
      PipProblem alone = problem_;
      if (is_extension) alone.not_isolated = {":all:"};
      alone.wanted = {requirement};
      alone.wanted[0].marker.clear();
      alone.planned.clear();
      alone.overrides.clear();
      alone.without_dependencies = true;
      PipAnswer answer = search_for(alone);
      if (answer.failure.kind == UvFailure::Kind::needs_build) {
        options_.require_consent({shown_place(clients_.locations(), requirement)});
        alone.may_build_anything = true;
        alone.interpreter = limits_.interpreter(alone.python);
        answer = search_with_builds(alone, requirement.location);
      }
      if (!answer.packages || answer.packages->empty())
        throw explain_failure(clients_, alone, answer.failure);
      requirement.name = answer.packages->front().name;
      if (is_extension) problem_.not_isolated.push_back(requirement.name);
      if (!alone.may_build_anything) continue;
      problem_.buildable.push_back(requirement.name);
      problem_.build_constraints = alone.build_constraints;
      problem_.interpreter = alone.interpreter;
    }
  }

  /// Solves with any release of the framework, and throws OtherLibraryNeeded if that gives another one.
  void try_other_framework_releases() const {
    if (candidate_.libraries.size() != 1 || options_.keep_framework || is_exact(request_.framework_version))
      return;
    PipProblem open = with_open_framework(problem_, candidate_);
    SearchLimits limits = limits_;
    limits.other_pythons = plan::other_pythons(matrix_, {candidate_.stack, {}}, request_);
    for (const Package& package :
         search(clients_, matrix_.facts(), limits, open).packages.value_or(Packages())) {
      const Version version = Version::leading(package.version);
      if (has(matrix_.libraries.at(framework().id).packages, package.name) &&
          version != framework().version && request_.framework_version.admits(version))
        throw OtherLibraryNeeded{framework().id, version};
    }
  }

  static bool is_exact(const VersionSpec& spec) {
    return std::ranges::any_of(spec.clauses(), [](const VersionSpec::Clause& clause) {
      return clause.op == VersionSpec::Op::equal && clause.version.size() > 2;
    });
  }

  /// Given the newest framework, uv would go back to a release of such a package from before it had the pin.
  void follow_packages_that_pin_the_framework() const {
    if (framework().id.empty()) return;
    const Strings& pinning = matrix_.libraries.at(framework().id).pinned_by;
    // The plan has already followed those whose releases the tables know.
    if (std::ranges::any_of(problem_.wanted, [&](const Requirement& each) {
          const bool is_locked =
              std::ranges::find(problem_.preferred, each.name, &Package::name) != problem_.preferred.end();
          return has(pinning, each.name) && !is_locked && !plan::wish_for(matrix_, each);
        }))
      try_other_framework_releases();
  }

  /// A framework from after `as_of` needs packages from its own time. One solve finds them all; the search
  /// would take one for each.
  void date_what_the_framework_needs() {
    if (!problem_.as_of || !limits_.framework_date ||
        matrix_.facts().was_out(framework().id, framework().version, *problem_.as_of))
      return;
    PipProblem alone = framework_alone(problem_, candidate_);
    alone.as_of = limits_.framework_date;
    for (const Package& package : compile(clients_, alone).packages.value_or(Packages()))
      problem_.dates.emplace(package.name, limits_.framework_date);
  }

  /// A plain index does not say when its files were published, and uv would take them all for too new. One
  /// solve finds them all; the search would take several for each.
  void exempt_undated_packages() {
    const bool has_extra_indexes = !clients_.locations().site.value(site::Kind::extra_index).empty();
    if (!problem_.as_of || !(problem_.indexes.are_private() || has_extra_indexes)) return;
    PipProblem today = problem_;
    today.as_of.reset();
    undated_ = compile(clients_, today).undated;
    for (const std::string& name : undated_) problem_.dates[name] = std::nullopt;
  }

  [[noreturn]] void give_up(const PipProblem& problem, const UvFailure& failure) const {
    if (failure.not_found.empty()) try_other_framework_releases();
    Unavailable error = explain_failure(clients_, problem, failure);
    error.may_depend_on_glibc = !failure.without_wheel.empty();
    if (const auto for_glibc = explain_by_glibc(clients_, problem, failure)) throw Unavailable(*for_glibc);
    if (options_.relax && failure.not_found.empty())
      error.moves = find_pin_moves([this](PipProblem& trial) { return search_for(trial); }, problem, failure);
    throw Unavailable(error);
  }

  /// A package whose wheels need a newer glibc looks like one that has none, but building it is seldom what
  /// is wanted.
  void require_consent_to_build() const {
    for (const std::string& name : problem_.left_out) {
      if (has(matrix_.facts().download_stubs, name))
        throw Error(ErrorKind::no_stack,
                    fmt::format("the source package of {} only downloads the real wheel, so a lock could not "
                                "hold that wheel's hash",
                                name),
                    fmt::format("add `indexes: [{{url: ADDRESS, packages: [{}]}}]` to the manifest, with the "
                                "package index that its maker's installation guide names",
                                name));
    }
    std::optional<Unavailable> for_glibc;
    for (const std::string& name : problem_.left_out) {
      PipProblem with_wheel = problem_;
      std::erase(with_wheel.left_out, name);
      UvFailure failure;
      failure.without_wheel = {name};
      if (!for_glibc) for_glibc = explain_by_glibc(clients_, with_wheel, failure);
    }
    if (for_glibc && for_glibc->glibc <= options_.hosts_glibc) throw Unavailable(*for_glibc);
    try {
      options_.require_consent(problem_.left_out);
    } catch (const Unavailable&) {
      if (for_glibc) throw Unavailable(*for_glibc);
      throw;
    }
    if (for_glibc) clients_.reporter().warn(fmt::format("{}, so it is built from source", for_glibc->what()));
  }

  Packages solve() {
    for (;;) {
      // Pins are moved from the problem as it was given, not from where a vain search has left it.
      const PipProblem given = problem_;
      const PipAnswer answer = search_with_builds(problem_);
      if (!answer.packages) give_up(options_.relax ? given : problem_, answer.failure);
      require_planned_framework(*answer.packages);
      if (request_.without_cuda)
        require_builds_for_cpu(*answer.packages, candidate_.stack, matrix_.libraries);
      if (problem_.left_out.empty()) return *answer.packages;
      require_consent_to_build();
      for (const std::string& name : problem_.left_out) extensions_.notice(name, "");
      append(problem_.buildable, std::exchange(problem_.left_out, {}));
      prepare_to_build();
    }
  }

  void require_planned_framework(const Packages& packages) const {
    if (options_.keep_framework) return;
    for (const Package& package : packages) {
      const Library* library = matrix_.libraries.in_package(package.name);
      if (library == nullptr || candidate_.stack.find(library->id) != nullptr ||
          package.version.ends_with("+cpu"))
        continue;
      // Beside another framework, only one that brings its own CUDA has to be planned.
      if ((framework().id.empty() || library->fixes_cuda) && !matrix_.rows_of(library->id).empty() &&
          package.name == matrix_.rows_of(library->id).back().package)
        throw OtherLibraryNeeded{library->id, {}};
    }
  }

  void avoid_breakages(Packages& packages) {
    for (const plan::Breakage& breakage : matrix_.facts().breakages) {
      const std::string victim = broken_by(breakage, packages);
      if (victim.empty()) continue;
      PipProblem held = problem_;
      held.holds.push_back(breakage.hold.text());
      const PipAnswer answer = search_for(held);
      if (answer.packages && held.left_out.empty() && broken_by(breakage, *answer.packages).empty()) {
        clients_.reporter().note(
            fmt::format("Holding {}, which {} needs ({})", breakage.hold.text(), victim, breakage.symptom));
        problem_ = held;
        packages = *answer.packages;
      } else {
        clients_.reporter().warn(
            fmt::format("{} needs {}, which the other requirements rule out, so it may fail ({})", victim,
                        breakage.hold.text(), breakage.symptom));
      }
    }
  }

  /// Where conda and PyPI would each install a package, conda's copy is the only one, at the version that
  /// both accept.
  void share_with_conda(Packages& packages) {
    interpreter(problem_.python);
    Strings pypi_versions;
    Strings conda_versions;
    for (const auto& [name, theirs] : python_packages_in(conda_records_)) {
      refuse_framework_from_conda(theirs);
      const auto ours = std::ranges::find(packages, name, &Package::name);
      if (ours == packages.end() || !std::holds_alternative<IndexFile>(ours->origin)) continue;
      pypi_versions.push_back(theirs.name + "==" + ours->version);
      conda_versions.push_back(name + "==" + theirs.version);
    }
    if (pypi_versions == conda_versions) return drop_what_conda_has(packages);
    try {
      conda_records_ = solve_interpreter(clients_, request_, problem_.python, options_.platform,
                                         pypi_versions, false, earlier_interpreter(problem_.python));
      interpreters_[problem_.python] = packages_of(conda_records_);
    } catch (const Unavailable&) {
      PipProblem held = problem_;
      append(held.holds, conda_versions);
      packages = search_for(held).packages.value_or(packages);
    }
    drop_what_conda_has(packages);
  }

  void drop_what_conda_has(Packages& packages) const {
    const std::map<std::string, Package> theirs = python_packages_in(conda_records_);
    std::erase_if(packages, [&](const Package& ours) {
      if (!theirs.contains(ours.name) || !std::holds_alternative<IndexFile>(ours.origin)) return false;
      if (Version::leading(theirs.at(ours.name).version) == Version::leading(ours.version)) return true;
      throw Error(ErrorKind::no_stack,
                  fmt::format("the packages under `conda` need {0} {1}, and those under `pip` need {0} {2}",
                              ours.name, theirs.at(ours.name).version, ours.version),
                  "move the Python packages under `conda` to `pip`, so that one solver sees them all");
    });
  }

  /// A framework has had several names on PyPI. The planned one serves a package that asks for the same
  /// release by another.
  void drop_other_names_of_the_framework(Packages& packages) const {
    const StringMap names = other_names(matrix_, candidate_);
    std::erase_if(packages, [&](const Package& package) {
      if (!names.contains(package.name)) return false;
      clients_.reporter().note(fmt::format("{} takes the place of {} {}, which a package asks for",
                                           candidate_.row_of(names.at(package.name))->package, package.name,
                                           package.version));
      return true;
    });
  }

  void refuse_framework_from_conda(const Package& package) const {
    for (const Library& library : matrix_.libraries.all()) {
      if (candidate_.stack.find(library.id) == nullptr ||
          (!has(library.packages, package.name) && !has(library.conda_packages, package.name)))
        continue;
      throw Error(ErrorKind::no_stack,
                  fmt::format("the packages under `conda` bring {} {}, a second copy of the planned {}",
                              package.name, package.version, library.title),
                  "move the packages that need it from `conda` to `pip`");
    }
  }

  void report(const Packages& packages) const {
    Reporter& reporter = clients_.reporter();
    if (!candidate_.stack.python.empty() && problem_.python != candidate_.stack.python)
      reporter.note(fmt::format("Taking Python {}, because some packages have no wheel for {}",
                                problem_.python.text(), candidate_.stack.python.text()));
    if (!request_.as_of || !clients_.locations().mirror.empty()) return;
    const std::string day = format_date(*request_.as_of);
    if (problem_.as_of != request_.as_of)
      return reporter.warn(fmt::format("the packages of {} do not fit together, so those of {} are taken",
                                       day, problem_.as_of ? format_date(*problem_.as_of) : "today"));
    const auto exempt = make_pip_problem(matrix_, request_, candidate_, {}).dates;
    Strings later;
    for (const Package& package : packages) {
      if (problem_.dates.contains(package.name) && !exempt.contains(package.name) &&
          !has(undated_, package.name) && !is_cuda_wheel(package))
        later.push_back(package.name + " " + package.version);
    }
    if (!later.empty())
      reporter.note(fmt::format("Later than {}, because nothing from then fits: {}", day, join(later, ", ")));
  }

  Supplier& supplier_;
  const Clients& clients_;
  const plan::Matrix& matrix_;
  const manifest::Request& request_;
  const plan::Candidate& candidate_;
  const ResolveOptions& options_;
  std::function<BuildEnvironment(const Version&)> aside_;  ///< empty once it has been used
  ExtensionFinder extensions_{matrix_, candidate_, options_, clients_.locations()};
  PipProblem problem_;
  SearchLimits limits_;
  Strings undated_;
  std::map<Version, Packages> interpreters_;
  std::vector<CondaRecord> conda_records_;  ///< those of the interpreter that was solved last
};

}  // namespace

PythonSide resolve_python(Supplier& supplier, const plan::Matrix& matrix, const manifest::Request& request,
                          const plan::Candidate& candidate, const Strings& cuda_wheels,
                          const ResolveOptions& options,
                          const std::function<BuildEnvironment(const Version&)>& aside) {
  return PythonResolver(supplier, matrix, request, candidate, cuda_wheels, options, aside).run();
}

void require_wheels(Supplier& supplier, const plan::Matrix& matrix, const Stack& stack,
                    const Strings& requirements, const Platform& platform) {
  PipProblem problem;
  problem.planned = requirements;
  problem.python = stack.python.empty() ? matrix.pythons.front() : stack.python;
  problem.platform = platform;
  problem.interpreter = supplier.any_interpreter(problem.python);
  if (const PipAnswer answer = compile(supplier.clients(), problem); !answer.packages)
    throw Unavailable(
        Unavailable::Reason::no_solution,
        fmt::format("PyPI cannot supply {}:\n{}", join(requirements, ", "), answer.failure.text),
        "ask for another version, or leave `source` out");
}

}  // namespace envforge::sources
