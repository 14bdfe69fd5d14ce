#include "resolve/dates.h"

#include <fmt/format.h>

#include "resolve/pip_problem.h"
#include "resolve/providers.h"

namespace envforge {

void date_what_the_framework_needs(Solver& solver, const plan::Matrix& matrix,
                                   const plan::Candidate& candidate, std::optional<Date> framework_date,
                                   PipProblem& problem) {
  const StackLibrary& framework = candidate.stack.framework();
  if (!problem.as_of || !framework_date ||
      matrix.facts().was_out(framework.id, framework.version, *problem.as_of))
    return;
  PipProblem alone = framework_alone(problem, candidate);
  alone.as_of = framework_date;
  for (const Package& package : solver.solve_pip(alone).packages.value_or(Packages()))
    problem.dates.emplace(package.name, framework_date);
}

Strings exempt_undated_packages(Solver& solver, PipProblem& problem) {
  const bool has_extra_indexes = !solver.locations().site.value(site::Kind::extra_index).empty();
  if (!problem.as_of || !(problem.indexes.are_private() || has_extra_indexes)) return {};
  PipProblem today = problem;
  today.as_of.reset();
  Strings undated = solver.solve_pip(today).undated;
  for (const std::string& name : undated) problem.dates[name] = std::nullopt;
  return undated;
}

void report_later_packages(Solver& solver, Date as_of, const PipProblem& problem, const Packages& packages,
                           const Strings& exempt) {
  const std::string day = format_date(as_of);
  if (problem.as_of != as_of)
    return solver.warn(
        fmt::format("the packages as they were on {} do not fit together, so envforge takes them as of {}",
                    day, problem.as_of ? format_date(*problem.as_of) : "today"));
  Strings later;
  for (const Package& package : packages) {
    if (problem.dates.contains(package.name) && !has(exempt, package.name) && !is_cuda_wheel(package))
      later.push_back(package.name + " " + package.version);
  }
  if (!later.empty())
    solver.note(fmt::format("These are newer than {}, because no release from that time fits: {}", day,
                            join(later, ", ")));
}

}  // namespace envforge
