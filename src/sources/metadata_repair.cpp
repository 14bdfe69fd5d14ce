#include "sources/metadata_repair.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "home/scratch.h"
#include "os/disk.h"
#include "sources/unavailable.h"

namespace envforge::sources {

namespace {

/// Unpacking a wheel runs none of its code.
std::string download_metadata(const Clients& clients, const PipProblem& problem, const FixedMetadata& blank,
                              const fs::path& interpreter) {
  const Scratch work(clients.home().scratch());
  disk::write_new(work.path() / "uv.toml", format_metadata({blank}));
  Strings arguments{"install",
                    "--quiet",
                    "--no-deps",
                    "--only-binary",
                    ":all:",
                    "--python",
                    interpreter,
                    "--python-platform",
                    problem.platform.uv_name(),
                    "--target",
                    "wheel",
                    blank.name + "==" + blank.version};
  if (const ProcessResult finished =
          clients.uv(arguments, work.path(), problem.indexes.search_order(clients, work.path()));
      !finished.ok())
    throw failure(fmt::format("the metadata of {} {} is invalid, and uv could not fetch it:\n{}", blank.name,
                              blank.version, error_output(finished)),
                  "ask for another version of it");
  for (const std::string& name : names_in(work.path() / "wheel")) {
    if (name.ends_with(".dist-info")) return read_file(work.path() / "wheel" / name / "METADATA");
  }
  return {};
}

}  // namespace

FixedMetadata repair_metadata(const Clients& clients, const PipProblem& problem, const std::string& release,
                              const fs::path& interpreter) {
  FixedMetadata fixed{release.substr(0, release.find('=')), release.substr(release.rfind('=') + 1)};
  for (const std::string& line : split(download_metadata(clients, problem, fixed, interpreter), '\n')) {
    if (trim(line).empty()) break;
    std::string value(trim(line.substr(line.find(':') + 1)));
    if (line.starts_with("Provides-Extra:")) fixed.extras.push_back(value);
    if (!line.starts_with("Requires-Dist:")) continue;
    const std::string name = manifest::package_name(value);
    // A lower bound from before PEP 440, such as pytz>=2011k, says nearly the same without its letter.
    RE2::GlobalReplace(&value, R"((>= *[0-9.]*[0-9])[d-z]\b)", R"(\1)");
    const auto override = std::ranges::find(problem.overrides, name, &manifest::Requirement::name);
    if (override != problem.overrides.end()) {
      fixed.requirements.push_back(name + value.substr(std::min(value.find(';'), value.size())));
    } else if (manifest::parse_requirement(value)) {
      fixed.requirements.push_back(value);
    } else {
      throw Unavailable(
          Unavailable::Reason::no_solution,
          fmt::format("{} {} has a requirement that is not valid: `{}`", fixed.name, fixed.version, value),
          fmt::format(
              "say what was meant with `overrides: [\"{}>=VERSION\"]`; if a second package has run into "
              "that line, add it to `pip`",
              name));
    }
  }
  return fixed;
}

}  // namespace envforge::sources
