#include "resolve/base_packages.h"

#include "manifest/location.h"
#include "manifest/python_version.h"

namespace envforge {

namespace {

using manifest::Requirement;

Packages python_packages_of(const lock::Entry& base) {
  Packages packages = base.python;
  std::ranges::copy_if(base.cuda, std::back_inserter(packages), &Package::is_python);
  return packages;
}

}  // namespace

bool is_part_of_stack(const plan::Matrix& matrix, const lock::Entry& base, const Package& package) {
  const Library* library = matrix.libraries.in_package(package.name);
  const auto is_plugin = [&](const StackLibrary& each) {
    return starts_with_any(package.name, matrix.libraries.at(each.id).plugins);
  };
  return (library != nullptr && base.choice.stack.find(library->id) != nullptr) ||
         std::ranges::any_of(base.choice.stack.libraries, is_plugin) ||
         std::ranges::count(base.cuda, package.name, &Package::name) > 0;
}

void hold_to_base(const plan::Matrix& matrix, const Conditions& conditions, PipProblem& problem) {
  const Packages packages = python_packages_of(*conditions.base);
  const manifest::Requirements own = manifest::parse_requirements(conditions.own_pip);
  const auto is_own = [&](const Package& package) {
    return std::ranges::any_of(own, [&](const Requirement& each) {
      return each.name == package.name || manifest::is_name_or_place_of(package, each.location);
    });
  };
  // The name of a package that the base takes from a folder or a URL means that one, and never an index's.
  const bool needs_places =
      std::ranges::any_of(packages, [&](const Package& each) { return each.is_direct() && is_own(each); });
  for (const Package& package : packages) {
    if (conditions.keeps_base &&
        (package.is_direct() ? !needs_places : package.is_source() && !is_own(package))) {
      problem.provided.push_back(package.name);
    } else if (!package.is_direct() &&
               (conditions.keeps_base || is_part_of_stack(matrix, *conditions.base, package))) {
      problem.holds.push_back(package.name + "==" + package.version);
    }
  }
  if (!conditions.keeps_base) return;
  std::erase_if(problem.wanted, [&](const Requirement& each) {
    return std::ranges::none_of(own,
                                [&](const Requirement& other) {
                                  return each.name == other.name && each.location == other.location;
                                }) &&
           (each.location.empty() ? std::ranges::count(packages, each.name, &Package::name) > 0
                                  : !needs_places);
  });
  std::erase_if(problem.planned, [&](const std::string& item) {
    const Requirement planned = manifest::parse_requirements({item})[0];
    const auto found = std::ranges::find(packages, planned.name, &Package::name);
    // uv needs something to solve, and pip costs one question.
    return planned.name != "pip" && found != packages.end() && manifest::is_met_by(planned, found->version) &&
           (planned.extras.empty() || matrix.libraries.has_package(planned.name));
  });
}

Packages with_base_packages(const lock::Entry& base, const Packages& of_conda, Packages solution) {
  for (const Package& package : python_packages_of(base)) {
    const auto found = std::ranges::find(solution, package.name, &Package::name);
    const bool is_now_of_conda = std::ranges::count(of_conda, package.name, &Package::name) >
                                 std::ranges::count(base.interpreter, package.name, &Package::name);
    if (found == solution.end() && is_now_of_conda) continue;
    if (found == solution.end())
      solution.push_back(package);
    else if (found->version == package.version && !found->is_direct() && !package.is_direct())
      *found = package;
  }
  return solution;
}

}  // namespace envforge
