#include "doctor/sampler.h"

namespace envforge::doctor {

Sampler::Sampler(const Environ& env, const Environ& job_env, std::chrono::milliseconds interval)
    : root_(host::system_root(env)),
      cache_(job_env.contains("CUDA_CACHE_PATH") ? job_env.at("CUDA_CACHE_PATH")
                                                 : value_of(job_env, "HOME") + "/.nv/ComputeCache"),
      nvml_(host::nvml_libraries(env), interval),
      start_(std::chrono::steady_clock::now()),
      cache_then_(cache_stamp()) {
  observation_.can_attribute = !host::is_wsl2(root_);
}

/// The driver rewrites the index for each kernel that it compiles.
std::uint64_t Sampler::cache_stamp() const {
  return may_list(cache_) ? status_of(cache_ / "index").size + status_of(cache_).modified : 0;
}

void Sampler::read_gpu(const ProcessTree& tree, Sample& sample) {
  const std::vector<host::Device>& devices = nvml_.latest().devices;
  const auto is_ours = [&](const host::GpuProcess& process) {
    return std::ranges::find(tree.pids, process.pid) != tree.pids.end();
  };
  const auto interest = [&](const host::Device& device) {
    return std::tuple(std::ranges::any_of(device.processes, is_ours), device.uuid == uuid_,
                      device.utilisation);
  };
  if (devices.empty()) return;
  const host::Device& device = *std::ranges::max_element(devices, {}, interest);
  const bool listed = std::ranges::any_of(device.processes, is_ours);
  if (listed) uuid_ = device.uuid;
  observation_.gpu = device.gpu.name;
  sample.on_gpu = listed || tree.has_context;
  sample.utilisation = device.utilisation;
  sample.total = device.memory;
  sample.used = device.memory - device.free_memory;

  // In a container the driver gives the host's numbers, and one of those may be the job's own.
  if (tree.has_context && uuid_.empty()) return;
  std::vector<host::GpuProcess> other_processes;
  for (host::GpuProcess process : device.processes) {
    if (is_ours(process)) continue;
    sample.others += process.bytes;
    process.name = trim(try_read_file(root_ / "proc" / std::to_string(process.pid) / "comm").value_or(""));
    other_processes.push_back(std::move(process));
  }
  if (sample.others > most_of_others_) observation_.other_processes = std::move(other_processes);
  most_of_others_ = std::max(most_of_others_, sample.others);
}

bool Sampler::sample(unsigned pid) {
  const fs::path proc = present(root_ / "proc" / std::to_string(pid) / "stat") ? root_ / "proc" : "/proc";
  ProcessTree tree = read_process_tree(proc, pid);
  if (tree.pids.empty()) return false;
  Sample sample;
  sample.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  const std::uint64_t cache_now = cache_stamp();
  if (before_) {
    sample.cores =
        std::max(0.0, tree.cpu_seconds - before_->cpu_seconds) / std::max(sample.seconds - then_, 0.001);
    // A progress bar or a kernel's heartbeat moves a few bytes.
    sample.moves_data = tree.waits_for_disk || tree.bytes_moved > before_->bytes_moved + 4096;
    sample.compiling = tree.has_compiler || cache_now != cache_then_;
    read_gpu(tree, sample);
    observation_.samples.push_back(sample);
  }
  before_ = std::move(tree);
  then_ = sample.seconds;
  cache_then_ = cache_now;
  return true;
}

}  // namespace envforge::doctor
