#include "doctor/verdict.h"

#include <fmt/format.h>

#include <span>

#include "doctor/host_faults.h"

namespace envforge::doctor {
namespace {

using Samples = std::span<const Sample>;

constexpr std::size_t fewest_samples = 3;
constexpr double busy_from = 60;
constexpr unsigned idle_below = 3;

std::string advice_on_feeding(const Libraries& libraries) {
  std::string advice;
  for (const Library& library : libraries.all())
    advice += library.input_advice.empty() ? "" : library.input_advice + " ";
  return advice +
         "Raise the batch size: a small network on small batches cannot fill a GPU. Decode and augment on "
         "the GPU with DALI. For a closer look, use Nsight Systems: `nsys profile python train.py`";
}

template <class Measure>
double mean(Samples samples, const Measure& measure) {
  double sum = 0;
  for (const Sample& sample : samples) sum += static_cast<double>(measure(sample));
  return samples.empty() ? 0 : sum / static_cast<double>(samples.size());
}

bool gpu_is_idle(const Sample& sample) {
  // What the GPU does while the job is not on it is someone else's work.
  return !sample.on_gpu || sample.utilisation.value_or(0) < idle_below;
}

bool is_still(const Sample& sample) {
  return gpu_is_idle(sample) && sample.cores < 0.1 && !sample.moves_data;
}

/// A kernel that waits for another GPU counts as full use, but touches no memory and draws little power: 44
/// of 250 W in NCCL's issue 199, and about 70 W in its issue 968.
bool is_spinning(const Sample& sample) {
  return sample.on_gpu && sample.utilisation.value_or(0) >= 99 && sample.memory_utilisation == 0 &&
         sample.power.value_or(0) < 50 && !sample.moves_data;
}

/// The samples at the end that are `stuck`, if they are a good part of the run or a minute of it.
Samples stall_at_end(Samples samples, bool (*stuck)(const Sample&)) {
  const auto still =
      static_cast<std::size_t>(std::find_if_not(samples.rbegin(), samples.rend(), stuck) - samples.rbegin());
  const Samples tail = samples.last(still);
  const bool long_enough = still > fewest_samples &&
                           (still * 3 >= samples.size() || tail.back().seconds - tail.front().seconds >= 60);
  return long_enough ? tail : Samples();
}

/// A job that fails on a time-out or at Ctrl-C works again for a moment, while it shuts down.
Samples stall_of(const Observation& seen, bool (*stuck)(const Sample&)) {
  constexpr double longest_shutdown = 5;
  for (Samples samples = seen.samples; !samples.empty(); samples = samples.first(samples.size() - 1)) {
    if (const Samples stall = stall_at_end(samples, stuck); !stall.empty()) return stall;
    if (!seen.ended_badly || seen.samples.back().seconds - samples.back().seconds > longest_shutdown) break;
  }
  return {};
}

enum class Compiling { no, perhaps, yes };

/// Compiling keeps one core busy, and comes before the GPU's first real work. A loaded compiler alone proves
/// little, because XLA loads it to link its own kernels. The driver's cache shows when it really compiles.
Compiling is_compiling(Samples samples, Samples on_gpu) {
  const auto first_work = std::ranges::find_if_not(samples, gpu_is_idle);
  const Samples lead = samples.first(static_cast<std::size_t>(first_work - samples.begin()));
  const auto count = static_cast<std::size_t>(std::ranges::count_if(
      lead, [](const Sample& s) { return (s.compiling || s.has_compiler) && s.cores > 0.1; }));
  if (count < fewest_samples || count * 2 < (on_gpu.empty() ? lead : on_gpu).size()) return Compiling::no;
  if (static_cast<std::size_t>(std::ranges::count_if(lead, &Sample::compiling)) >= fewest_samples)
    return Compiling::yes;
  return first_work == samples.end() ? Compiling::perhaps : Compiling::no;
}

class Judge {
 public:
  Judge(const Observation& observation, const Libraries& libraries)
      : libraries_(libraries), seen_(observation), all_(observation.samples) {
    const auto first = std::ranges::find_if(all_, &Sample::on_gpu);
    on_gpu_ = all_.subspan(static_cast<std::size_t>(first - all_.begin()));
    while (!on_gpu_.empty() && !on_gpu_.back().on_gpu) on_gpu_ = on_gpu_.first(on_gpu_.size() - 1);
    verdict_.cores = mean(on_gpu_.empty() ? all_ : on_gpu_, [](const Sample& s) { return s.cores; });
    // Start-up says nothing about the training that follows it.
    const auto work = std::ranges::find_if_not(on_gpu_, gpu_is_idle);
    const Samples working =
        work == on_gpu_.end() ? on_gpu_ : on_gpu_.subspan(static_cast<std::size_t>(work - on_gpu_.begin()));
    if (!working.empty() && working.back().utilisation)
      verdict_.utilisation = mean(working, [](const Sample& s) { return s.utilisation.value_or(0); });
  }

