#include "pipeline/bindings.h"

#include <fmt/format.h>

#include "project/uv_settings.h"
#include "sources/indexes.h"

namespace envforge::pipeline {

void require_bindings_kept(const lock::Entry& entry, const manifest::Request& request,
                           const fs::path& project, Reporter& reporter) {
  project::Dependencies found;
  for (const Package& package : entry.python) {
    const auto* local = std::get_if<LocalPath>(&package.origin);
    if (local == nullptr) continue;
    const manifest::Requirements asked = manifest::parse_requirements(request.pip);
    const auto own = std::ranges::find(asked, local->path, &manifest::Requirement::location);
    found.pip.push_back(
        {package.name, own == asked.end() ? Strings() : own->extras, "", real_path(project / local->path)});
  }
  if (found.pip.empty()) return;
  project::follow_folders(found);
  found.places.end_install({});
  const StringMap bound = found.places.bound();
  for (const Package& package : entry.python) {
    if (!package.is_from(Registry::pypi) || sources::Indexes::of(request).lets_fall_through(package.name))
      continue;
    const auto placed = std::ranges::find(found.pip, package.name, &manifest::Requirement::name);
    const std::string place =
        redact(placed == found.pip.end()
                   ? ""
                   : (bound.contains(package.name) ? bound.at(package.name) : placed->location));
    if (place.empty()) continue;
    throw bad_input(
        fmt::format(
            "a pyproject.toml under `pip` takes {} from {}, but this manifest would take it from PyPI",
            package.name, place),
        fmt::format("add {}; or, if you mean the one on PyPI, add `from_pypi: [{}]`",
                    bound.contains(package.name)
                        ? fmt::format("`{{url: {}, packages: [{}]}}` to `indexes`", place, package.name)
                        : fmt::format("`{} @ {}` to `pip`", package.name, place),
                    package.name));
  }
  if (!found.places.indexes().empty() && !request.names_indexes() && request.from_pypi.empty())
    reporter.warn(
        fmt::format("a pyproject.toml under `pip` names the index {}, which envforge does not search; add it "
                    "to `indexes` if packages come from there",
                    redact(found.places.indexes()[0])));
}

}  // namespace envforge::pipeline
