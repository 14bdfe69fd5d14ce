#include "resolve/build_tools.h"

#include "clients/direct.h"

namespace envforge {

manifest::Requirements tools_for_folder(const plan::Matrix& matrix, const fs::path& folder) {
  manifest::Requirements tools;
  for (const std::string& item : build_requirements(folder)) {
    const auto requirement = manifest::parse_requirement(item);
    // The framework is in the lock already, and a second release of it would only fill the mirror.
    if (!requirement || !requirement->location.empty() || matrix.libraries.has_package(requirement->name))
      continue;
    tools.push_back(*requirement);
    if (!matrix.facts().editable_needs.contains(requirement->name)) continue;
    std::ranges::copy(manifest::parse_requirements(matrix.facts().editable_needs.at(requirement->name)),
                      std::back_inserter(tools));
  }
  return tools;
}

Packages lock_build_tools(Solver& solver, const plan::Matrix& matrix, const PipProblem& problem,
                          const Packages& packages) {
  PipProblem tools;
  for (const Package& package : packages) {
    const auto* local = std::get_if<LocalPath>(&package.origin);
    // An extension's tools are installed in the environment itself.
    if (local != nullptr && !has(problem.not_isolated, package.name))
      std::ranges::copy(tools_for_folder(matrix, solver.locations().usable(local->path)),
                        std::back_inserter(tools.wanted));
  }
  if (tools.wanted.empty()) return {};
  tools.indexes = problem.indexes;
  tools.python = problem.python;
  tools.platform = problem.platform;
  tools.interpreter = problem.interpreter;
  const PipAnswer answer = solver.solve_pip(tools);
  if (!answer.packages)
    solver.warn(
        "the build tools of a folder under `pip` could not be locked, so a mirror or a bundle will lack "
        "them:\n" +
        answer.failure.text);
  return answer.packages.value_or(Packages());
}

}  // namespace envforge
