#include "resolve/pip_search.h"

#include <fmt/format.h>

#include "resolve/metadata_repair.h"

namespace envforge {

namespace {

using std::chrono::days;

class Search {
 public:
  Search(Solver& solver, const plan::PackageFacts& facts, const SearchLimits& limits, PipProblem& problem)
      : solver_(solver), facts_(facts), limits_(limits), problem_(problem) {}

  Result<PipAnswer> run() {
    PipAnswer answer = solver_.solve_pip(problem_);
    // Each step changes one package, so this is enough for any real project.
    for (int step = 0; step < 200 && !answer.packages; ++step) {
      if (can_repair(answer.failure)) {
        Result<FixedMetadata> fixed = repair_metadata(solver_, problem_, answer.failure.invalid_metadata);
        if (!fixed) return fixed.refusal();
        problem_.metadata.push_back(*fixed);
      } else if (!adapt_to(answer.failure)) {
        break;
      }
      answer = solver_.solve_pip(problem_);
    }
    if (answer.packages) forget_needless_sources(answer);
    return answer;
  }

 private:
  /// A quick search says this only with -v. Returns true, for the step that calls it.
  bool trying(const std::string& what) {
    constexpr int quiet_steps = 3;
    ++steps_ > quiet_steps ? solver_.note("Trying " + what) : solver_.reporter().detail("Trying " + what);
    return true;
  }

  /// Returns whether the problem was changed.
  bool adapt_to(const UvFailure& failure) {
    if (failure.kind == UvFailure::Kind::build_failed)
      return offer_missing_module(failure) || use_older_build_tools(failure);
    if (failure.kind != UvFailure::Kind::no_solution) return false;
    bool changed = false;
    for (const std::string& name : failure.too_new) changed = move_date(name) || changed;
    if (changed) return true;
    for (const std::string& name : failure.without_wheel) {
      if (change_python(failure, name) || take_later_wheel(failure, name)) return true;
    }
    for (const std::string& name : failure.with_source) {
      if (has(problem_.left_out, name) || has(problem_.buildable, name) || is_planned(name)) continue;
      const auto has_wheel_for = [&](const Version& python) {
        return has_wheel(failure, name, python, std::nullopt);
      };
      if (std::ranges::any_of(limits_.pythons_against_building, has_wheel_for) &&
          !has_wheel_for(problem_.python))
        return false;
      // If the wheels of a package that the user names do not fit, that is the conflict to report. Old source
      // would only hide it.
      const bool is_wanted =
          std::ranges::find(problem_.wanted, name, &manifest::Requirement::name) != problem_.wanted.end();
      if (is_wanted && has_wheel_for(problem_.python)) continue;
      // Later dates were tried only to find a wheel.
      if (has(dated_for_wheel_, name)) problem_.dates.erase(name);
      problem_.left_out.push_back(name);
      return trying(fmt::format("the source package of {}, which has no wheel that fits", name));
    }
    return failure.not_found.empty() && move_every_date();
  }

  [[nodiscard]] bool is_planned(const std::string& name) const {
    const auto names_it = [&](const std::string& item) {
      return manifest::package_name(item) == name && contains(item, "==");
    };
    return std::ranges::any_of(problem_.planned, names_it);
  }

  bool offer_missing_module(const UvFailure& failure) {
    const auto known = facts_.build_imports.find(failure.missing_module);
    if (known == facts_.build_imports.end() || has(problem_.build_imports, known->second.at(0))) return false;
    append(problem_.build_imports, known->second);
    return trying(fmt::format("the build again with {}, which its script imports", known->first));
  }

  bool use_older_build_tools(const UvFailure& failure) {
    if (has(problem_.not_isolated, failure.failed_build) || has(problem_.not_isolated, ":all:")) return false;
    if (build_attempts_ == facts_.older_build_tools.size()) return false;
    problem_.build_constraints = facts_.older_build_tools[build_attempts_++];
    return trying(fmt::format("older build tools for {}: {}", failure.failed_build,
                              join(problem_.build_constraints, ", ")));
  }

  /// Only for a release that is asked for exactly. For any other, uv can take a neighbour.
  [[nodiscard]] bool can_repair(const UvFailure& failure) const {
    const std::string name = manifest::package_name(failure.invalid_metadata);
    return failure.kind == UvFailure::Kind::no_solution && !name.empty() &&
           failure.requirement_on(name) == failure.invalid_metadata &&
           std::ranges::find(problem_.metadata, name, &FixedMetadata::name) == problem_.metadata.end();
  }

