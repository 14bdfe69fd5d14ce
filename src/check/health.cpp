#include "check/health.h"

#include <fmt/format.h>

#include <array>

namespace envforge::check {

namespace {

double figure_of(const PartRun& run, const char* name) {
  return run.figures.contains(name) ? run.figures.at(name) : 0;
}

void add_note(PartRun& run, const std::string& text) {
  run.note += (run.note.empty() ? "" : "; ") + text;
}

/// In GB/s, in one direction, by the PCIe specification. It is zero for an unknown link.
double link_speed(double generation, double lanes) {
  constexpr std::array per_lane{0.0, 0.25, 0.5, 0.985, 1.969, 3.938, 7.563};
  return generation < per_lane.size() ? per_lane.at(static_cast<std::size_t>(generation)) * lanes : 0;
}

using IdenticalHosts = std::vector<const PartRun*>;

double copy_speed(const PartRun& run) {
  return std::min(figure_of(run, "to_gpu_gb_s"), figure_of(run, "from_gpu_gb_s"));
}

double product_speed(const PartRun& run) {
  return figure_of(run, "tflops");
}

/// Returns a run of the group that is more than twice as fast, or null. Other programs would explain any gap.
const PartRun* much_faster(const PartRun& run, const IdenticalHosts& group, double (*speed)(const PartRun&)) {
  const auto best =
      std::ranges::max_element(group, {}, [&](const PartRun* same_model) { return speed(*same_model); });
  return !run.is_shared && best != group.end() && speed(**best) > 2 * speed(run) ? *best : nullptr;
}

/// The driver describes only the last link before the GPU. A narrower one further up limits the copies of
/// sound machines too, so slow copies alone prove nothing.
Finding slow_copies(const PartRun& run, const IdenticalHosts& group, const std::string& message) {
  if (const PartRun* same_model = much_faster(run, group, copy_speed)) {
    return {
        Cause::hardware, Severity::error,
        fmt::format("{}, while {} copies at {:.3g} GB/s", message, same_model->gpus[0].label(),
                    copy_speed(*same_model)),
        "`nvidia-smi -q | grep -i replay` shows errors on the link, and `lspci -vv` a narrow link further "
        "up; reseat the card and its riser"};
  }
  return {Cause::host_resources, Severity::warning,
          message + (run.is_shared ? ", but other programs are using it too" : ""),
          "many servers and cloud machines have a narrower link between the CPU and the GPU's switch, and "
          "then nothing is wrong. `lspci -tv` shows the links; compare with another machine of this kind"};
}

void judge_link(PartRun& run, const IdenticalHosts& group, Findings& findings) {
  const double generation = figure_of(run, "link_generation");
  const double width = figure_of(run, "link_width");
  const double link = link_speed(generation, width);
  const double measured = copy_speed(run);
  if (link == 0)
    return add_note(run, "the speed was not rated, because the driver does not describe the PCIe link");
  if (figure_of(run, "encrypted") != 0)
    return add_note(run, "the speed was not rated, because the copies are encrypted");
  if (measured > link)
    return add_note(run, "the copies were faster than the PCIe link allows, so they use another link");

  const std::string gpu = run.gpus[0].label();
  if (measured < link / 4) {
    findings.push_back(slow_copies(
        run, group,
        fmt::format("{} copies at {:.3g} GB/s, under a quarter of the {:.3g} GB/s of its link (PCIe {} x{})",
                    gpu, measured, link, generation, width)));
  }
  const double best_generation = figure_of(run, "max_link_generation");
  const double best_width = figure_of(run, "max_link_width");
  if (generation < best_generation || width < best_width) {
    findings.push_back({Cause::host_resources, Severity::warning,
                        fmt::format("the link of {} ran as PCIe {} x{}, and the card can do PCIe {} x{}", gpu,
                                    generation, width, best_generation, best_width),
                        "many boards and cloud machines are wired that way, and then nothing is wrong; the "
                        "board's manual says what this slot should give"});
  }
}

void judge_throttling(PartRun& run, const IdenticalHosts& group, Findings& findings) {
  const double samples = figure_of(run, "samples");
  if (samples == 0) return add_note(run, "throttling was not checked, because the driver does not report it");
  const host::Device& gpu = run.gpus[0];
  const auto describe = [&](const char* name, std::string_view what) {
    return fmt::format("{} {} in {} of {} samples. It reached {} C, and ended at {} of {} MHz", gpu.label(),
                       what, figure_of(run, name), samples, figure_of(run, "peak_celsius"),
                       figure_of(run, "last_clock_mhz"), figure_of(run, "max_clock_mhz"));
  };
  const auto add_fault = [&](const char* name, std::string_view what, const char* fix) {
    if (gpu.throttles_by_design && much_faster(run, group, product_speed) == nullptr) {
      findings.push_back({Cause::host_resources, Severity::warning, describe(name, what),
                          "this model does that under load even when it is healthy, and NVIDIA's own "
                          "diagnostic accepts it"});
    } else {
      findings.push_back({Cause::hardware, Severity::error, describe(name, what), fix});
    }
  };
  if (figure_of(run, "overheated_samples") > 0) {
    add_fault("overheated_samples", "overheated and cut its clock",
              "check its fans, its heat sink and the airflow");
  } else if (figure_of(run, "power_brake_samples") > 0) {
    add_fault("power_brake_samples", "was slowed down by the power supply",
              "check the power supply and the card's cables");
  } else if (figure_of(run, "slowdown_samples") * 2 > samples) {
    // A single sample may have this reason only because the clock was changing.
    add_fault("slowdown_samples", "was slowed down by its own protection",
              "check its cooling and its power supply");
  } else if (figure_of(run, "warm_samples") > 0) {
    findings.push_back({Cause::host_resources, Severity::warning,
                        describe("warm_samples", "lowered its clock because of heat"),
                        "that is usual for a laptop or a desktop card; in a server, check the airflow"});
  }
}

void judge_memory_errors(const PartRun& run, Findings& findings) {
  const auto add_if = [&](const char* name, Severity severity, std::string_view what, const char* fix) {
    if (figure_of(run, name) > 0)
      findings.push_back({Cause::hardware, severity,
                          fmt::format("{} {}", run.gpus[0].label(),
                                      replace_all(what, "ERRORS",
                                                  counted(static_cast<std::size_t>(figure_of(run, name)),
                                                          "uncorrectable ECC error"))),
                          fix});
  };
  constexpr const char* replace =
      "do not train on this GPU; `nvidia-smi -q -d ECC,ROW_REMAPPER` prints the error counts that the vendor "
      "will ask for";
  constexpr const char* reboot =
      "reboot, so that the driver retires the bad memory, and run this check again";
  add_if("uncorrected_errors", Severity::error, "had ERRORS during the test", replace);
  add_if("row_remapping_failed", Severity::error, "has bad memory that it cannot replace with spare rows",
         replace);
  add_if("earlier_uncorrected_errors", Severity::warning,
         "had ERRORS before the test, since the driver was loaded", reboot);
  add_if("row_remapping_pending", Severity::warning, "has bad memory that it will replace at its next reset",
         reboot);
  if (const double corrected = figure_of(run, "corrected_errors"); corrected > 0) {
    findings.push_back(
        {Cause::harmless, Severity::warning,
         fmt::format("{} corrected {} ECC errors during the test", run.gpus[0].label(), corrected),
         "the results were right; watch whether `nvidia-smi -q -d ECC` keeps counting"});
  }
}

}  // namespace

Findings judge_figures(PartRun& run, const IdenticalHosts& group) {
  Findings findings;
  if (run.figures.contains("from_gpu_gb_s")) judge_link(run, group, findings);
  if (run.figures.contains("tflops")) judge_throttling(run, group, findings);
  judge_memory_errors(run, findings);
  return findings;
}

}  // namespace envforge::check
