#include "plan/implied.h"

#include <fmt/format.h>

#include <algorithm>

#include "manifest/marker.h"

namespace envforge::plan {

namespace {

using manifest::Request;
using manifest::Requirement;
using manifest::Requirements;

/// The library that this package is a GPU build of. CPU and nightly packages are not.
const Library* library_of(const Matrix& matrix, const std::string& name) {
  const Library* library = matrix.libraries.in_package(name);
  if (library == nullptr) return nullptr;
  const auto& rows = matrix.rows_of(library->id);
  return std::ranges::find(rows, name, &LibraryRow::package) != rows.end() ? library : nullptr;
}

/// Those that apply on every host, whichever Python is chosen.
Requirements certain(const Strings& items) {
  Requirements requirements = manifest::parse_requirements(items);
  std::erase_if(requirements, [](const Requirement& each) {
    return !manifest::marker_holds(each.marker, {}).value_or(false);
  });
  return requirements;
}

void correct_names(const Matrix& matrix, Strings& pip) {
  for (std::string& item : pip) {
    Requirement requirement = manifest::parse_requirements({item})[0];
    const std::string right = value_of(matrix.facts().wrong_names, requirement.name);
    if (right.empty() || !requirement.location.empty()) continue;
    requirement.name = right;
    // The empty package under a wrong name has versions of its own, which mean nothing for the real one.
    if (requirement.exact_version().starts_with("0.0")) requirement.versions.clear();
    item = requirement.text();
  }
}

void lift_framework(const Matrix& matrix, Request& request) {
  Strings kept;
  for (const std::string& item : request.pip) {
    Requirements one = certain({item});
    const Library* library =
        one.empty() || !one[0].location.empty() ? nullptr : library_of(matrix, one[0].name);
    if (library == nullptr || (!request.framework.empty() && request.framework != library->id)) {
      kept.push_back(item);
      continue;
    }
    request.framework = library->id;
    request.framework_version.narrow(one[0].spec());
    request.cuda.narrow(VersionSpec::parse(manifest::cuda_named_by(one[0].text())).value_or(VersionSpec()));
    std::erase_if(one[0].extras, manifest::is_cuda_extra);
    if (!one[0].extras.empty()) kept.push_back(Requirement{one[0].name, one[0].extras}.text());
  }
  request.pip = kept;
}

/// The first package under `pip` that is known to need a library, and that library.
std::pair<std::string, const Library*> first_need(const Matrix& matrix, const Strings& pip) {
  for (const Requirement& requirement : certain(pip)) {
    if (const Library* library = matrix.libraries.needed_by(requirement.name))
      return {requirement.name, library};
  }
  return {"", nullptr};
}

void narrow_framework(const Matrix& matrix, Request& request) {
  const Library& library = matrix.libraries.at(request.framework);
  for (const Requirement& override : certain(request.overrides)) {
    if (!has(library.packages, override.name)) continue;
    if (!override.spec().overlaps(request.framework_version.lowest())) request.framework_version = {};
    request.framework_version.narrow(override.spec());
    std::erase_if(request.pip,
                  [&](const std::string& item) { return manifest::package_name(item) == override.name; });
    return;
  }
  if (request.framework_version.precision() > 2 &&
      request.framework_version.clauses()[0].op == VersionSpec::Op::equal)
    return;
  for (const Requirement& constraint : certain(request.constraints)) {
    if (has(library.packages, constraint.name)) request.framework_version.narrow(constraint.spec());
  }
  const Requirements overrides = certain(request.overrides);
  for (const Requirement& asked : certain(request.pip)) {
    const auto companion = std::ranges::find(matrix.facts().companions, asked.name, &Companion::name);
    if (companion == matrix.facts().companions.end() || companion->library != library.id ||
        asked.versions.empty() ||
        std::ranges::find(overrides, asked.name, &Requirement::name) != overrides.end())
      continue;
    Version newest;
    for (const auto& [release, own] : companion->by_library_release) {
      if (asked.spec().admits(own) && request.framework_version.admits(release)) newest = release;
    }
    if (newest.empty()) continue;
    if (asked.versions.starts_with("==")) {
      request.framework_version = VersionSpec(newest);
    } else if (!asked.spec().admits(companion->by_library_release.rbegin()->second)) {
      request.framework_version.narrow(VersionSpec::parse("<=" + newest.text()).value_or(VersionSpec()));
    }
  }
}

}  // namespace

Request with_implied(const Matrix& matrix, Request request, const Stack* previous) {
  if (request.pip.empty() && request.overrides.empty() && request.constraints.empty()) return request;
  correct_names(matrix, request.pip);
  if (request.framework.empty() && !request.without_framework) {
    lift_framework(matrix, request);
    const Library* needed = first_need(matrix, request.pip).second;
    if (request.framework.empty() && previous != nullptr) {
      request.framework = previous->framework().id;
    } else if (request.framework.empty() && needed != nullptr) {
      request.framework = needed->id;
    }
    // This makes a second call change nothing.
    request.without_framework = request.framework.empty();
  }
  if (!request.framework.empty()) narrow_framework(matrix, request);
  return request;
}

Strings describe_implied(const Matrix& matrix, const Request& request) {
  Strings sentences;
  for (const Requirement& requirement : manifest::parse_requirements(request.pip)) {
    const std::string right = value_of(matrix.facts().wrong_names, requirement.name);
    if (!right.empty() && requirement.location.empty())
      sentences.push_back(fmt::format(
          "`{}` is not that package's name on PyPI, so `{}` is taken in its place", requirement.name, right));
  }
  if (!request.framework.empty() || request.without_framework) return sentences;
  const auto [name, library] = first_need(matrix, request.pip);
  if (library != nullptr && with_implied(matrix, request).framework == library->id)
    sentences.push_back(fmt::format("{} needs {}, so that is the framework", name, library->title));
  return sentences;
}

}  // namespace envforge::plan
