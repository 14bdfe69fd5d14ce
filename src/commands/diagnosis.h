#pragma once

#include "audit/audit.h"
#include "doctor/forum_report.h"
#include "doctor/python.h"
#include "model/stack.h"
#include "site/site.h"
#include "workspace/hosts.h"
#include "workspace/workspace.h"

namespace envforge {

/// Whatever is left empty is not examined. The host always is.
struct DoctorOptions {
  std::string name;
  std::string python;
  std::string log;  ///< a file, or `-` for the standard input
  HostOptions hosts;
  std::string text{};     ///< it takes the place of a log's file
  std::string project{};  ///< the environment of the project that the user is in

  [[nodiscard]] bool has_log() const { return !log.empty() || !text.empty(); }

  [[nodiscard]] bool has_installation() const { return !name.empty() || !python.empty(); }
  /// A log may come from another machine, so then this host counts only if the log's paths lead here.
  [[nodiscard]] bool is_log_alone() const { return has_log() && !has_installation(); }
};

struct Diagnosis {
  host::Host host;
  std::optional<Stack> stack;
  Findings findings;  ///< the most likely cause first
  Findings host_findings;
  std::vector<doctor::FrameworkBuild> frameworks;
  Strings unexplained;
  StringMap facts;            ///< what the log says of its machine and its stack
  std::string next_command;   ///< its output would decide between the causes
  bool driver_works = false;  ///< this machine was examined, and its GPUs answer
  fs::path environment;       ///< the one that was given, or that the log points to; it may be empty
  std::optional<audit::Report> audit;
  site::Site site;  ///< empty if only a log was examined, or another host
};

Diagnosis diagnose(Workspace& workspace, const DoctorOptions& options);

/// Writes a page for a bug tracker around these texts, without names and secrets.
void write_forum_report(Workspace& workspace, const fs::path& file, const doctor::ReportTexts& texts);

}  // namespace envforge
