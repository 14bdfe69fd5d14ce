#include "check/deep.h"

#include <fmt/format.h>

#include <future>

#include "check/blame.h"
#include "check/diagnose.h"
#include "check/health.h"
#include "check/statuses.h"
#include "smoke/protocol.h"
#include "util/resources.h"

namespace envforge::check {

namespace {

struct DeepPart {
  enum class Runs {
    on_all_at_once,
    on_one_at_a_time,  ///< because GPUs may share the link that it measures
    on_pairs,
    in_frameworks,
  };

  std::string_view name;
  std::string_view title;
  Runs runs = Runs::on_all_at_once;
  bool has_own_library = false;  ///< it is lib and the part's name, and a component of that name brings it
};

constexpr auto deep_parts = std::to_array<DeepPart>({
    {"fp16", "training in fp16"},
    {"bf16", "training in bf16"},
    {"tf32", "training in TF32"},
    {"cublas", "the cuBLAS test"},
    {"cufft", "the cuFFT test", DeepPart::Runs::on_all_at_once, true},
    {"cusolver", "the cuSOLVER test", DeepPart::Runs::on_all_at_once, true},
    {"cusparse", "the cuSPARSE test", DeepPart::Runs::on_all_at_once, true},
    {"curand", "the cuRAND test", DeepPart::Runs::on_all_at_once, true},
    {"nvrtc", "the NVRTC test"},
    {"compiler", "the compiler test", DeepPart::Runs::in_frameworks},
    {"memory", "the memory test"},
    {"bandwidth", "the bandwidth test", DeepPart::Runs::on_one_at_a_time},
    {"copies", "the copy test", DeepPart::Runs::on_pairs},
    {"nccl", "the NCCL test", DeepPart::Runs::on_pairs, true},
    {"load", "the load test"},
});

/// One GPU, or a pair.
using Group = std::vector<const Target*>;
/// Groups that have no GPU in common, and so can run at the same time.
using Round = std::vector<Group>;

/// Every pair once, as in a round-robin tournament.
std::vector<Round> rounds_of_pairs(Group seats) {
  if (seats.size() % 2 == 1) seats.push_back(nullptr);
  std::vector<Round> rounds;
  for (std::size_t turn = 1; turn < seats.size(); ++turn) {
    Round& round = rounds.emplace_back();
    for (std::size_t i = 0; i < seats.size() / 2; ++i) {
      const auto [first, second] = std::minmax(seats[i], seats[seats.size() - 1 - i], std::less());
      if (first != nullptr) round.push_back({first, second});
    }
    std::rotate(seats.begin() + 1, seats.begin() + 2, seats.end());
  }
  return rounds;
}

std::string label_of(const Group& group) {
  return group[0]->device.label() + (group.size() > 1 ? " and " + group[1]->device.label() : "");
}

struct Outcome {
  PartRun run;
  Faults faults{};
  bool has_hung = false;
};

PartRun blank_run(std::string_view part, const Group& group, std::string note = {}) {
  PartRun run{std::string(part), {}, Verdict::not_tested, std::move(note)};
  for (const Target* target : group) {
    run.gpus.push_back(target->device);
    run.is_shared = run.is_shared || is_in_use(target->device);
  }
  return run;
}

/// Each GPU of a pair has worked by itself, so what goes wrong between them lies in the way from one to the
/// other.
void blame_the_link(Faults& faults) {
  const auto is_vague = [](const Finding& finding) {
    return finding.cause == Cause::timeout || finding.cause == Cause::crash;
  };
  for (const Finding& finding : faults.environment) {
    if (is_vague(finding))
      faults.host.push_back({Cause::multi_gpu, Severity::error, finding.message,
                             "run `nvidia-smi topo -m`. If `export NCCL_P2P_DISABLE=1` helps, turn ACS and "
                             "the IOMMU off; NCCL_DEBUG=INFO shows more"});
  }
  std::erase_if(faults.environment, is_vague);
}

/// A library that declines an operation says nothing against the machine, unless its reason is a known fault.
bool is_declined(const std::string& status) {
  return contains(status, "_STATUS_NOT_SUPPORTED") && rule_for_status_in(status) == nullptr;
}

Outcome read_outcome(PartRun run, const std::string& who, const Transcript& transcript,
                     const Installation& installation) {
  const Strings failure = transcript.last("failure");
  if (failure[0] == smoke::not_tested_mark || is_declined(failure[0])) {
    run.note = failure[1] + (is_declined(failure[0]) ? " (" + failure[0] + ")" : "");
    return {run};
  }
  run.note = transcript.last("note")[0];
  for (const Strings& said : transcript.all("figure")) run.figures[said[0]] = to_real(said[1]);
  for (const Strings& said : transcript.all("operation"))
    run.figures["relative_error"] = std::max(run.figures["relative_error"], to_real(said[1]));
  const host::Device fullest = std::ranges::min(run.gpus, {}, &host::Device::free_memory);
  Faults faults = diagnose_ending(who, transcript, installation, fullest);
  for (const Strings& said : transcript.all("declined")) {
    if (rule_for_status_in(said[0]) != nullptr)
      faults.add(diagnose(who + " failed", {said[0], said[1], transcript.result().err}, installation));
  }
  if (run.gpus.size() > 1) blame_the_link(faults);
  run.verdict = faults.any_error() ? Verdict::failed : Verdict::passed;
  return {run, faults, transcript.result().timed_out};
}

/// Judges the figures of a part that has run, and uses the GPUs of the same model to tell whose fault a
/// failure is.
void compare(Outcome& outcome, const std::vector<const PartRun*>& group) {
  PartRun& run = outcome.run;
  if (run.verdict == Verdict::not_tested) return;
  add_new(outcome.faults.host, judge_figures(run, group));
  if (!outcome.faults.any_error()) return;
  // A GPU that others have filled has not failed, and has not passed either.
  if (run.is_shared && excuse_if_taken(outcome.faults)) {
    run.verdict = Verdict::not_tested;
    run.note = "other programs have taken the GPU";
    return;
  }
  run.verdict = Verdict::failed;
  if (!group.empty()) blame_the_gpu(outcome.faults, run.gpus[0], group[0]->gpus[0]);
}

void name_the_culprit(Findings& findings, std::string_view owner) {
  for (Finding& finding : findings) {
    if (finding.severity == Severity::error)
      finding.message +=
          fmt::format("\nAt fault: the {}", finding.cause == Cause::hardware ? "hardware" : owner);
  }
}

class DeepCheck {
 public:
  DeepCheck(const DeepSubject& subject, const DeepOptions& options, Report& report)
      : subject_(subject),
        options_(options),
        report_(report),
        libraries_(subject.installation.library_folders) {}

