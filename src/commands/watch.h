#pragma once

#include "doctor/verdict.h"
#include "workspace/workspace.h"

namespace envforge {

struct WatchOptions {
  std::string name;  ///< the environment to run in; empty for none
  Strings command;   ///< empty to watch `pid`, which is running already
  unsigned pid = 0;
  std::chrono::seconds duration{};  ///< how long to watch `pid`; zero for as long as it runs
  std::chrono::milliseconds interval{};
  bool output_to_stderr = false;
  std::function<void(const doctor::Observation&)> on_sample{};  ///< called while `pid` is watched
};

struct Watched {
  doctor::Observation observation;
  doctor::WatchVerdict verdict;
  std::optional<int> status;  ///< the command's exit status
};

Watched watch(Workspace& workspace, const WatchOptions& options);

}  // namespace envforge
