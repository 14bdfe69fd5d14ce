#include "resolve/extension_finder.h"

#include <fmt/format.h>

#include "clients/direct.h"
#include "manifest/location.h"
#include "manifest/switches.h"
#include "resolve/build_tools.h"
#include "resolve/providers.h"

namespace envforge {
namespace {

bool is_extension_folder(const fs::path& folder, const Library& library) {
  if (library.extension_helper.empty()) return false;
  return contains(try_read_file(folder / "setup.py").value_or(""), library.extension_helper) ||
         std::ranges::any_of(build_requirements(folder), [&](const std::string& item) {
           return has(library.packages, manifest::package_name(item));
         });
}

Refusal as_extension(const std::string& name_or_place) {
  return asking_for({Need::Kind::extension, name_or_place},
                    redact(name_or_place) + " has to be compiled for this stack");
}

}  // namespace

bool ExtensionFinder::is_known(const std::string& name_or_place) const {
  return is_among(conditions_.learnt.extensions, name_or_place);
}

/// A lock knows a package by its name, and the manifest may give only its place.
bool ExtensionFinder::is_among(const Strings& extensions, const std::string& name_or_place) const {
  if (has(extensions, name_or_place)) return true;
  return conditions_.previous != nullptr &&
         std::ranges::any_of(conditions_.previous->python, [&](const Package& package) {
           return has(extensions, package.name) && manifest::is_name_or_place_of(package, name_or_place);
         });
}

/// It is empty if the place is not a folder.
fs::path ExtensionFinder::folder_at(const std::string& place) const {
  const auto location = manifest::parse_location(place);
  if (!location || location->kind != manifest::Location::Kind::path) return {};
  const fs::path path = locations_.usable(location->address);
  return is_folder(path) ? path : fs::path();
}

void ExtensionFinder::add_tools(PipProblem& problem) const {
  if (conditions_.learnt.extensions.empty()) return;
  append(problem.planned, conditions_.learnt.build_tools);
  for (const StackLibrary& library : candidate_.stack.libraries)
    append(problem.planned, matrix_.libraries.at(library.id).extension_tools);
  for (const std::string& extension : conditions_.learnt.extensions) {
    if (manifest::package_name(extension) == extension) {
      problem.not_isolated.push_back(extension);
    } else if (const fs::path folder = folder_at(extension); !folder.empty()) {
      append(problem.planned, texts_of(tools_for_folder(matrix_, folder)));
    }
  }
}

Stop ExtensionFinder::found(const std::string& name_or_place, const Library& library) const {
  if (candidate_.stack.find(library.id) != nullptr) return as_extension(name_or_place);
  if (conditions_.keep_framework) return {};
  return asking_for({Need::Kind::framework, library.id},
                    fmt::format("{} is built against {}", redact(name_or_place), library.title));
}

Stop ExtensionFinder::notice(const std::string& name, const std::string& place) const {
  if (is_known(name) || is_known(place)) return {};
  // uv remembers a package's requirements, so its build script may not run again to show what it needs.
  if (conditions_.previous != nullptr && !candidate_.stack.libraries.empty() &&
      is_among(conditions_.previous->extensions, place.empty() ? name : place))
    return as_extension(place.empty() ? name : place);
  const plan::PackageFamily* family = matrix_.gpu_packages().find(name);
  if (family != nullptr && family->is_extension && family->library.empty() &&
      can_have_toolchain(candidate_) && matrix_.lacks_compiler.empty())
    return as_extension(place.empty() ? name : place);
  const fs::path folder = folder_at(place);
  for (const Library& library : matrix_.libraries.all()) {
    const bool is_listed = family != nullptr && family->is_extension && family->library == library.id;
    if (!is_listed && (folder.empty() || !is_extension_folder(folder, library))) continue;
    if (Stop stop = found(place.empty() ? name : place, library)) return stop;
  }
  return {};
}

Stop ExtensionFinder::notice_failure(const std::string& name_or_place, const UvFailure& failure) const {
  for (const Library& library : matrix_.libraries.all()) {
    if (Stop stop = failure.build_needs(library) ? found(name_or_place, library) : Stop()) return stop;
  }
  return {};
}

Stop ExtensionFinder::notice_contents(const Package& package, const plan::SourceContents& contents) const {
  const manifest::Request& request = conditions_.request;
  const auto place = std::ranges::find_if(conditions_.learnt.extensions, [&](const std::string& each) {
    return manifest::is_name_or_place_of(package, each);
  });
  if (place == conditions_.learnt.extensions.end()) {
    const bool is_meant =
        manifest::asks_for_cuda(request, package, matrix_.facts().optional_cuda).value_or(true);
    const bool is_for_gpu = contents.has_cuda_code && is_meant && can_have_toolchain(candidate_) &&
                            matrix_.lacks_compiler.empty();
    if (!is_for_gpu && manifest::switches_for(request, package).empty()) return {};
    const Stop stop =
        contents.framework.empty() ? Stop() : found(package.name, matrix_.libraries.at(contents.framework));
    return stop ? stop : as_extension(package.name);
  }
  // A folder's own list is read afresh at each attempt.
  if (manifest::package_name(*place) != *place && !folder_at(*place).empty() && !has(contents.tools, "cmake"))
    return {};
  Strings tools;
  for (const std::string& item : contents.tools) {
    auto tool = manifest::parse_requirement(item);
    if (!tool || !tool->location.empty() || matrix_.libraries.has_package(tool->name) ||
        contains(tool->name, "oldest-supported"))
      continue;
    // It is built with the environment's own NumPy and the like, whichever release it would have chosen.
    if (tool->name == "numpy" || tool->name == "setuptools" || !tool->exact_version().empty())
      tool->versions.clear();
    if (!has(conditions_.learnt.build_tools, tool->text())) tools.push_back(tool->text());
  }
  if (tools.empty()) return {};
  return asking_for({Need::Kind::build_tools, join(tools, "\n")},
                    package.name + " is built with " + join(tools, ", "));
}

Stop ExtensionFinder::notice_compiling(Solver& solver, const std::string& name) const {
  if (conditions_.request.toolchain || !can_have_toolchain(candidate_) || !matrix_.lacks_compiler.empty() ||
      has(matrix_.facts().optional_cuda, name))
    return {};
  solver.note(
      fmt::format("Adding nvcc and a C++ compiler, because {} compiles CUDA code while it runs", name));
  return asking_for({Need::Kind::compiler, name}, name + " compiles code while it runs");
}

Result<Strings> ExtensionFinder::names_among(const Packages& packages, const PipProblem& problem) const {
  Strings names;
  for (const Package& package : packages) {
    const plan::PackageFamily* family = matrix_.gpu_packages().find(package.name);
    if (family != nullptr && family->needs_toolchain && !conditions_.request.toolchain &&
        can_have_toolchain(candidate_))
      return asking_for({Need::Kind::compiler, package.name}, package.name + " compiles code while it runs");
    if (package.is_source() && has(problem.not_isolated, package.name)) names.push_back(package.name);
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace envforge
