#include "generation/limits.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "activate/launch.h"
#include "generation/dependencies.h"
#include "os/disk.h"
#include "plan/candidate.h"
#include "util/url.h"

namespace envforge {

namespace {

using manifest::Requirement;

fs::path constraints_path(const fs::path& root) {
  return root / activate::records_folder / "constraints.txt";
}

/// What the tables hold back because it would break one of the locked packages.
manifest::Requirements known_limits(const lock::Entry& entry, const plan::Matrix& matrix) {
  manifest::Requirements limits;
  const auto admits_locked = [&](const Requirement& requirement) {
    const auto package = std::ranges::find(entry.python, requirement.name, &Package::name);
    return package != entry.python.end() && requirement.spec().admits(Version::leading(package->version));
  };
  for (const plan::LibraryRow* row : plan::look_up(matrix, entry.choice.stack, entry.platform).libraries) {
    for (const Requirement& pin : manifest::parse_requirements(row == nullptr ? Strings() : row->pins))
      limits.push_back(pin);
  }
  for (const plan::Breakage& breakage : matrix.facts().breakages) {
    const bool is_locked =
        std::ranges::find(entry.python, breakage.hold.name, &Package::name) != entry.python.end();
    if (std::ranges::any_of(breakage.affected, admits_locked) && (!is_locked || admits_locked(breakage.hold)))
      limits.push_back(breakage.hold);
  }
  return limits;
}

manifest::Requirements limits_of(const Generation& generation, const Recipe& recipe,
                                 const plan::Matrix& matrix) {
  const lock::Entry& entry = recipe.entry;
  manifest::Requirements limits = known_limits(entry, matrix);
  Strings open;
  for (const Package& package : entry.cuda) {
    if (package.is_python()) limits.push_back({package.name, {}, "==" + package.version});
  }
  for (const Package& package : entry.python) {
    if (package.is_direct() ||
        (!matrix.libraries.has_package(package.name) && matrix.gpu_packages().find(package.name) == nullptr))
      continue;
    limits.push_back({package.name, {}, "==" + package.version});
    open.push_back(package.name);
  }

  const std::map<std::string, fs::path> folders = metadata_folders(generation);
  for (std::size_t i = 0; i < open.size(); ++i) {
    if (!folders.contains(open[i])) continue;
    for (const Requirement& need :
         needs_of(folders.at(open[i]), {entry.platform, entry.choice.stack.python})) {
      limits.push_back(need);
      if (!has(open, need.name) && folders.contains(need.name)) open.push_back(need.name);
    }
  }
  return limits;
}

}  // namespace

std::string constraints_url(const fs::path& root) {
  return as_url(constraints_path(root).string());
}

void limit_installers(const Generation& generation, const Recipe& recipe, const plan::Matrix& matrix) {
  const manifest::Requirements overrides = manifest::parse_requirements(recipe.request().overrides);
  std::set<std::string> lines;
  for (const Requirement& limit : limits_of(generation, recipe, matrix)) {
    if (!limit.versions.empty() &&
        std::ranges::find(overrides, limit.name, &Requirement::name) == overrides.end())
      lines.insert(limit.name + limit.versions);
  }
  for (const Requirement& override : overrides) {
    if (!override.versions.empty())
      lines.insert(Requirement{override.name, {}, override.versions, {}, false, override.marker}.text());
  }
  disk::write_new(constraints_path(generation.root()),
                  fmt::format("# What {} needs. To change one of these, use `envforge add`.\n{}\n",
                              recipe.entry.choice.stack.summary(), fmt::join(lines, "\n")));
  // A build step or a package may have written its own.
  if (const fs::path settings = generation.root() / (on_windows ? "pip.ini" : "pip.conf"); !present(settings))
    disk::write_new(settings,
                    fmt::format("[install]\nconstraint = {}\n", constraints_url(generation.root())));
}

}  // namespace envforge
