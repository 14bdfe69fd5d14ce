#include "pipeline/inventory.h"

#include <fmt/format.h>

#include "activate/drift.h"
#include "activate/launch.h"
#include "check/report_json.h"
#include "pipeline/generations.h"

namespace envforge::pipeline {

namespace {

GenerationSummary summarise(const prefix::Generation& generation, bool with_stack) {
  const lock::Entry entry = with_stack ? generation.entry() : lock::Entry();
  return {generation.number(), generation.record().stack, entry.choice.stack, entry.platform,
          check::stored_verdict(generation.check_path())};
}

}  // namespace

Strings environment_names(Workspace& workspace) {
  return prefix::Environment::names(workspace.home());
}

EnvironmentList list_environments(Workspace& workspace, bool with_stacks) {
  EnvironmentList list{workspace.home().root()};
  activate::DriftDetector drift(workspace.env());
  for (const std::string& name : environment_names(workspace)) {
    const prefix::Environment environment(workspace.home(), name);
    ListedEnvironment& listed = list.environments.emplace_back(ListedEnvironment{name, environment.path()});
    try {
      const prefix::Generation current = environment.require_current();
      std::ignore = activate::read_launch(current.root());
      listed.current =
          summarise(current, with_stacks || current.record().state == prefix::Record::State::lost);
      listed.drift_notice = drift.notice(current.root(), name);
    } catch (const Error& error) {
      // One unreadable environment must not hide the others.
      listed.error = error.what();
    }
  }
  return list;
}

EnvironmentInfo describe_environment(Workspace& workspace, const std::string& name) {
  const prefix::Environment environment(workspace.home(), name);
  const HeldGeneration held = hold_current(environment);
  const prefix::Generation& current = held.generation;
  std::ignore = activate::read_launch(current.root());
  const lock::Entry entry = current.entry();
  EnvironmentInfo info{environment.path(),
                       entry.choice.stack.python.empty() ? fs::path() : environment.path() / "bin/python",
                       environment.prefix(),
                       workspace.home().modules(),
                       summarise(current, true),
                       entry,
                       stored_host(current, workspace.matrix()),
                       stored_manifest(current, workspace.matrix()).notes,
                       prefix::package_changes(current)};
  for (const prefix::Generation& generation : environment.generations()) {
    try {
      if (generation.is_complete()) info.generations.push_back(summarise(generation, true));
    } catch (const Error& error) {
      workspace.frontend().warn(
          fmt::format("generation {} is left out, as {}", generation.number(), error.what()));
    }
  }
  warn_of_drift(workspace, name, current);
  return info;
}

Configuration read_configuration(Workspace& workspace) {
  Configuration configuration{{}, config_files(workspace.env())};
  for (const std::string& name : setting_names()) {
    Setting setting = find_setting(workspace.env(), name);
    setting.value = name == "home" ? workspace.home().root().string() : redact(setting.value);
    configuration.settings.emplace_back(name, setting);
  }
  return configuration;
}

}  // namespace envforge::pipeline
