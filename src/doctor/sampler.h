#pragma once

#include "host/detect.h"
#include "os/process_tree.h"

namespace envforge::doctor {

/// What a job and its GPU did during one interval.
struct Sample {
  double seconds = 0;  ///< since the watch began
  double cores = 0;
  bool moves_data = false;
  bool on_gpu = false;
  bool compiling = false;               ///< the cache of the driver's compiler has changed
  std::optional<unsigned> utilisation;  ///< of the whole GPU, in percent
  std::uint64_t used = 0;
  std::uint64_t total = 0;
  std::uint64_t others = 0;         ///< the part of `used` that is known to belong to other processes
  unsigned memory_utilisation = 0;  ///< as in host::Device
  std::optional<unsigned> power{};
  bool has_compiler = false;  ///< the driver's compiler is loaded. It stays so after its first use
};

struct Observation {
  std::vector<Sample> samples;
  std::string gpu;  ///< empty if there is none
  std::vector<host::GpuProcess>
      other_processes;        ///< the other processes on the GPU, at the time when they held the most memory
  bool can_attribute = true;  ///< the driver says which processes use the GPU
  bool has_memory_per_process =
      true;  ///< the driver says how much memory each has, which it does not on Windows
  bool ended_well = false;
  bool ended_badly = false;
};

class Sampler {
 public:
  /// `job_env` says where the job's compile cache is, and which GPUs it may use. This forks, so make the
  /// sampler before the job starts.
  Sampler(const Environ& env, const Environ& job_env, std::chrono::milliseconds interval);

  /// Takes one sample. Returns false once the process has ended.
  bool sample(unsigned pid);
  [[nodiscard]] const Observation& observation() const { return observation_; }
  /// The job's processes at the last sample, with the first one first.
  [[nodiscard]] std::vector<unsigned> pids() const {
    return before_ ? before_->pids : std::vector<unsigned>();
  }
  [[nodiscard]] double seconds() const;

 private:
  [[nodiscard]] host::Device choose_gpu(const std::vector<host::Device>& devices,
                                        const ProcessTree& tree) const;
  void follow(const host::Device& device);
  void note_memory_before(const ProcessTree& tree);
  void read_gpu(const ProcessTree& tree, Sample& sample);
  [[nodiscard]] std::uint64_t cache_stamp() const;

  fs::path root_;
  Environ job_env_;
  fs::path cache_;
  host::NvmlWatcher nvml_;
  Observation observation_;
  std::optional<ProcessTree> before_;
  std::chrono::steady_clock::time_point start_;
  double then_ = 0;
  std::uint64_t cache_then_;
  std::uint64_t most_of_others_ = 0;
  std::map<std::string, std::uint64_t>
      used_before_;          ///< by UUID, the memory that was in use before the job came
  std::string uuid_;         ///< of the GPU that is being sampled
  bool was_listed_ = false;  ///< the driver has named the job among the processes of a GPU
};

}  // namespace envforge::doctor