  [[nodiscard]] std::optional<Date> date_of(const std::string& name) const {
    return problem_.as_of && problem_.dates.contains(name) ? problem_.dates.at(name) : problem_.as_of;
  }

  /// The steps grow, and the last one is no date at all.
  [[nodiscard]] std::optional<Date> date_after(Date date) const {
    if (limits_.framework_date && *limits_.framework_date > date) return limits_.framework_date;
    const days gone = date - problem_.as_of.value_or(date);
    if (gone >= days(4 * 365)) return std::nullopt;
    return date + std::max(gone, days(365));
  }

  bool move_date(const std::string& name) {
    const std::optional<Date> date = date_of(name);
    if (!date) return false;
    const std::optional<Date> later = problem_.dates[name] = date_after(*date);
    return trying(fmt::format("{} as of {}", name, later ? format_date(*later) : "today"));
  }

  /// The last resort, for a conflict that uv does not trace to one package's date.
  bool move_every_date() {
    if (!problem_.as_of) return false;
    PipProblem later = problem_;
    later.as_of.reset();
    if (!solver_.solve_pip(later).packages) return false;
    for (later.as_of = date_after(*problem_.as_of); later.as_of && !solver_.solve_pip(later).packages;)
      later.as_of = date_after(*later.as_of);
    problem_ = later;
    return trying("every package as of " + (later.as_of ? format_date(*later.as_of) : "today"));
  }

  /// Asks about one package alone, which takes far less time than a whole solve.
  [[nodiscard]] bool has_wheel(const UvFailure& failure, const std::string& name, const Version& python,
                               std::optional<Date> date) const {
    PipProblem probe = problem_;
    std::erase_if(probe.wanted, [&](const manifest::Requirement& each) { return each.name != name; });
    const auto quoted = manifest::parse_requirement(failure.requirement_on(name));
    probe.planned = {quoted ? quoted->text() : name};
    probe.without_dependencies = true;
    probe.python = python;
    probe.as_of = date;
    probe.dates.clear();
    std::erase_if(probe.constraints, [&](const manifest::Requirement& each) { return each.name != name; });
    return solver_.solve_pip(probe).packages.has_value();
  }

  bool change_python(const UvFailure& failure, const std::string& name) {
    if (has(asked_about_python_, name)) return false;
    asked_about_python_.push_back(name);
    for (const Version& python : limits_.other_pythons) {
      if (python == problem_.python || !has_wheel(failure, name, python, date_of(name))) continue;
      PipProblem other = problem_;
      other.python = python;
      const Strings lacking = solver_.solve_pip(other).failure.without_wheel;
      if (has(lacking, name) || std::ranges::find_first_of(lacking, served_by_python_) != lacking.end())
        continue;
      served_by_python_.push_back(name);
      problem_ = other;
      return trying(fmt::format("Python {}, for which {} has a wheel", python.text(), name));
    }
    return false;
  }

  /// Many packages had only source at first. A later wheel needs no consent and no compiler.
  bool take_later_wheel(const UvFailure& failure, const std::string& name) {
    if (!date_of(name) ||
        (!has(dated_for_wheel_, name) && !has_wheel(failure, name, problem_.python, std::nullopt)))
      return false;
    dated_for_wheel_.push_back(name);
    return move_date(name);
  }

  /// uv also names packages without wheels that it only met on its way.
  void forget_needless_sources(PipAnswer& answer) {
    for (const std::string& name : Strings(problem_.left_out)) {
      if (problem_.left_out.size() == 1 || has(left_out_at_start_, name)) continue;
      PipProblem fewer = problem_;
      std::erase(fewer.left_out, name);
      if (PipAnswer other = solver_.solve_pip(fewer); other.packages) {
        problem_ = fewer;
        answer = std::move(other);
      }
    }
  }

  Solver& solver_;
  const plan::PackageFacts& facts_;
  const SearchLimits& limits_;
  PipProblem& problem_;
  Strings left_out_at_start_ = problem_.left_out;
  int steps_ = 0;
  std::size_t build_attempts_ = 0;
  Strings asked_about_python_;
  Strings dated_for_wheel_;
  Strings served_by_python_;  ///< packages that the Python was changed for
};

}  // namespace

Result<PipAnswer> search_for_solution(Solver& solver, const plan::PackageFacts& facts,
                                      const SearchLimits& limits, PipProblem& problem) {
  return Search(solver, facts, limits, problem).run();
}

}  // namespace envforge
