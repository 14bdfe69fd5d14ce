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
  const auto& rows = matrix.usual_rows_of(library->id);
  return std::ranges::find(rows, name, &LibraryRow::package) != rows.end() ? library : nullptr;
}

/// Those that apply on the matrix's platform, whichever Python is chosen.
Requirements certain(const Matrix& matrix, const Strings& items) {
  Requirements requirements = manifest::parse_requirements(items);
  std::erase_if(requirements, [&](const Requirement& each) {
    return !manifest::marker_holds(each.marker, {matrix.platform()}).value_or(false);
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

/// A framework that the manifest names keeps its items under `pip`, and the planner holds them against it.
void lift_frameworks(const Matrix& matrix, Request& request) {
  const Request named = request;
  Strings kept;
  Strings items = request.pip;
  // A build that is surely for the GPU comes first, so that one that may be for the CPU stays beside it.
  std::ranges::stable_sort(items, {}, [&](const std::string& item) {
    return is_cpu_build(matrix, manifest::parse_requirements({item})[0]);
  });
  for (const std::string& item : items) {
    Requirements one = certain(matrix, {item});
    const Library* library =
        one.empty() || !one[0].location.empty() ? nullptr : library_of(matrix, one[0].name);
    const bool stays_on_cpu = library != nullptr && !request.framework.empty() &&
                              !request.has_framework(library->id) && is_cpu_build(matrix, one[0]);
    if (library == nullptr || stays_on_cpu || (named.has_framework(library->id) && !request.without_cuda)) {
      kept.push_back(item);
      continue;
    }
    request.add_framework({library->id, one[0].spec()});
    if (!request.without_cuda)
      request.cuda.narrow(VersionSpec::parse(manifest::cuda_named_by(one[0].text())).value_or(VersionSpec()));
    std::erase_if(one[0].extras, manifest::is_cuda_extra);
    // What is left of it only has to name the extras, since the plan names the package.
    if (!one[0].extras.empty()) kept.push_back(Requirement{one[0].name, one[0].extras}.text());
  }
  std::ranges::sort(kept);
  request.pip = kept;
}

/// Whether `pip` has a package of the library, which then is a build for the CPU unless the library is
/// planned.
bool has_package_of(const Library& library, const Strings& pip) {
  return std::ranges::any_of(
      pip, [&](const std::string& item) { return has(library.packages, manifest::package_name(item)); });
}

/// The first package under `pip` that is known to need a library, and that library.
std::pair<std::string, const Library*> first_need(const Matrix& matrix, const Strings& pip) {
  for (const Requirement& requirement : certain(matrix, pip)) {
    const Library* library = matrix.libraries.needed_by(requirement.name);
    if (library != nullptr && !has_package_of(*library, pip)) return {requirement.name, library};
  }
  return {"", nullptr};
}

/// A framework that brings its own CUDA must be planned even beside another, so that the two share one.
void add_frameworks_with_own_cuda(const Matrix& matrix, Request& request) {
  for (const Requirement& requirement : certain(matrix, request.pip)) {
    const Library* library = matrix.libraries.needed_by(requirement.name);
    if (library != nullptr && library->fixes_cuda && !has_package_of(*library, request.pip))
      request.add_framework({library->id});
  }
}

bool needs_cuda(const Matrix& matrix, const Request& request) {
  const auto is_for_gpu = [&](const std::string& item) {
    const std::string name = manifest::package_name(item);
    return matrix.gpu_packages().find(name) != nullptr || cuda_major_in(name) != 0 ||
           contains(name, "cuda") || contains(name, "gpu");
  };
  return !request.framework.empty() || request.toolchain || !request.components.empty() ||
         !request.cudnn.any() || !request.build_switches.empty() ||
         std::ranges::any_of(request.pip, is_for_gpu);
}

void narrow_framework(const Matrix& matrix, const Library& library, Request& request) {
  VersionSpec& version = request.version_of(library.id);
  for (const Requirement& override : certain(matrix, request.overrides)) {
    if (!has(library.packages, override.name)) continue;
    if (!override.spec().overlaps(version.lowest())) version = {};
    version.narrow(override.spec());
    std::erase_if(request.pip,
                  [&](const std::string& item) { return manifest::package_name(item) == override.name; });
    return;
  }
  if (version.precision() > 2 && version.clauses()[0].op == VersionSpec::Op::equal) return;
  for (const Requirement& constraint : certain(matrix, request.constraints)) {
    if (has(library.packages, constraint.name)) version.narrow(constraint.spec());
  }
  const Requirements overrides = certain(matrix, request.overrides);
  Requirements limits = certain(matrix, request.pip);
  std::ranges::copy_if(certain(matrix, request.constraints), std::back_inserter(limits),
                       [](const Requirement& each) { return each.versions.starts_with('<'); });
  for (const Requirement& asked : limits) {
    const auto companion = std::ranges::find(matrix.facts().companions, asked.name, &Companion::name);
    if (companion == matrix.facts().companions.end() || companion->library != library.id ||
        asked.versions.empty() ||
        std::ranges::find(overrides, asked.name, &Requirement::name) != overrides.end())
      continue;
    Version newest;
    for (const auto& [release, own] : companion->by_library_release) {
      if (asked.spec().admits(own) && version.admits(release)) newest = release;
    }
    if (newest.empty()) continue;
    if (asked.versions.starts_with("==")) {
      version = VersionSpec(newest);
    } else if (!asked.spec().admits(companion->by_library_release.rbegin()->second)) {
      version.narrow(VersionSpec::parse("<=" + newest.text()).value_or(VersionSpec()));
    }
  }
}

}  // namespace

bool is_cpu_build(const Matrix& matrix, const Requirement& item) {
  const Library* library = matrix.libraries.in_package(item.name);
  if (library == nullptr) return false;
  // A library whose GPU code comes in plugins has none unless an extra asks for them.
  return manifest::asks_for_cpu(item) ||
         (!library->plugins.empty() && std::ranges::none_of(item.extras, manifest::is_cuda_extra));
}

Request with_implied(const Matrix& matrix, Request request, const Stack* previous) {
  if (request.has_cuda_only_if_needed())
    request.without_cuda = request.pip.empty() && !needs_cuda(matrix, request);
  if (request.pip.empty() && request.overrides.empty() && request.constraints.empty()) return request;
  correct_names(matrix, request.pip);
  if (!request.without_framework) {
    lift_frameworks(matrix, request);
    if (previous != nullptr) {
      for (const StackLibrary& library : previous->libraries) {
        if (request.framework.empty() || &library != &previous->framework())
          request.add_framework({library.id});
      }
    } else {
      const Library* needed = first_need(matrix, request.pip).second;
      if (request.framework.empty() && needed != nullptr) request.add_framework({needed->id});
      add_frameworks_with_own_cuda(matrix, request);
    }
    // This makes a second call change nothing.
    request.without_framework = request.framework.empty();
  }
  for (const manifest::Framework& framework : request.frameworks())
    narrow_framework(matrix, matrix.libraries.at(framework.id), request);
  if (request.has_cuda_only_if_needed()) request.without_cuda = !needs_cuda(matrix, request);
  return request;
}

Strings describe_implied(const Matrix& matrix, const Request& request) {
  Strings sentences;
  for (const Requirement& requirement : manifest::parse_requirements(request.pip)) {
    const std::string right = value_of(matrix.facts().wrong_names, requirement.name);
    if (!right.empty() && requirement.location.empty())
      sentences.push_back(
          fmt::format("`{}` has another name on PyPI, so envforge takes `{}`", requirement.name, right));
  }
  const Request whole = with_implied(matrix, request);
  for (const Requirement& item : certain(matrix, whole.pip)) {
    const Library* library = matrix.libraries.in_package(item.name);
    if (!request.without_cuda && is_cpu_build(matrix, item) && !manifest::asks_for_cpu(item) &&
        !whole.has_framework(library->id))
      sentences.push_back(
          fmt::format("`{}` under `pip` runs on the CPU only; for the GPU, add {} to `framework`",
                      item.text(), library->id));
  }
  if (!request.framework.empty() || request.without_framework) return sentences;
  const auto [name, library] = first_need(matrix, request.pip);
  if (library != nullptr && whole.framework == library->id)
    sentences.push_back(
        fmt::format("{} needs {}, so envforge takes that as the framework", name, library->title));
  return sentences;
}

}  // namespace envforge::plan