  /// Returns why the part cannot run at all, or nothing.
  [[nodiscard]] std::string obstacle_to(const DeepPart& part) const {
    if (subject_.targets.empty()) return "no GPU has passed the basic training test";
    if (part.runs == DeepPart::Runs::on_pairs && whole_gpus().size() < 2)
      return "it needs two GPUs, and MIG instances do not count";
    if (part.runs == DeepPart::Runs::in_frameworks && subject_.frameworks.empty())
      return "there is no framework";
    if (part.has_own_library && library_of(part).empty())
      return fmt::format(
          "there is no lib{}{}", part.name,
          subject_.installation.stack ? fmt::format("; add {} to `components`", part.name) : "");
    return {};
  }

  void run(const DeepPart& part) {
    std::vector<Outcome> outcomes =
        part.runs == DeepPart::Runs::in_frameworks ? run_compilers(part) : run_rounds(part);
    const bool compares_gpus =
        part.runs == DeepPart::Runs::on_all_at_once || part.runs == DeepPart::Runs::on_one_at_a_time;
    for (Outcome& outcome : outcomes) {
      std::vector<const PartRun*> group;
      for (const Outcome& other : outcomes) {
        if (compares_gpus && &other != &outcome && other.run.verdict == Verdict::passed &&
            are_identical(other.run.gpus[0], outcome.run.gpus[0]))
          group.push_back(&other.run);
      }
      compare(outcome, group);
      name_the_culprit(outcome.faults.environment, "environment");
      name_the_culprit(outcome.faults.host, "host");
      report_.faults.add(outcome.faults);
      report_.deep.push_back(outcome.run);
      if (outcome.run.verdict == Verdict::failed) report_.gpu = Verdict::failed;
    }
  }

 private:
  [[nodiscard]] fs::path library_of(const DeepPart& part) const {
    return libraries_.find(fmt::format("lib{}", part.name));
  }

  [[nodiscard]] Group whole_gpus() const {
    Group gpus;
    for (const Target& target : subject_.targets) {
      if (target.device.parent.empty()) gpus.push_back(&target);
    }
    return gpus;
  }

  [[nodiscard]] std::vector<Round> rounds_for(const DeepPart& part) const {
    if (part.runs == DeepPart::Runs::on_pairs) return rounds_of_pairs(whole_gpus());
    std::vector<Round> rounds;
    for (const Target& target : subject_.targets) {
      if (rounds.empty() || part.runs == DeepPart::Runs::on_one_at_a_time) rounds.emplace_back();
      rounds.back().push_back({&target});
    }
    return rounds;
  }

