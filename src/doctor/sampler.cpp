#include "doctor/sampler.h"

#include <utility>

namespace envforge::doctor {

namespace {

bool belongs_to(const ProcessTree& tree, const host::GpuProcess& process) {
  return std::ranges::find(tree.pids, process.pid) != tree.pids.end();
}

/// The memory that the job has on a GPU. It is zero only if the job is not there.
std::uint64_t share_of(const ProcessTree& tree, const host::Device& device) {
  std::uint64_t bytes = 0;
  for (const host::GpuProcess& process : device.processes) {
    if (belongs_to(tree, process)) bytes += std::max<std::uint64_t>(process.bytes, 1);
  }
  return bytes;
}

}  // namespace

Sampler::Sampler(const Environ& env, const Environ& job_env, std::chrono::milliseconds interval)
    : root_(host::system_root(env)),
      job_env_(job_env),
      cache_(job_env.contains("CUDA_CACHE_PATH") ? job_env.at("CUDA_CACHE_PATH")
                                                 : host::usual_compile_cache(job_env)),
      nvml_(host::nvml_libraries(env), interval),
      start_(std::chrono::steady_clock::now()),
      cache_then_(cache_stamp()) {
  observation_.can_attribute = !host::is_wsl2(root_);
}

/// The driver rewrites the index for each kernel that it compiles.
std::uint64_t Sampler::cache_stamp() const {
  return may_list(cache_) ? status_of(cache_ / "index").size + status_of(cache_).modified : 0;
}

host::Device Sampler::choose_gpu(const std::vector<host::Device>& devices, const ProcessTree& tree) const {
  // Some frameworks open every GPU, and work only on the one where they hold the most memory.
  const auto weight = [&](const host::Device& device) {
    return share_of(tree, device) * (device.uuid == uuid_ ? 2 : 1);
  };
  if (const auto most = std::ranges::max_element(devices, {}, weight); weight(*most) > 0) return *most;
  const auto last = std::ranges::find(devices, uuid_, &host::Device::uuid);
  if (was_listed_ && last != devices.end()) return *last;

  std::vector<host::Device> visible = host::visible_devices(devices, job_env_);
  if (visible.empty()) visible = devices;
  // In a container the driver does not name the job, so the busiest GPU is the best guess.
  if (tree.has_context) return std::ranges::max(visible, {}, &host::Device::utilisation);
  // A neighbour is in the way of a job that has yet to choose only if no GPU is free.
  return std::ranges::max(visible, {}, &host::Device::free_memory);
}

/// What others held on another GPU has nothing to do with this job.
void Sampler::follow(const host::Device& device) {
  observation_.gpu = device.gpu.name;
  if (std::exchange(uuid_, device.uuid) == device.uuid) return;
  for (Sample& sample : observation_.samples) {
    sample.others = sample.used = sample.total = 0;
    if (!sample.on_gpu) sample.utilisation.reset();
  }
  observation_.other_processes.clear();
  most_of_others_ = 0;
}

void Sampler::read_gpu(const ProcessTree& tree, Sample& sample) {
  const std::vector<host::Device>& devices = nvml_.latest().devices;
  if (devices.empty()) return;
  const host::Device device = choose_gpu(devices, tree);
  follow(device);
  const bool listed = share_of(tree, device) > 0;
  was_listed_ = was_listed_ || listed;
  sample.memory_utilisation = device.memory_utilisation;
  sample.power = device.power;
  sample.on_gpu = listed || tree.has_context;
  sample.utilisation = device.utilisation;
  sample.total = device.memory;
  sample.used = device.memory - device.free_memory;

  std::vector<host::GpuProcess> other_processes;
  for (const host::GpuProcess& process : device.processes) {
    observation_.has_memory_per_process = observation_.has_memory_per_process && process.bytes > 0;
    // In a container the driver gives the host's numbers, and one of those may be the job's own.
    if (belongs_to(tree, process) || (tree.has_context && !was_listed_)) continue;
    sample.others += process.bytes;
    other_processes.push_back(process);
  }
  std::uint64_t& used_before = used_before_[device.uuid];
  used_before = std::min(used_before, sample.used);
  if (sample.others == 0) sample.others = used_before;
  if (sample.others <= most_of_others_) return;
  most_of_others_ = sample.others;
  for (host::GpuProcess& process : other_processes) process.name = process_name(root_ / "proc", process.pid);
  observation_.other_processes = std::move(other_processes);
}

/// Where the driver does not say what each process holds, this is all that is known to belong to others.
void Sampler::note_memory_before(const ProcessTree& tree) {
  for (const host::Device& device : nvml_.first().devices) {
    const bool is_counted =
        std::ranges::any_of(device.processes, [](const auto& each) { return each.bytes > 0; });
    if (!tree.has_context && share_of(tree, device) == 0 && !is_counted)
      used_before_[device.uuid] = device.memory - device.free_memory;
  }
}

double Sampler::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

bool Sampler::sample(unsigned pid) {
  const fs::path proc = present(root_ / "proc" / std::to_string(pid) / "stat") ? root_ / "proc" : "/proc";
  ProcessTree tree = read_process_tree(proc, pid);
  if (tree.pids.empty()) return false;
  Sample sample;
  sample.seconds = seconds();
  const std::uint64_t cache_now = cache_stamp();
  if (before_) {
    sample.cores =
        std::max(0.0, tree.cpu_seconds - before_->cpu_seconds) / std::max(sample.seconds - then_, 0.001);
    // A progress bar or a kernel's heartbeat moves a few bytes.
    sample.moves_data = tree.waits_for_disk || tree.bytes_moved > before_->bytes_moved + 4096;
    sample.compiling = cache_now != cache_then_;
    sample.has_compiler = tree.has_compiler;
    read_gpu(tree, sample);
    observation_.samples.push_back(sample);
  } else {
    note_memory_before(tree);
  }
  before_ = std::move(tree);
  then_ = sample.seconds;
  cache_then_ = cache_now;
  return true;
}

}  // namespace envforge::doctor
