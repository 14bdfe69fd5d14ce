#include "doctor/stack_sampler.h"

#include <fmt/format.h>

#include "host/detect.h"
#include "os/disk.h"
#include "os/mounts.h"
#include "os/open_folder.h"
#include "os/process_tree.h"
#include "os/system.h"
#include "util/resources.h"
#include "util/yaml_tables.h"

namespace envforge::doctor {

namespace {

constexpr const char* samples_per_second = "25";
constexpr std::uint64_t largest_small_file = std::uint64_t{4} << 20U;
constexpr std::size_t many_files = 5;

fs::path folder_of_process(unsigned pid) {
  return fs::path("/proc") / std::to_string(pid);
}

bool may_read_memory_of(unsigned pid) try {
  std::ignore = File::open(folder_of_process(pid) / "mem");
  return true;
} catch (const Error&) {
  return !present(folder_of_process(pid) / "cwd") || variables_of_process(pid).empty();
}

}  // namespace

StackSampler::StackSampler(fs::path program, fs::path work, const Environ& env)
    : program_(std::move(program)),
      work_(std::move(work)),
      env_(env),
      rank_variables_(yaml::builtin("manifests/watch/stacks.yaml")["rank_variables"].texts()) {}

std::string StackSampler::ptrace_scope() const {
  return std::string(
      trim(try_read_file(host::system_root(env_) / "proc/sys/kernel/yama/ptrace_scope").value_or("")));
}

void StackSampler::prepare(Environ& job_env) const {
  // At 1, as on Ubuntu, a process can be read only by its ancestors, and by those whom it names itself.
  if (ptrace_scope() != "1") return;
  disk::write_new(work_ / "python/sitecustomize.py", resource("templates/watch/sitecustomize.py"));
  const std::string before = value_of(job_env, "PYTHONPATH");
  job_env["PYTHONPATH"] = (work_ / "python").string() + (before.empty() ? "" : ":" + before);
  job_env["ENVFORGE_WATCHER"] = std::to_string(process_id());
}

void StackSampler::sample(const std::vector<unsigned>& pids, double seconds) try {
  if (pids.empty()) return;
  note_ranks(pids);
  note_open_files(pids);
  if (running_ && running_->has_ended()) collect(seconds);
  if (running_ || seconds < next_start_) return;
  if (!reader_) reader_.emplace(link_target(folder_of_process(pids[0]) / "cwd").string());
  is_denied_ = !may_read_memory_of(pids[0]);
  // Each start costs a tenth of a second for each process, so a longer job gets longer windows.
  const auto length = static_cast<unsigned>(std::clamp(seconds / 2, 3.0, 20.0));
  disk::remove(work_ / "profile.json");
  running_.emplace(
      Strings{program_, "record", "--pid", std::to_string(pids[0]), "--subprocesses", "--nonblocking",
              "--idle", "--full-filenames", "--rate", samples_per_second, "--duration",
              std::to_string(length), "--format", "speedscope", "--output", work_ / "profile.json"},
      env_, work_ / "log");
  started_ = seconds;
} catch (const Error& error) {
  // The job goes on without us.
  stacks_.why_missing = error.what();
}

void StackSampler::collect(double seconds) {
  running_.reset();
  // A job that has no Python yet may start one later.
  if (!reader_->add(try_read_file(work_ / "profile.json").value_or(""), started_, seconds, stacks_))
    next_start_ = seconds + std::min(seconds / 4, 20.0);
}

void StackSampler::finish(double seconds) {
  if (running_) {
    running_->interrupt(std::chrono::seconds(2));
    collect(seconds);
  }
  if (!stacks_.windows.empty()) {
    stacks_.why_missing.clear();
  } else if (stacks_.why_missing.empty()) {
    stacks_.why_missing = reason_for_failure();
  }
}

std::string StackSampler::reason_for_failure() const {
  if (is_denied_ && ptrace_scope() == "1")
    return "this system lets you sample a process only from the program that started it. Start the job with "
           "`envforge watch`, or run `sudo sysctl kernel.yama.ptrace_scope=0`";
  if (is_denied_)
    return "this system does not let you read that process. It may belong to another user, "
           "kernel.yama.ptrace_scope may be above 1, or a container may need `--cap-add SYS_PTRACE`";
  const std::string log = try_read_file(work_ / "log").value_or("");
  if (log.empty() || contains(log, "Wrote speedscope") || contains(log, "No python processes"))
    return "py-spy found no Python that ran long enough, or none that it knows";
  return "py-spy has failed: " + last_lines(log, 2);
}

void StackSampler::note_ranks(const std::vector<unsigned>& pids) {
  for (const unsigned pid : pids) {
    if (std::ranges::count(known_pids_, pid) > 0) continue;
    const StringMap variables = variables_of_process(pid);
    // A variable that we have too says nothing of this process.
    const auto name = std::ranges::find_if(rank_variables_, [&](const std::string& each) {
      return value_of(variables, each) != value_of(env_, each);
    });
    if (name != rank_variables_.end() && stacks_.ranks.size() < 10'000)
      stacks_.ranks[pid] = value_of(variables, *name);
  }
  known_pids_ = pids;
}

void StackSampler::note_open_files(const std::vector<unsigned>& pids) {
  if (is_on_network_.size() > 10'000) is_on_network_.clear();
  for (const unsigned pid : stacks_.reads_network_files ? std::vector<unsigned>() : pids) {
    const OpenFolder descriptors(folder_of_process(pid) / "fd");
    for (const std::string& name : descriptors.names_in(".")) {
      const fs::path file = link_target(descriptors.path() / name);
      if (!file.is_absolute() || starts_with_any(file.string(), {"/dev/", "/proc/", "/memfd:"}) ||
          contains(file.string(), "/lib/python"))
        continue;
      if (!is_on_network_.contains(file.parent_path()))
        is_on_network_[file.parent_path()] = mount_of(file.parent_path(), env_).is_on_network();
      if (is_on_network_[file.parent_path()] && status_of(file).size <= largest_small_file)
        network_files_.insert(file);
    }
  }
  stacks_.reads_network_files =
      network_files_.size() >= many_files + std::size_t{2} * std::min<std::size_t>(pids.size(), 8);
}

}  // namespace envforge::doctor
