#include "check/gpus.h"

#include <fmt/format.h>

#include "check/blame.h"
#include "check/diagnose.h"
#include "check/libraries.h"

namespace envforge::check {
namespace {

/// CUDA shows a process one MIG instance at most, so with MIG each is addressed by its UUID.
std::vector<Target> targets_with_mig(const host::Machine& machine, const Environ& env) {
  std::vector<Target> targets;
  for (const host::Device& device : host::visible_devices(machine.devices, env))
    targets.push_back({device, 0, {{"CUDA_VISIBLE_DEVICES", device.uuid}}, device.uuid});
  return targets;
}

Finding no_gpu(const host::Machine& machine, const Environ& env) {
  if (machine.devices.empty()) {
    return {Cause::harmless, Severity::info,
            fmt::format("GPU not tested: this machine has no {}",
                        machine.host.driver.empty() ? "NVIDIA driver" : "usable GPU"),
            "run `envforge check` on a machine with a GPU"};
  }
  if (env.contains("CUDA_VISIBLE_DEVICES")) {
    return {Cause::gpu_hidden, Severity::warning,
            fmt::format("GPU not tested: CUDA_VISIBLE_DEVICES=\"{}\" hides every GPU",
                        env.at("CUDA_VISIBLE_DEVICES")),
            "unset it, or ask the scheduler for a GPU"};
  }
  return {
      Cause::gpu_hidden, Severity::warning,
      "GPU not tested: the driver lists a GPU, but CUDA cannot reach it",
      on_windows
          ? host::driver_advice_on_windows
          : "check that libcuda.so.1 is installed, that /dev/nvidia* can be opened, and that a MIG GPU has "
            "instances"};
}

Faults train_on(const Target& target, const Installation& installation, const SmokeProgram& smoke,
                Report& report) {
  const Transcript transcript = smoke.run("train", {std::to_string(target.index)}, target.env);
  DeviceRun run;
  run.device = target.device;
  run.passed = transcript.finished();
  // NVML's figure was taken before our own context took its share.
  if (run.device.memory == 0) {
    run.device.free_memory = parse_number(transcript.last("memory")[0]).value_or(0);
    run.device.memory = parse_number(transcript.last("memory")[1]).value_or(0);
  }
  for (const Strings& said : transcript.all("operation"))
    run.operations.emplace_back(said[0], to_real(said[1]));
  for (const Strings& said : transcript.all("loss")) run.losses.push_back(to_real(said[0]));
  run.images_per_second = to_real(transcript.last("images-per-second")[0]);
  run.startup_seconds = to_real(transcript.last("startup-seconds")[0]);
  run.allocated = parse_number(transcript.last("allocated")[0]).value_or(0);
  audit_mapped(installation, transcript, Severity::error, report);
  report.devices.push_back(run);
  return diagnose_ending("the smoke-train on " + run.device.label(), transcript, installation, run.device);
}

}  // namespace

std::vector<Target> find_targets(const Installation& installation, const SmokeProgram& smoke,
                                 const host::Machine& machine, Report& report) {
  std::vector<Target> targets;
  if (std::ranges::any_of(machine.devices, &host::Device::mig_enabled)) {
    targets = targets_with_mig(machine, installation.env);
  } else {
    // CUDA itself applies CUDA_VISIBLE_DEVICES, and has its own order.
    const Transcript transcript = smoke.run("devices", {});
    const std::string status = transcript.last("failure")[0];
    const bool driverless = status == "cudaErrorInsufficientDriver" && transcript.last("driver")[0] == "0";
    if (!driverless && status != "cudaErrorNoDevice" && !transcript.finished()) {
      report.faults.add(diagnose_ending("CUDA", transcript, installation));
      report.gpu = Verdict::failed;
      return {};
    }
    for (const Strings& said : transcript.all("device")) {
      const auto known = std::ranges::find_if(machine.devices, [&](const host::Device& device) {
        return device.bus_id == host::plain_bus_id(said[1]);
      });
      Target target{
          known == machine.devices.end() ? host::Device() : *known, static_cast<int>(targets.size()), {}, {}};
      if (known == machine.devices.end()) {
        target.device.index = static_cast<unsigned>(target.index);
        target.device.bus_id = host::plain_bus_id(said[1]);
      }
      const Strings listed = words(value_of(installation.env, "CUDA_VISIBLE_DEVICES"), ", ");
      target.selector = target.device.uuid;
      if (target.selector.empty())
        target.selector =
            targets.size() < listed.size() ? listed[targets.size()] : std::to_string(target.index);
      target.device.gpu.capability = static_cast<Capability>(to_real(said[0]));
      targets.push_back(std::move(target));
    }
  }
  if (targets.empty()) report.faults.host.push_back(no_gpu(machine, installation.env));
  return targets;
}

std::vector<Target> train_on_each(const std::vector<Target>& targets, const Installation& installation,
                                  const SmokeProgram& smoke, Reporter& reporter, Report& report) {
  std::vector<Target> working;
  std::vector<std::pair<const Target*, Faults>> failures;
  for (const Target& target : targets) {
    const Task task(reporter, "Training on " + target.device.label());
    Faults faults = train_on(target, installation, smoke, report);
    if (report.devices.back().passed) working.push_back(target);
    if (!report.devices.back().passed) failures.emplace_back(&target, std::move(faults));
  }
  for (auto& [target, faults] : failures) {
    const host::Device& failed = target->device;
    const auto same_model =
        std::ranges::find_if(working, [&](const Target& each) { return are_identical(each.device, failed); });
    if (same_model != working.end()) blame_the_gpu(faults, failed, same_model->device);
    if (!working.empty()) excuse_if_taken(faults);
    report.faults.add(faults);
    if (has_error(faults.environment)) report.gpu = Verdict::failed;
  }
  if (!targets.empty() && report.gpu != Verdict::failed)
    report.gpu = working.empty() ? Verdict::failed : Verdict::passed;
  return working;
}

std::string gpus_for_frameworks(std::vector<Target> working, std::size_t visible) {
  // A framework's context and kernels take about half of this, and some frameworks open every GPU that they
  // see.
  constexpr std::uint64_t room = 2'000'000'000;
  const auto is_crowded = [](const Target& target) {
    return target.device.memory > 0 && target.device.free_memory < room;
  };
  if (visible < 2 || working.empty() ||
      (working.size() == visible && std::ranges::none_of(working, is_crowded)))
    return {};
  std::ranges::stable_sort(working, std::greater(),
                           [](const Target& target) { return target.device.free_memory; });
  Strings selectors;
  for (const Target& target : working) {
    // CUDA shows a process one MIG instance at most.
    if (selectors.empty() ||
        (!is_crowded(target) && target.device.parent.empty() && working[0].device.parent.empty()))
      selectors.push_back(target.selector);
  }
  return join(selectors, ",");
}

}  // namespace envforge::check
