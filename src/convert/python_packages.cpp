#include "convert/python_packages.h"

#include <fmt/format.h>

#include "manifest/requirement.h"
#include "util/secrets.h"

namespace envforge::convert {

const manifest::Request& request_of(const Exportable& source) {
  return source.manifest.rows.at(source.entry.choice.row);
}

Packages python_packages_of(const lock::Entry& entry) {
  Packages packages;
  for (const Packages* group : {&entry.cuda, &entry.python}) {
    std::ranges::copy_if(*group, std::back_inserter(packages), [&](const Package& each) {
      return each.is_python() && std::ranges::count(packages, each.name, &Package::name) == 0;
    });
  }
  std::ranges::sort(packages, {}, &Package::name);
  return packages;
}

Packages shared_with_conda(const Exportable& source) {
  Packages shared;
  for (const manifest::Requirement& asked : manifest::parse_requirements(request_of(source).pip)) {
    const auto found = std::ranges::find(source.entry.interpreter, asked.name, &Package::name);
    if (found != source.entry.interpreter.end() &&
        std::ranges::find(source.entry.python, asked.name, &Package::name) == source.entry.python.end())
      shared.push_back(*found);
  }
  return shared;
}

Strings left_of_builds(const Exportable& source) {
  Strings left;
  for (const std::string& folder : request_of(source).python_path)
    left.push_back(folder + " is under `python_path`; put it on PYTHONPATH");
  for (const auto& [package, switches] : request_of(source).build_switches)
    left.push_back(
        fmt::format("{} is to be built with {}", redact(package), hide_secrets(join(switches, " "))));
  if (!source.entry.extensions.empty())
    left.push_back(
        fmt::format("the way to build {}: install the rest first, and then use pip's --no-build-isolation "
                    "and a matching nvcc",
                    join(source.entry.extensions, ", ")));
  return left;
}

Strings left_by_pip(const Exportable& source) {
  Strings left;
  Strings others = request_of(source).conda;
  for (const Package& package : source.entry.cuda) {
    if (!package.is_python()) others.push_back(package.name);
  }
  if (!others.empty())
    left.push_back("pip cannot install these, which --format conda includes: " + join(others, ", "));
  if (!source.manifest.steps.empty()) left.emplace_back("the build steps, and any patch that they apply");
  if (!request_of(source).env.empty()) left.emplace_back("the manifest's variables");
  return left;
}

}  // namespace envforge::convert
