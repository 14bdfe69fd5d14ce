#include "sources/pip_problem.h"

#include <algorithm>

#include "manifest/marker.h"

namespace envforge::sources {

namespace {

using manifest::Requirement;

Strings library_requirements(const StackLibrary& library, const plan::LibraryRow& row, bool own_wheels) {
  std::string version = library.version.text();
  if (!row.on_pypi) {
    version += (library.version.size() < 3 ? ".0+" : "+") + library.build;
  } else if (library.version.size() < 3) {
    version += ".*";
  }
  Strings requirements = own_wheels ? row.with_wheels : row.bare;
  for (std::string& requirement : requirements) requirement = replace_all(requirement, "{version}", version);
  return requirements;
}

/// The plan has taken the user's bounds on the library into account, and has chosen one release.
void add_library(const StackLibrary& library, const plan::LibraryRow& row, bool own_wheels,
                 PipProblem& problem) {
  const Strings requirements = library_requirements(library, row, own_wheels);
  append(problem.planned, requirements);
  append(problem.holds, row.pins);
  std::erase_if(problem.constraints, [&](const Requirement& each) { return each.name == row.package; });
  for (Requirement& override : problem.overrides) {
    if (override.name == row.package) override = manifest::parse_requirements(requirements).at(0);
  }
}

/// Exact versions need no date, and the framework and its companions follow the plan.
void lift_dates(const plan::Matrix& matrix, const plan::Candidate& candidate, Date as_of,
                PipProblem& problem) {
  for (const manifest::Requirements& list : {problem.wanted, problem.constraints, problem.overrides,
                                             manifest::parse_requirements(problem.planned)}) {
    for (const Requirement& requirement : list) {
      if (!requirement.exact_version().empty() || requirement.name.starts_with("nvidia-"))
        problem.dates[requirement.name] = std::nullopt;
    }
  }
  for (const plan::Companion& companion : matrix.facts().companions) {
    const auto release = companion.by_library_release.find(candidate.stack.framework().version);
    if (companion.library != candidate.stack.framework().id || release == companion.by_library_release.end())
      continue;
    problem.dates[companion.name] = std::nullopt;
    problem.preferred.push_back({companion.name, release->second.text(), {}});
  }
  // These two build source packages, so they must know the Python and today's ways of building.
  const Date python_date = matrix.facts().release_date("python", problem.python.first(2)).value_or(as_of);
  const Date earliest =
      std::max({as_of, python_date + std::chrono::days(90), Date(std::chrono::year(2021) / 11 / 1)});
  problem.dates.insert({{"pip", std::nullopt}, {"setuptools", earliest}, {"wheel", earliest}});
}

}  // namespace

Strings other_names(const plan::Matrix& matrix, const plan::Candidate& candidate) {
  Strings names;
  for (const plan::LibraryRow& row : matrix.rows_of(candidate.stack.framework().id)) {
    if (row.package != candidate.framework()->package && !has(names, row.package))
      names.push_back(row.package);
  }
  return names;
}

PipProblem make_pip_problem(const plan::Matrix& matrix, const manifest::Request& request,
                            const plan::Candidate& candidate, const Strings& cuda_wheels) {
  const Stack& stack = candidate.stack;
  PipProblem problem;
  problem.planned = cuda_wheels;
  problem.python = stack.python.empty() ? matrix.pythons.front() : stack.python;
  if (stack.python.empty()) return problem;

  problem.wanted = manifest::parse_requirements(request.pip);
  std::erase_if(problem.wanted, [](const Requirement& each) {
    return !manifest::marker_holds(each.marker, {}).value_or(true);
  });
  problem.constraints = manifest::parse_requirements(request.constraints);
  problem.overrides = manifest::parse_requirements(request.overrides);
  // Source packages are built with these, so that they too are pinned.
  append(problem.planned, {"pip", "setuptools", "wheel"});
  for (std::size_t i = 0; i < stack.libraries.size(); ++i)
    add_library(stack.libraries[i], *candidate.libraries[i], stack.own_wheels, problem);
  for (const std::string& name : other_names(matrix, candidate))
    problem.holds.push_back(name + "==" + stack.framework().version.text() + ".*");
  problem.indexes = Indexes::of(matrix, candidate, request);
  // The matrix trusts PyPI's packages of those names, and not those of an index that a stranger's manifest
  // adds.
  if (request.indexes.empty() && request.find_links.empty())
    problem.buildable = candidate.trusted_source_packages();
  problem.as_of = request.as_of;
  if (request.as_of) lift_dates(matrix, candidate, *request.as_of, problem);
  return problem;
}

PipProblem framework_alone(PipProblem problem, const plan::Candidate& candidate) {
  problem.wanted.clear();
  problem.constraints.clear();
  std::erase_if(problem.planned, [&](const std::string& item) {
    return manifest::package_name(item) != candidate.framework()->package;
  });
  return problem;
}

PipProblem with_open_framework(PipProblem problem, const plan::Candidate& candidate) {
  const plan::LibraryRow& row = *candidate.framework();
  problem.planned = {row.package};
  problem.holds.clear();
  problem.preferred.clear();
  problem.indexes.library.reset();
  std::erase_if(problem.dates, [&](const auto& date) {
    const auto asked = std::ranges::find(problem.wanted, date.first, &Requirement::name);
    return asked == problem.wanted.end() || asked->exact_version().empty();
  });
  return problem;
}

std::string broken_by(const plan::Breakage& breakage, const Packages& packages) {
  const auto admits = [](const Requirement& requirement, const Package& package) {
    return requirement.spec().admits(Version::leading(package.version));
  };
  const auto held = std::ranges::find(packages, breakage.hold.name, &Package::name);
  if (held == packages.end() || admits(breakage.hold, *held)) return {};
  for (const Requirement& affected : breakage.affected) {
    const auto package = std::ranges::find(packages, affected.name, &Package::name);
    if (package != packages.end() && admits(affected, *package))
      return package->name + " " + package->version;
  }
  return {};
}

}  // namespace envforge::sources