  [[nodiscard]] Outcome run_on(const DeepPart& part, const Group& group) const {
    const Installation& installation = subject_.installation;
    const PartRun run = blank_run(part.name, group);
    // NCCL says why it has failed only if it is asked to.
    Environ variables{
        {"CUDA_VISIBLE_DEVICES", group[0]->selector + (group.size() > 1 ? "," + group[1]->selector : "")},
        {"NCCL_DEBUG", "WARN"},
        {"NCCL_DEBUG_FILE", "/dev/stderr"}};
    if (part.name == "tf32") variables["NVIDIA_TF32_OVERRIDE"] = "1";
    const bool has_limit = subject_.part_timeout.count() > 0;
    const SmokeProgram smoke(
        libraries_, installation.env,
        subject_.part_timeout + (part.name == "load" && has_limit ? options_.load : std::chrono::seconds(0)));
    const Transcript transcript =
        smoke.run("deep",
                  {run.part, library_of(part), std::string(resource("kernels/deep.cu")),
                   join(host::nvml_libraries(installation.env), "\n"), std::to_string(options_.load.count()),
                   run.is_shared ? "shared" : "alone"},
                  variables);
    return read_outcome(run, fmt::format("{} on {}", part.title, label_of(group)), transcript, installation);
  }

  std::vector<Outcome> run_rounds(const DeepPart& part) {
    std::vector<Outcome> outcomes;
    // Waiting for every later part of a GPU that hangs would take half an hour.
    const auto keeps_hanging = [&](const Target* target) {
      return hangs_[{target, part.runs == DeepPart::Runs::on_pairs}] >= 2;
    };
    for (const Round& round : rounds_for(part)) {
      std::vector<std::future<Outcome>> running;
      for (const Group& group : round) {
        running.push_back(
            std::async(std::launch::async, [&, is_skipped = std::ranges::any_of(group, keeps_hanging)] {
              return is_skipped ? Outcome{blank_run(part.name, group, "the GPU has hung twice already")}
                                : run_on(part, group);
            }));
      }
      for (std::size_t i = 0; i < round.size(); ++i) {
        if (!outcomes.emplace_back(running[i].get()).has_hung) continue;
        for (const Target* target : round[i]) ++hangs_[{target, round[i].size() > 1}];
      }
    }
    std::ranges::stable_sort(outcomes, {}, [](const Outcome& each) {
      return std::pair(each.run.gpus.front().index, each.run.gpus.back().index);
    });
    return outcomes;
  }

  /// What a compiler makes depends on the kind of GPU, so one of each kind is enough.
  [[nodiscard]] std::vector<Outcome> run_compilers(const DeepPart& part) const {
    std::map<Capability, const Target*> kinds;
    for (const Target& target : subject_.targets) {
      const Target*& emptiest = kinds[target.device.gpu.capability];
      if (emptiest == nullptr || target.device.free_memory > emptiest->device.free_memory) emptiest = &target;
    }
    std::vector<Outcome> outcomes;
    for (const Library& library : subject_.frameworks) {
      for (const auto& [capability, target] : kinds) {
        FrameworkOptions options = subject_.framework_options;
        options.work /= fmt::format("compiler-{}", capability);
        options.gpus = target->selector;
        const Transcript transcript = run_probe(library, subject_.installation, options, {"compile"});
        const std::string who =
            fmt::format("the compiler of {} on {}", library.title, target->device.label());
        PartRun& run = outcomes
                           .emplace_back(read_outcome(blank_run(part.name, {target}), who, transcript,
                                                      subject_.installation))
                           .run;
        if (run.verdict == Verdict::passed && transcript.last("gpus")[0] == "0")
          run = blank_run(part.name, {target}, "it sees no GPU");
        // A site's own probe may not know the argument.
        if (run.verdict == Verdict::passed && run.figures.empty())
          run = blank_run(part.name, {target}, "envforge has no compiler test for this framework");
        run.note = library.title + (run.note.empty() ? "" : ": " + run.note);
      }
    }
    return outcomes;
  }

  const DeepSubject& subject_;
  const DeepOptions& options_;
  Report& report_;
  LibraryFiles libraries_;
  std::map<std::pair<const Target*, bool>, int> hangs_;  ///< of each GPU, alone and in pairs
};

}  // namespace

Strings deep_part_names() {
  Strings names;
  for (const DeepPart& part : deep_parts) names.emplace_back(part.name);
  return names;
}

void check_deeply(const DeepSubject& subject, const DeepOptions& options, Reporter& reporter,
                  Report& report) {
  DeepCheck check(subject, options, report);
  for (const DeepPart& part : deep_parts) {
    if (!options.parts.empty() && !has(options.parts, part.name)) continue;
    if (const std::string obstacle = check.obstacle_to(part); !obstacle.empty()) {
      report.deep.push_back(blank_run(part.name, {}, obstacle));
      continue;
    }
    const Task task(reporter, fmt::format("Deep check: {}", part.title));
    check.run(part);
  }
}

}  // namespace envforge::check
