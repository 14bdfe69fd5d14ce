#include "locking/bindings.h"

#include <fmt/format.h>

#include "clients/indexes.h"
#include "project/uv_settings.h"
#include "util/url.h"

namespace envforge {

namespace {

void require_indexes(const project::Places& places, const manifest::Request& request,
                     const Locations& locations) {
  if (request.without_pypi || has(request.from_pypi, "*")) return;
  const auto plain = [&](const std::string& address) {
    return has_scheme(address) ? join(words(redact(address), "/"), "/")
                               : real_path(locations.project / address).string();
  };
  Strings known = request.indexes;
  append(known, request.find_links);
  for (const auto& bound : request.index_of) known.push_back(bound.second);
  for (const site::Kind kind : {site::Kind::index, site::Kind::extra_index})
    append(known, locations.site.values(kind));
  for (const auto& [key, addresses] :
       {std::pair{"indexes", places.indexes()}, {"find_links", places.find_links()}}) {
    for (const std::string& address : addresses) {
      if (std::ranges::find(known, plain(address), plain) == known.end())
        throw bad_input(fmt::format("a pyproject.toml under `pip` takes packages from {}, but this manifest "
                                    "would look for them on PyPI",
                                    redact(address)),
                        fmt::format("add that address to `{}`; or, if PyPI has every package that you mean, "
                                    "add `from_pypi: ['*']`",
                                    key));
    }
  }
}

}  // namespace

void require_places_of_folders(const manifest::Request& request, const Locations& locations) {
  project::Dependencies found;
  for (manifest::Requirement each : manifest::parse_requirements(request.pip)) {
    if (each.location.empty() || has_scheme(each.location)) continue;
    each.location = real_path(locations.project / each.location);
    found.pip.push_back(each);
  }
  project::follow_folders(found);
  found.places.end_install({});
  require_indexes(found.places, request, locations);
  for (const auto& [name, place] : found.build_tools) {
    if (request.index_of.contains(name) || std::ranges::count(request.indexes, redact(place), redact) > 0 ||
        request.without_pypi || (!has_scheme(place) && !request.find_links.empty()) ||
        Indexes::of(request).lets_fall_through(name))
      continue;
    throw bad_input(
        fmt::format("a pyproject.toml under `pip` takes its build tool {} from {}, but this manifest would "
                    "take it from PyPI",
                    name, redact(place)),
        fmt::format("{}; or, if you mean the one on PyPI, add `from_pypi: [{}]`",
                    has_scheme(place)
                        ? fmt::format("add `{{url: {}, packages: [{}]}}` to `indexes`", redact(place), name)
                        : "put its wheel into a folder under `find_links`",
                    name));
  }
}

void warn_of_idle_indexes(const lock::Entry& entry, const manifest::Request& request, Reporter& reporter) {
  Packages all = entry.packages();
  all.insert(all.end(), entry.build_tools.begin(), entry.build_tools.end());
  for (const std::string& index : request.without_pypi ? Strings() : request.indexes) {
    const auto is_from_it = [&](const Package& package) {
      return package.is_from(Registry::index) && package.file().index == redact(index);
    };
    if (std::ranges::none_of(all, is_from_it))
      reporter.warn(fmt::format("no package comes from the index {}; if one should, check that address",
                                redact(index)));
  }
}

void require_bindings_kept(const lock::Entry& entry, const manifest::Request& request,
                           const fs::path& project) {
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
    if (!package.is_from_usual_indexes() || Indexes::of(request).lets_fall_through(package.name)) continue;
    const auto placed = std::ranges::find(found.pip, package.name, &manifest::Requirement::name);
    const std::string place =
        redact(placed == found.pip.end()
                   ? ""
                   : (bound.contains(package.name) ? bound.at(package.name) : placed->location));
    if (place.empty()) continue;
    throw bad_input(
        fmt::format("a pyproject.toml under `pip` takes {} from {}, but this manifest would take it from {}",
                    package.name, place,
                    package.is_from(Registry::pypi) ? "PyPI" : "this machine's extra index"),
        fmt::format("add {}; or, if you mean the one on PyPI, add `from_pypi: [{}]`",
                    bound.contains(package.name)
                        ? fmt::format("`{{url: {}, packages: [{}]}}` to `indexes`", place, package.name)
                        : fmt::format("`{} @ {}` to `pip`", package.name, place),
                    package.name));
  }
}

}  // namespace envforge