  WatchVerdict run() {
    judge_memory();
    const Compiling compiling = is_compiling(all_, on_gpu_);
    if (compiling == Compiling::yes) {
      say(JobState::compiling, Cause::ptx_jit, Severity::warning,
          "the driver is compiling PTX while the GPU waits: this stack has no machine code for it",
          "`envforge plan` names a stack that has such code. Until then, `export "
          "CUDA_CACHE_MAXSIZE=4294967296` makes it happen only once");
    } else if (compiling == Compiling::perhaps) {
      say(JobState::compiling, Cause::harmless, Severity::info,
          "the job has loaded the driver's PTX compiler and is working on the CPU, and the GPU has not "
          "begun. It "
          "may be compiling kernels of its own, as XLA does",
          "watch a longer run. `envforge audit` says whether its packages have machine code for this GPU");
    } else if (!judge_stall()) {
      judge_use();
    }
    if (verdict_.state != JobState::busy && verdict_.state != JobState::memory_taken) note_full_memory();
    return std::move(verdict_);
  }

 private:
  void say(JobState state, Cause cause, Severity severity, std::string message, std::string fix) {
    if (verdict_.findings.empty()) verdict_.state = state;
    verdict_.findings.push_back({cause, severity, std::move(message), std::move(fix)});
  }

  void judge_memory() {
    const auto peak =
        std::ranges::max_element(all_, {}, [](const Sample& s) { return std::pair(s.others, s.used); });
    // A GPU that shares the host's memory reports no total, so nothing says that it is nearly full.
    if (peak == all_.end() || peak->others == 0 || peak->total == 0) return;
    const std::uint64_t growth =
        peak->others - std::ranges::find_if(all_, [](const Sample& s) { return s.total > 0; })->others;
    if (peak->others * 2 < peak->total && growth * 5 < peak->total &&
        (peak->others * 5 < peak->total || peak->used * 10 < peak->total * 9))
      return;
    const double since = std::ranges::find(all_, peak->others, &Sample::others)->seconds;
    say(JobState::memory_taken, Cause::out_of_memory, Severity::error,
        fmt::format(
            "another process {} {} of the GPU's {}: {}. The GPU's utilisation includes its work",
            growth * 5 >= peak->total ? fmt::format("took memory after {:.0f} s, and held", since) : "holds",
            format_bytes(peak->others), format_bytes(peak->total), other_processes()),
        "close it while you train, or choose another GPU with CUDA_VISIBLE_DEVICES; the installation is not "
        "at fault");
  }

  [[nodiscard]] std::string other_processes() const {
    Strings names;
    for (const host::GpuProcess& process : seen_.other_processes) names.push_back(describe_process(process));
    if (names.empty()) return "the driver does not name it here";
    return (seen_.has_memory_per_process || names.size() == 1 ? "" : "it is among ") + join(names, ", ");
  }

  /// What another program takes during the run looks like the job's own memory, if the driver has no figure
  /// for each.
  void note_full_memory() {
    if (seen_.has_memory_per_process ||
        std::ranges::none_of(all_, [](const Sample& s) { return s.used * 10 > s.total * 9; }))
      return;
    say(verdict_.state, Cause::out_of_memory, Severity::warning,
        "the GPU's memory was nearly full, and the driver does not say whose it is. A game or a browser may "
        "have taken it",
        "on Windows, add the column `Dedicated GPU memory` under Details in Task Manager");
  }

