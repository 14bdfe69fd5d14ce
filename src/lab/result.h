// One machine's output of `check --json`.
#pragma once

#include "check/report.h"
#include "lab/gpu_figures.h"
#include "model/package.h"
#include "util/date.h"

namespace envforge::lab {

struct Result {
  /// Only an answer has a verdict.
  enum class State { answered, unreadable, no_answer, outdated };

  struct Fault {
    std::string message;
    std::string fix;
  };

  std::string file{};  ///< its name without the ending
  std::string host{};
  State state = State::unreadable;
  check::Verdict verdict = check::Verdict::unchecked;
  std::optional<Time> time{};  ///< absent in the results of earlier releases
  std::string gpu{};
  std::string driver{};
  std::string forward_compat{};  ///< the release of NVIDIA's package that the check ran through
  std::string cause{};           ///< the first error
  std::vector<Fault> faults{};
  double images_per_second = 0;            ///< of its slowest GPU; zero if none was tested
  std::map<std::string, double> speeds{};  ///< the slowest of each model
  Strings unused_gpus{};                   ///< those that did not pass, in a check that did
  std::vector<GpuFigures> gpus{};

  std::string environment{};
  std::string stack{};
  std::string manifest{};
  std::string entry{};
  /// Those of its stack. The summary would not do, since its wording may differ between releases.
  Strings versions{};
  Strings by_hand{};
  std::optional<std::vector<InstalledPackage>> packages{};  ///< absent if the result does not list them
  Strings from_shared_store{};                              ///< the keys of those entries

  [[nodiscard]] std::string verdict_name() const;
  [[nodiscard]] bool ok() const {
    return state == State::answered &&
           (verdict == check::Verdict::passed || verdict == check::Verdict::not_tested);
  }
};

/// Reads the files, and the .json files of any folders. A file that holds no result gives one that says so.
std::vector<Result> read_results(const Strings& paths);
/// Containers and cloned machines share a name. Each of those gets its file's name too.
void name_apart(std::vector<Result>& results);

}  // namespace envforge::lab
