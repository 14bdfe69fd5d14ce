#include "resolve/conda_sharing.h"

#include <fmt/format.h>

namespace envforge {

namespace {

struct Shared {
  Package ours;
  std::string conda_name;
  std::string conda_version;
};

std::vector<Shared> shared_between(const Packages& packages, const std::vector<CondaRecord>& records) {
  std::vector<Shared> shared;
  for (const auto& [name, theirs] : python_packages_in(records)) {
    const auto ours = std::ranges::find(packages, name, &Package::name);
    if (ours != packages.end() && !ours->is_direct()) shared.push_back({*ours, theirs.name, theirs.version});
  }
  return shared;
}

PipProblem with_conda_versions(PipProblem problem, const std::vector<Shared>& shared) {
  for (const Shared& each : shared) {
    problem.holds.push_back(each.ours.name + "==" + each.conda_version);
    // conda's packages have no date.
    if (problem.as_of) problem.dates[each.ours.name] = std::nullopt;
  }
  return problem;
}

/// conda's versions are taken, except that each one that uv refuses is held to PyPI's or below.
void meet_halfway(const CondaSolve& solve_conda, const PipSolve& solve_pip, const PipProblem& problem,
                  Packages& packages, std::vector<CondaRecord>& records) {
  for (Strings bounds;;) {
    const std::vector<Shared> shared = shared_between(packages, records);
    PipProblem held = with_conda_versions(problem, shared);
    const PipAnswer answer = solve_pip(held);
    if (answer.packages) return void(packages = *answer.packages);
    const std::size_t before = bounds.size();
    for (const Shared& each : shared) {
      const std::string bound = each.conda_name + "<=" + each.ours.version;
      if (answer.failure.mentions(each.ours.name) &&
          Version::leading(each.conda_version) > Version::leading(each.ours.version) && !has(bounds, bound))
        bounds.push_back(bound);
    }
    if (bounds.size() == before) return;
    auto others = solve_conda(bounds);
    if (!others) return;
    records = *others;
  }
}

}  // namespace

Stop agree_with_conda(const CondaSolve& solve_conda, const PipSolve& solve_pip, const PipProblem& problem,
                      Packages& packages, std::vector<CondaRecord>& records) {
  Strings pypi_versions;
  bool differ = false;
  for (const Shared& each : shared_between(packages, records)) {
    pypi_versions.push_back(each.conda_name + "==" + each.ours.version);
    differ = differ || each.conda_version != each.ours.version;
  }
  if (differ) {
    auto others = solve_conda(pypi_versions);
    others ? void(records = *others) : meet_halfway(solve_conda, solve_pip, problem, packages, records);
  }
  for (const Shared& each : shared_between(packages, records)) {
    if (Version::leading(each.conda_version) != Version::leading(each.ours.version))
      return does_not_fit(
          fmt::format("the packages under `conda` need {0} {1}, and those under `pip` need {0} {2}",
                      each.ours.name, each.conda_version, each.ours.version),
          "move the Python packages under `conda` to `pip`, so that one solver sees them all");
    std::erase(packages, each.ours);
  }
  return {};
}

}  // namespace envforge
