#include "resolve/metadata_repair.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "model/wheel_metadata.h"

namespace envforge {

Result<FixedMetadata> repair_metadata(Solver& solver, const PipProblem& problem, const std::string& release) {
  FixedMetadata fixed{release.substr(0, release.find('=')), release.substr(release.rfind('=') + 1)};
  const std::string metadata = solver.wheel_metadata(problem, fixed);
  fixed.extras = metadata_values(metadata, "Provides-Extra");
  for (std::string value : metadata_values(metadata, "Requires-Dist")) {
    const std::string name = manifest::package_name(value);
    // A lower bound from before PEP 440, such as pytz>=2011k, says nearly the same without its letter.
    RE2::GlobalReplace(&value, R"((>= *[0-9.]*[0-9])[d-z]\b)", R"(\1)");
    const auto override = std::ranges::find(problem.overrides, name, &manifest::Requirement::name);
    if (override != problem.overrides.end()) {
      fixed.requirements.push_back(name + value.substr(std::min(value.find(';'), value.size())));
    } else if (manifest::parse_requirement(value)) {
      fixed.requirements.push_back(value);
    } else {
      return does_not_fit(
          fmt::format("{} {} has a requirement that is not valid: `{}`", fixed.name, fixed.version, value),
          fmt::format("say what was meant with `overrides: [\"{}>=VERSION\"]`; if that line holds a second "
                      "package too, add that one to `pip`",
                      name));
    }
  }
  return fixed;
}

}  // namespace envforge
