#include "cli/output/installed.h"

#include <fmt/format.h>

#include "cli/output/render.h"

namespace envforge::cli {

std::string format_installed(const pipeline::Installed& installed, bool with_differences) {
  using Result = pipeline::Installed::Result;
  const std::string& name = installed.name;
  const std::string report = (with_differences ? format_differences(installed.differences) : "") +
                             (installed.report ? format_report(*installed.report) : "");
  if (installed.result == Result::rejected) {
    return report + fmt::format("{} was {}. To install it anyway, add --force.\n", name,
                                installed.existed ? "left as it was" : "not created");
  }
  if (installed.result == Result::pending) return report + name + " would be built; nothing was changed.\n";
  if (installed.result == Result::unchanged)
    return report +
           fmt::format("{} is up to date (generation {}): nothing changed.\n", name, installed.generation);
  const std::string state =
      installed.report ? (installed.failed_check() ? ", although its check failed" : "") : ", not checked";
  return report + fmt::format("{} is ready (generation {}{}).\n", name, installed.generation, state);
}

Json installed_json(const pipeline::Installed& installed) {
  using Result = pipeline::Installed::Result;
  Json steps = Json::array();
  for (const auto& [step, reason] : installed.steps)
    steps.push_back(
        {{"name", step}, {"runs", reason.has_value()}, {"reason", reason ? Json(*reason) : Json()}});
  return {{"ok", installed.ok()},
          {"name", installed.name},
          {"path", installed.path.string()},
          {"changed", installed.result == Result::switched || installed.result == Result::pending},
          {"steps", steps},
          {"differences", differences_json(installed.differences)},
          {"generation", installed.generation == 0 ? Json() : Json(installed.generation)},
          {"stack", check::to_json(installed.stack, installed.platform)},
          {"check", installed.report ? to_json(*installed.report) : Json()}};
}

}  // namespace envforge::cli
