#include "resolve/table_holds.h"

#include <fmt/format.h>

#include "resolve/pip_problem.h"

namespace envforge {

Stop hold_gpu_packages(const plan::Matrix& matrix, const Conditions& conditions, const PipSolve& search,
                       PipProblem& problem, Packages& packages) {
  const plan::Candidate candidate = plan::look_up(matrix, conditions.choice.stack);
  while (const auto misfit = first_misfit(matrix, candidate, problem, packages)) {
    const std::string& name = misfit->asked.name;
    const auto any_release = plan::gpu_requirement_for(matrix, {name});
    PipProblem held = problem;
    PipAnswer answer;
    if (any_release && !any_release->builds_for(candidate).empty()) {
      const Version taken = Version::leading(std::ranges::find(packages, name, &Package::name)->version);
      append(held.holds,
             {name + any_release->requirement_for(candidate).versions, name + "!=" + taken.text() + ".*"});
      answer = search(held);
    }
    // Another stack is better than an old release of what the user has asked for.
    const bool moves_wanted =
        answer.packages && std::ranges::any_of(problem.wanted, [&](const manifest::Requirement& each) {
          const auto before = std::ranges::find(packages, each.name, &Package::name);
          return each.name != name && before != packages.end() &&
                 std::ranges::find(*answer.packages, *before) == answer.packages->end();
        });
    if (!answer.packages || !held.left_out.empty() || (moves_wanted && !conditions.keep_stack))
      return Refusal{{ErrorKind::no_stack,
                      fmt::format("the packages under `pip` need a build that does not go with {}: {}",
                                  candidate.stack.summary(), misfit->explain_misfit(candidate)),
                      fmt::format("change the package that needs {0}, or the stack; to take {0} anyway, "
                                  "name it under `overrides`",
                                  name)},
                     {{Need::Kind::stack, misfit->asked.text()}, {Need::Kind::older_packages}}};
    problem = held;
    packages = *answer.packages;
  }
  return {};
}

void avoid_breakages(Solver& solver, const plan::Matrix& matrix, const PipSolve& search, PipProblem& problem,
                     Packages& packages) {
  for (const plan::Breakage& breakage : matrix.facts().breakages) {
    const std::string victim = broken_by(breakage, packages);
    if (victim.empty()) continue;
    PipProblem held = problem;
    held.holds.push_back(breakage.hold.text());
    const PipAnswer answer = search(held);
    if (answer.packages && held.left_out.empty() && broken_by(breakage, *answer.packages).empty()) {
      solver.note(fmt::format("Using {}, because {} fails with other versions ({})", breakage.hold.text(),
                              victim, breakage.symptom));
      problem = held;
      packages = *answer.packages;
    } else {
      solver.warn(fmt::format("{} needs {}, which the other requirements rule out, so it may fail ({})",
                              victim, breakage.hold.text(), breakage.symptom));
    }
  }
}

}  // namespace envforge
