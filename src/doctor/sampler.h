#pragma once

#include "host/detect.h"
#include "os/process_tree.h"

namespace envforge::doctor {

/// A job and its GPU over one interval.
struct Sample {
  double seconds = 0;  ///< since the watch began
  double cores = 0;
  bool moves_data = false;
  bool on_gpu = false;
  bool compiling = false;               ///< the driver's compiler is loaded, or its cache is growing
  std::optional<unsigned> utilisation;  ///< of the whole GPU, in percent
  std::uint64_t used = 0;
  std::uint64_t total = 0;
  std::uint64_t others = 0;  ///< of `used`, what is known not to be the job's
};

struct Observation {
  std::vector<Sample> samples;
  std::string gpu;                       ///< empty if there is none
  std::vector<host::GpuProcess> rivals;  ///< the other processes, when they held most
  bool can_attribute = true;             ///< the driver says which processes use the GPU
  bool ended_well = false;
};

class Sampler {
 public:
  /// `job_env` says where the job's compile cache is. Make it before the job starts: it forks.
  Sampler(const Environ& env, const Environ& job_env, std::chrono::milliseconds interval);

  /// False once the process has ended.
  bool sample(unsigned pid);
  [[nodiscard]] const Observation& observation() const { return observation_; }

 private:
  void read_gpu(const ProcessTree& tree, Sample& sample);
  [[nodiscard]] std::uint64_t cache_stamp() const;

  fs::path root_;
  fs::path cache_;
  host::NvmlWatcher nvml_;
  Observation observation_;
  std::optional<ProcessTree> before_;
  std::chrono::steady_clock::time_point start_;
  double then_ = 0;
  std::uint64_t cache_then_;
  std::uint64_t most_of_others_ = 0;
  std::string uuid_;  ///< of the GPU that the job was last seen on
};

}  // namespace envforge::doctor
