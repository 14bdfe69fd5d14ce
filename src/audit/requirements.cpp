#include "audit/requirements.h"

#include <fmt/format.h>

#include "manifest/marker.h"
#include "plan/rules.h"

namespace envforge::audit {
namespace {

using manifest::Requirement;

/// Packages are installed under lib/pythonX.Y.
Version python_of(const Distribution& distribution) {
  constexpr std::string_view mark = "/python3.";
  const std::string path = distribution.files.empty() ? "" : distribution.files.back().path;
  const auto start = path.rfind(mark);
  return start == std::string::npos ? Version() : Version::leading(path.substr(start + mark.size() - 2));
}

bool is_met_by(const Requirement& requirement, const Distribution& distribution) {
  const Version version = Version::leading(distribution.version);
  return version.empty() || requirement.spec().admits(version);
}

class MisfitSearch {
 public:
  MisfitSearch(const Audit& audit, const plan::Matrix& matrix) : audit_(audit), matrix_(matrix) {}

  std::vector<Misfit> run() {
    for (const Distribution& package : audit_.distributions()) {
      hold_to_tables(package);
      const manifest::MarkerTarget target{audit_.host().platform, python_of(package)};
      for (const std::string& text : package.requirements) {
        const auto requirement = manifest::parse_requirement(text);
        if (requirement && requirement->location.empty() && !contains(requirement->marker, "extra") &&
            manifest::marker_holds(requirement->marker, target).value_or(false))
          hold_to(package, *requirement, true);
      }
    }
    // Of several packages that need the same one, the strictest decides which release to install.
    std::ranges::stable_sort(found_, {}, [](const Misfit& each) {
      return std::pair(each.needed.exact_version().empty(), each.needed.versions.empty());
    });
    return std::move(found_);
  }

 private:
  void hold_to_tables(const Distribution& package) {
    for (const plan::Breakage& breakage : matrix_.facts().breakages) {
      const auto is_affected = [&](const Requirement& each) {
        return each.name == package.name && is_met_by(each, package);
      };
      if (std::ranges::any_of(breakage.affected, is_affected)) hold_to(package, breakage.hold, false);
    }
    for (const StackLibrary& installed : audit_.advice().installed().libraries) {
      const Library& library = matrix_.libraries.at(installed.id);
      if (!has(library.packages, package.name) && !has(library.conda_packages, package.name)) continue;
      const plan::LibraryRow* row =
          plan::look_up(
              matrix_,
              {.libraries = {installed}, .python = {}, .cuda = audit_.advice().installed().cuda, .cudnn = {}})
              .framework();
      for (const Requirement& pin : manifest::parse_requirements(row == nullptr ? Strings() : row->pins))
        hold_to(package, pin, false);
    }
  }

  void hold_to(const Distribution& package, Requirement wanted, bool must_be_there) {
    const auto& all = audit_.distributions();
    const auto installed = std::ranges::find(all, wanted.name, &Distribution::name);
    // conda has other names for many packages.
    const bool is_missing =
        installed == all.end() && must_be_there && audit_.advice().commands().installer != Installer::conda;
    if (!is_missing && (installed == all.end() || is_met_by(wanted, *installed))) return;
    wanted.marker.clear();
    found_.push_back(
        {&package, wanted,
         with_fix(Cause::python_package, Severity::warning,
                  fmt::format("{} {} needs {}, and {}", package.name, package.version, wanted.text(),
                              is_missing ? "that is not installed" : installed->version + " is installed"),
                  run_this(audit_.advice().commands().install({replacement(package, wanted)})))});
  }

  /// A companion of the framework moves to the installed framework, which everything else was chosen for.
  [[nodiscard]] std::string replacement(const Distribution& package, const Requirement& wanted) const {
    for (const plan::Companion& companion : matrix_.facts().companions) {
      const StackLibrary* library = audit_.advice().installed().find(companion.library);
      if (companion.name == package.name && matrix_.libraries.has_package(wanted.name) &&
          library != nullptr && companion.by_library_release.contains(library->version))
        return package.name + "==" + companion.by_library_release.at(library->version).text();
    }
    return wanted.text();
  }

  const Audit& audit_;
  const plan::Matrix& matrix_;
  std::vector<Misfit> found_;
};

}  // namespace

std::vector<Misfit> find_misfits(const Audit& audit, const plan::Matrix& matrix) {
  return MisfitSearch(audit, matrix).run();
}

}  // namespace envforge::audit
