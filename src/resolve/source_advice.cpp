#include "resolve/source_advice.h"

#include <fmt/format.h>

#include "plan/elsewhere.h"

namespace envforge {

Stop refuse_namesakes(Solver& solver, const plan::Matrix& matrix, const manifest::Request& request,
                      const PipProblem& problem, const Packages& packages) {
  Packages all = packages;
  for (const std::string& name : problem.left_out) {
    if (plan::namesake_of(matrix, request, name) == nullptr) continue;
    PipProblem alone = about_only(problem, {name});
    alone.buildable = {name};
    std::ranges::copy(solver.solve_pip(alone).packages.value_or(Packages()), std::back_inserter(all));
  }
  for (const Package& package : all) {
    const plan::Namesake* row =
        package.is_from(Registry::pypi) ? plan::namesake_of(matrix, request, package.name) : nullptr;
    if (row != nullptr) return does_not_fit(fmt::format("`{}` {}", package.name, row->says), row->fix);
  }
  return {};
}

Stop refuse_download_stub(const plan::Matrix& matrix, const std::string& name, Strings tools) {
  tools.push_back(name);
  if (std::ranges::none_of(tools, [&](const std::string& each) {
        return has(matrix.facts().download_stubs, manifest::package_name(each));
      }))
    return {};
  return does_not_fit(fmt::format("the source package of {} only downloads the real wheel, so envforge "
                                  "cannot record that wheel's hash in the lock",
                                  name),
                      fmt::format("add `indexes: [{{url: ADDRESS, packages: [{}]}}]` to the manifest, with "
                                  "the package index that its installation guide names",
                                  name));
}

void name_prebuilt_wheels(Solver& solver, const plan::Matrix& matrix, const Conditions& conditions,
                          const PipProblem& problem, const Packages& packages) {
  manifest::Requirements bounds = problem.wanted;
  bounds.insert(bounds.end(), problem.constraints.begin(), problem.constraints.end());
  for (const plan::Breakage& breakage : matrix.facts().breakages) {
    if (std::ranges::any_of(breakage.affected, [&](const manifest::Requirement& each) {
          return std::ranges::count(packages, each.name, &Package::name) > 0;
        }))
      bounds.push_back(breakage.hold);
  }
  Stack stack = conditions.choice.stack;
  stack.python = problem.python;
  for (const std::string& name : problem.left_out) {
    VersionSpec allowed;
    for (const manifest::Requirement& each : bounds) {
      if (each.name == name) allowed.narrow(each.spec());
    }
    std::string advice = plan::advise_prebuilt(matrix, stack, name, allowed);
    if (advice.empty())
      advice = plan::advise_prebuilt_stack(matrix, conditions.request, conditions.devices, name, allowed);
    if (!advice.empty()) solver.note(advice);
  }
}

}  // namespace envforge
