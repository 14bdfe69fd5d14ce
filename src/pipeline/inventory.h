// The use cases that say what is installed and how envforge is set up. They change nothing.
#pragma once

#include "check/report.h"
#include "home/config.h"
#include "pipeline/workspace.h"
#include "prefix/contents.h"

namespace envforge::pipeline {

Strings environment_names(Workspace& workspace);

struct GenerationSummary {
  unsigned number = 0;
  std::string stack_summary;
  Stack stack;
  Platform platform;
  check::Verdict verdict = check::Verdict::unchecked;
};

struct ListedEnvironment {
  std::string name;
  fs::path path;
  GenerationSummary current{};
  std::optional<std::string> drift_notice{};
  std::optional<std::string> error{};  ///< why it cannot be read
};

struct EnvironmentList {
  fs::path home;
  std::vector<ListedEnvironment> environments{};
};

/// Without `with_stacks` no lock is read, and only the summary of each stack is filled in.
EnvironmentList list_environments(Workspace& workspace, bool with_stacks);

struct EnvironmentInfo {
  fs::path path;
  fs::path python;  ///< empty if it has none
  fs::path prefix;  ///< empty unless it was made with --prefix
  fs::path modules;
  GenerationSummary current;
  lock::Entry entry;
  host::Host planned_for;
  std::string notes;
  std::vector<prefix::PackageChange> by_hand;
  std::vector<GenerationSummary> generations{};
};

EnvironmentInfo describe_environment(Workspace& workspace, const std::string& name);

struct Configuration {
  std::vector<std::pair<std::string, Setting>> settings;
  std::vector<fs::path> files;
};

Configuration read_configuration(Workspace& workspace);

}  // namespace envforge::pipeline
