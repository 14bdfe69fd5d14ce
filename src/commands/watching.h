// Runs or follows the job of `watch`, and samples it.
#pragma once

#include "doctor/places.h"
#include "generation/environment.h"
#include "workspace/fetching.h"
#include "workspace/workspace.h"

namespace envforge {

struct WatchOptions {
  std::optional<Environment> environment;  ///< the one to run in
  Strings command;                         ///< empty to watch `pid`, which is running already
  unsigned pid = 0;
  std::chrono::seconds duration{};  ///< how long to watch `pid`; zero for as long as it runs
  std::chrono::milliseconds interval{};
  bool output_to_stderr = false;
  bool cpu_only = false;
  SourceOptions sources{};                                      ///< where py-spy comes from
  std::function<void(const doctor::Observation&)> on_sample{};  ///< called while `pid` is watched
};

struct Watched {
  doctor::Observation observation;
  doctor::WatchVerdict verdict;  ///< its findings include those of `places`
  doctor::Stacks stacks;
  doctor::Places places;
  std::optional<int> status;  ///< the command's exit status
};

Watched watch_job(Workspace& workspace, const WatchOptions& options);

}  // namespace envforge