  bool judge_stall() {
    if (const Samples spin = stall_of(seen_, is_spinning); !spin.empty()) {
      verdict_.stall = {spin.front().seconds, spin.back().seconds};
      say(JobState::stalled, Cause::multi_gpu, Severity::warning,
          fmt::format(
              "the job seems to be deadlocked: from {:.0f} s on the GPU was at 100%, but its memory was "
              "idle{}, and the job moved no data",
              spin.front().seconds,
              spin.back().power ? fmt::format(", it drew {}% of its power limit", *spin.back().power) : ""),
          "a collective operation of NCCL that waits for another rank looks like this. `envforge check NAME "
          "--deep` tests the links between the GPUs");
      return true;
    }
    const Samples stall = stall_of(seen_, is_still);
    if (stall.empty() || (seen_.ended_well && on_gpu_.empty())) return false;
    verdict_.stall = {stall.front().seconds, stall.back().seconds};
    const bool gpu_known = on_gpu_.empty() ? seen_.can_attribute : stall.back().utilisation.has_value();
    say(JobState::stalled, Cause::timeout, Severity::warning,
        fmt::format("the job stalled: from {:.0f} s on it used no CPU and moved no data, and {}",
                    stall.front().seconds,
                    gpu_known ? "the GPU did nothing for it" : "what the GPU did is unknown"),
        "it is probably waiting for a data worker, a queue or a lock. An idle notebook looks the same. "
        "`envforge check` tests whether the installation is at fault");
    return true;
  }

  void judge_use() {
    if (all_.size() < fewest_samples && on_gpu_.empty() && !seen_.gpu.empty()) {
      say(JobState::unknown, Cause::harmless, Severity::info, "the job was too short to judge",
          "watch a longer run, or lower --interval");
    } else if (on_gpu_.empty() && (seen_.can_attribute || seen_.gpu.empty())) {
      say(JobState::never_used, Cause::gpu_hidden, Severity::error,
          fmt::format("the GPU was never used{}; the job kept {:.1f} CPU cores busy",
                      seen_.gpu.empty() ? ", because this machine shows none" : "", verdict_.cores),
          "`envforge doctor NAME` or `envforge doctor --python EXE` says whether the framework can reach it; "
          "if so, move the model "
          "and the data to it");
    } else if (!verdict_.utilisation || (!seen_.can_attribute && *verdict_.utilisation == 0)) {
      // Some drivers for WSL2 answer zero for what they do not know.
      say(JobState::unknown, Cause::harmless, Severity::info,
          fmt::format("{}, because the driver does not report that under WSL2 or for a MIG instance",
                      on_gpu_.empty() ? "whether and how much the job used the GPU is unknown"
                                      : "the job is on the GPU, but its utilisation is unknown"),
          "under WSL2, see the Cuda graph of Task Manager in Windows");
    } else if (*verdict_.utilisation >= busy_from) {
      say(JobState::busy, Cause::harmless, Severity::info,
          fmt::format("the GPU was busy {:.0f}% of the time", *verdict_.utilisation),
          "nothing needs fixing; mixed precision may make it faster still");
    } else {
      say(JobState::starved, Cause::input_pipeline, Severity::warning,
          fmt::format(
              "the job is on the GPU, but the GPU is starved: it was busy {:.0f}% of the time, while {}",
              *verdict_.utilisation,
              verdict_.cores >= 0.3 ? fmt::format("the job kept {:.1f} CPU cores busy", verdict_.cores)
                                    : "the job mostly waited, perhaps for a disk or the network"),
          *verdict_.utilisation < 1
              ? std::string("first make sure that the model and the data are on the GPU. ") +
                    advice_on_feeding(libraries_)
              : advice_on_feeding(libraries_));
    }
  }

  const Libraries& libraries_;
  const Observation& seen_;
  Samples all_;
  Samples on_gpu_;
  WatchVerdict verdict_;
};

}  // namespace

std::string_view name_of(JobState state) {
  switch (state) {
    case JobState::busy: return "busy";
    case JobState::starved: return "starved";
    case JobState::never_used: return "never-used";
    case JobState::compiling: return "compiling";
    case JobState::stalled: return "stalled";
    case JobState::memory_taken: return "memory-taken";
    case JobState::unknown: return "unknown";
  }
  return {};
}

WatchVerdict judge_job(const Observation& observation, const Libraries& libraries) {
  return Judge(observation, libraries).run();
}

}  // namespace envforge::doctor
