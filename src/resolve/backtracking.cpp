#include "resolve/backtracking.h"

#include <fmt/format.h>

namespace envforge {

namespace {

Packages releases_of_a_year_before(Solver& solver, const PipProblem& problem, Strings names) {
  // Some had no wheel then, or did not exist.
  while (!names.empty()) {
    PipProblem alone = about_only(problem, names);
    alone.as_of = problem.as_of.value_or(Date()) - std::chrono::days(365);
    alone.dates.clear();
    alone.preferred.clear();
    const PipAnswer answer = solver.solve_pip(alone);
    if (answer.packages) return *answer.packages;
    if (std::erase_if(names, [&](const std::string& name) { return answer.failure.mentions(name); }) == 0)
      break;
  }
  return {};
}

}  // namespace

bool hold_up_old_releases(Solver& solver, const PipSolve& search, const Packages& solution,
                          PipProblem& problem) {
  Strings names;
  for (const manifest::Requirement& each : problem.wanted) {
    const bool is_open = each.location.empty() && (each.versions.empty() || each.versions.starts_with('>')) &&
                         !contains(each.versions, "<");
    const bool is_settled =
        std::ranges::find(problem.preferred, each.name, &Package::name) != problem.preferred.end() ||
        std::ranges::find(problem.constraints, each.name, &manifest::Requirement::name) !=
            problem.constraints.end() ||
        problem.dates.contains(each.name) || has(problem.buildable, each.name) ||
        has(problem.public_names, each.name);
    if (problem.as_of && is_open && !is_settled) names.push_back(each.name);
  }
  Packages floors = releases_of_a_year_before(solver, problem, names);
  // The same would happen to a locked package, each time that the lock changes.
  const auto is_lost_source = [&](const Package& locked) {
    return locked.is_source() && !locked.is_direct() && !has(problem.left_out, locked.name) &&
           std::ranges::find(solution, locked.name, &Package::name) == solution.end();
  };
  if (std::ranges::any_of(problem.preferred, is_lost_source))
    floors.insert(floors.end(), problem.preferred.begin(), problem.preferred.end());
  bool has_changed = false;
  for (const Package& then : floors) {
    const auto taken = std::ranges::find(solution, then.name, &Package::name);
    if (taken == solution.end() || Version::leading(taken->version) >= Version::leading(then.version))
      continue;
    PipProblem held = problem;
    held.holds.push_back(then.name + ">=" + then.version);
    if (has(problem.holds, held.holds.back()) || !search(held).packages || held.as_of != problem.as_of ||
        held.python != problem.python)
      continue;
    problem = held;
    has_changed = true;
  }
  return has_changed;
}

}  // namespace envforge
