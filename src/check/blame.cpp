#include "check/blame.h"

#include <fmt/format.h>

namespace envforge::check {

bool is_in_use(const host::Device& device) {
  // The driver counts what it reserves for itself as used, which is up to 0.65 GB in recordings of real GPUs.
  constexpr std::uint64_t most_reserved = 800'000'000;
  // An idle GPU can show 100% while the driver starts it. In a container, other programs are not listed.
  const bool has_user = !device.processes.empty() || device.memory > device.free_memory + most_reserved;
  return (has_user && device.utilisation.value_or(0) >= 10) || device.free_memory < device.memory / 4 * 3;
}

bool are_identical(const host::Device& one, const host::Device& other) {
  // A MIG instance has only a part of its GPU, and shares the link with tenants that we cannot see.
  return one.parent.empty() && other.parent.empty() && one.gpu.name == other.gpu.name &&
         one.gpu.capability == other.gpu.capability;
}

void blame_the_gpu(Faults& faults, const host::Device& failed, const host::Device& same_model) {
  Findings kept;
  for (Finding& finding : faults.environment) {
    if (finding.cause != Cause::wrong_result && finding.cause != Cause::crash &&
        finding.cause != Cause::timeout) {
      kept.push_back(std::move(finding));
      continue;
    }
    finding.message += fmt::format("\nThe same work passed on {}", same_model.label());
    if (finding.cause != Cause::wrong_result && is_in_use(failed)) {
      finding.fix = "other programs are using this GPU; check it again when it is free";
    } else {
      finding.cause = Cause::hardware;
      finding.fix =
          "do not train on this GPU. Look for Xid lines in `dmesg`, and reboot; if the fault stays, have the "
          "card checked";
    }
    faults.host.push_back(std::move(finding));
  }
  faults.environment = std::move(kept);
}

bool excuse_if_taken(Faults& faults) {
  for (Finding& finding : faults.host) {
    if (finding.cause == Cause::out_of_memory || finding.cause == Cause::gpu_hidden)
      finding.severity = Severity::warning;
  }
  return !faults.any_error();
}

}  // namespace envforge::check
