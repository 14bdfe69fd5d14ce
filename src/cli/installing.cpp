#include "cli/installing.h"

#include <fmt/format.h>

#include "home/config.h"

namespace envforge::cli {

using Result = pipeline::Installed::Result;

check::Options checking_from(const Arguments& arguments) {
  check::Options options;
  options.timeout =
      std::chrono::seconds(arguments.number("--timeout", static_cast<unsigned>(options.timeout.count())));
  options.require_gpu = arguments.has("--require-gpu");
  return options;
}

pipeline::InstallOptions installing_from(const Arguments& arguments) {
  if (arguments.has("--no-check") && arguments.has("--require-gpu"))
    throw bad_input("--no-check and --require-gpu exclude each other", "drop one of them");
  pipeline::InstallOptions options;
  if (arguments.has("--no-check")) options.check = pipeline::InstallOptions::Check::never;
  options.checking = checking_from(arguments);
  options.force = arguments.has("--force");
  options.dry_run = arguments.has("--dry-run");
  options.jobs = std::max(1U, arguments.number("-j,--jobs", usable_cores()));
  options.drop_extras = arguments.has("--drop-extras");
  return options;
}

sources::Locations locations_from(const Arguments& arguments, const Environ& env,
                                  const prefix::Generation* generation, const fs::path& being_filled) {
  std::string mirror = arguments.get("--mirror", find_setting(env, "mirror").value);
  if (!mirror.empty() && real_path(mirror) == being_filled) mirror.clear();
  sources::Locations locations =
      sources::Locations::from(env, mirror == "none" ? "" : mirror, arguments.has("--offline"));
  if (mirror.empty() && generation != nullptr) locations.mirror = generation->record().mirror;
  return locations;
}

std::string format_installed(const prefix::Environment& environment, const pipeline::Installed& installed) {
  const std::string& name = environment.name();
  const std::string report = installed.report ? format_report(*installed.report) : "";
  if (installed.result == Result::rejected) {
    return report + fmt::format("{} was {}. To install it all the same, add --force.\n", name,
                                environment.current() ? "left as it was" : "not created");
  }
  if (installed.result == Result::pending) return name + " would be built; nothing was changed.\n";
  if (installed.result == Result::unchanged)
    return report +
           fmt::format("{} is up to date (generation {}): nothing changed.\n", name, installed.generation);
  const std::string state =
      installed.report ? (installed.failed_check() ? ", although its check failed" : "") : ", not checked";
  return report + fmt::format("{} is ready (generation {}{}).\n", name, installed.generation, state);
}

Json installed_json(const prefix::Environment& environment, const plan::Stack& stack,
                    const pipeline::Installed& installed) {
  Json steps = Json::array();
  for (const auto& [step, why] : installed.steps)
    steps.push_back({{"name", step}, {"runs", !why.empty()}, {"reason", text_or_null(why)}});
  return {{"ok", exit_of(installed) == Exit::done},
          {"name", environment.name()},
          {"path", environment.path().string()},
          {"changed", installed.result == Result::switched || installed.result == Result::pending},
          {"steps", steps},
          {"generation", installed.generation == 0 ? Json() : Json(installed.generation)},
          {"stack", stack_json(stack)},
          {"check", installed.report ? to_json(*installed.report) : Json()}};
}

Exit exit_of(const pipeline::Installed& installed) {
  return installed.failed_check() && installed.result != Result::switched ? Exit::check_failed : Exit::done;
}

}  // namespace envforge::cli
