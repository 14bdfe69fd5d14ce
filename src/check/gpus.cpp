#include "check/gpus.h"

#include <fmt/format.h>

#include "check/diagnose.h"
#include "check/libraries.h"

namespace envforge::check {
namespace {

/// NVML and CUDA write the domain with different numbers of digits.
bool same_slot(const std::string& a, const std::string& b) {
  const auto normal = [](const std::string& id) {
    return lower(id.substr(std::min(id.find_first_not_of('0'), id.size())));
  };
  return !a.empty() && normal(a) == normal(b);
}

/// CUDA shows a process one MIG instance at most, so with MIG each is addressed by its UUID.
std::vector<Target> targets_with_mig(const host::Machine& machine, const Environ& env) {
  const auto visible = env.find("CUDA_VISIBLE_DEVICES");
  const Strings chosen = words(value_of(env, "CUDA_VISIBLE_DEVICES"), ", ");
  std::vector<Target> targets;
  int index = -1;
  for (const host::Device& device : machine.devices) {
    if (device.parent.empty()) ++index;
    const auto names_it = [&](const std::string& item) {
      return item == std::to_string(index) || device.uuid.starts_with(item) ||
             device.parent.starts_with(item);
    };
    if (!device.mig_enabled && (visible == env.end() || std::ranges::any_of(chosen, names_it)))
      targets.push_back({device, 0, {{"CUDA_VISIBLE_DEVICES", device.uuid}}});
  }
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
  return {Cause::gpu_hidden, Severity::warning,
          "GPU not tested: the driver lists a GPU, but CUDA cannot reach it",
          "check that libcuda.so.1 is installed, that /dev/nvidia* can be opened, and that a MIG GPU has "
          "instances"};
}

std::string holders(const host::Device& device) {
  Strings names;
  for (const host::GpuProcess& p : device.processes)
    names.push_back(fmt::format("{} (pid {}{})", p.name.empty() ? "a process" : p.name, p.pid,
                                p.bytes == 0 ? "" : ", " + format_bytes(p.bytes)));
  return fmt::format("; {} of {} is free{}{}", format_bytes(device.free_memory), format_bytes(device.memory),
                     names.empty() ? "" : ", and memory is held by ", join(names, ", "));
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
      report.faults.add(diagnose_ending("CUDA", transcript, installation.repair));
      report.gpu = Verdict::failed;
      return {};
    }
    for (const Strings& said : transcript.all("device")) {
      const auto known = std::ranges::find_if(
          machine.devices, [&](const host::Device& device) { return same_slot(device.bus_id, said[1]); });
      Target target{
          known == machine.devices.end() ? host::Device() : *known, static_cast<int>(targets.size()), {}};
      target.device.gpu.capability = static_cast<Capability>(to_real(said[0]));
      targets.push_back(std::move(target));
    }
  }
  if (targets.empty()) report.faults.host.push_back(no_gpu(machine, installation.env));
  return targets;
}

void train_on(const Target& target, const Installation& installation, const SmokeProgram& smoke,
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

  const std::string who = "the smoke-train on " + run.device.gpu.label();
  Faults faults = diagnose_ending(who, transcript, installation.repair);
  // On a full GPU the libraries often say only that they could not start.
  const Strings failure = transcript.last("failure");
  if (run.device.memory > 0 && run.device.free_memory < 600'000'000 &&
      (failure[0].ends_with("NOT_INITIALIZED") || failure[0].ends_with("INTERNAL_ERROR"))) {
    faults =
        out_of_memory(fmt::format("{} probably ran out of memory: {} ({})", who, failure[1], failure[0]));
  }
  for (Finding& finding : faults.host) {
    if (finding.cause == Cause::out_of_memory && run.device.memory > 0)
      finding.message += holders(run.device);
  }
  report.faults.add(faults);
  audit_mapped(installation, transcript, Severity::error, report);
  report.devices.push_back(std::move(run));
}

}  // namespace envforge::check
