// Samples the Python stacks of a job and of all its processes, with py-spy.
#pragma once

#include <optional>

#include "doctor/stacks.h"
#include "os/side_process.h"

namespace envforge::doctor {

/// py-spy writes its samples only when it ends. So it is run again and again, for a few seconds each time. It
/// never stops the job.
class StackSampler {
 public:
  StackSampler(fs::path program, fs::path work, const Environ& env);

  /// Gives a job that is yet to start the variables with which its stacks can be read.
  void prepare(Environ& job_env) const;
  /// Call it with each sample of the job. `pids` are its processes, with the first one first.
  void sample(const std::vector<unsigned>& pids, double seconds);
  /// Takes the last samples.
  void finish(double seconds);

  [[nodiscard]] const Stacks& stacks() const { return stacks_; }

 private:
  void collect(double seconds);
  void note_ranks(const std::vector<unsigned>& pids);
  void note_open_files(const std::vector<unsigned>& pids);
  [[nodiscard]] std::string ptrace_scope() const;
  [[nodiscard]] std::string reason_for_failure() const;

  fs::path program_;
  fs::path work_;
  Environ env_;
  Strings rank_variables_;
  Stacks stacks_;
  std::optional<StackReader> reader_;
  std::optional<SideProcess> running_;
  double started_ = 0;
  double next_start_ = 0;
  bool is_denied_ = false;
  std::vector<unsigned> known_pids_;
  std::map<fs::path, bool> is_on_network_;  ///< by folder
  std::set<fs::path> network_files_;
};

}  // namespace envforge::doctor
