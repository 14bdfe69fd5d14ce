#include "check/statuses.h"

#include <algorithm>
#include <array>

namespace envforge::check {

namespace {

constexpr std::string_view other_stack =
    "run `envforge plan` on this machine for a stack that fits, then `envforge regenerate`";
constexpr std::string_view test_hardware =
    "do not train on this GPU. Look for Xid lines in `dmesg`, reboot, and run `envforge check --deep`; if "
    "the fault stays, have the card checked";

// Names, not numbers: CUDA 10.0 and cuDNN 9 each number their errors differently. Our own names have hyphens
// or stand alone.
constexpr auto status_rules = std::to_array<StatusRule>({
    {"wrong-result", Cause::wrong_result, FaultOwner::environment,
     "do not train with this stack on this GPU; if `envforge plan` finds no fault with it, test the GPU "
     "itself with `envforge check --deep`"},
    {"faulty eccuncorrectable nvlinkuncorrectable contained", Cause::hardware, FaultOwner::host,
     test_hardware},
    {"wrong-transfer peeraccessunsupported toomanypeers", Cause::multi_gpu, FaultOwner::host,
     "do not train on these GPUs together. Turn ACS and the IOMMU off, or until then `export "
     "NCCL_P2P_DISABLE=1`"},
    {"memoryallocation outofmemory allocfailed allocationfailed internalerrordeviceallocationfailed",
     Cause::out_of_memory, FaultOwner::host,
     "stop the other programs on this GPU, or choose another with CUDA_VISIBLE_DEVICES"},
    {"no-target nokernelimagefordevice nobinaryforgpu archmismatch notsupportedarchmismatch "
     "invaliddevicefunction invalidptx",
     Cause::gpu_unsupported, FaultOwner::environment, other_stack},
    {"stublibrary", Cause::wrong_library, FaultOwner::host,
     "the toolkit's stub libcuda was loaded in place of the driver: take `stubs` off LD_LIBRARY_PATH"},
    {"insufficientdriver unsupportedptxversion callrequiresnewerdriver notsupportedincompatiblecudadriver",
     Cause::driver_too_old, FaultOwner::host,
     "update the driver, or run `envforge regenerate` for a stack that fits it"},
    {"systemnotready", Cause::driver_broken, FaultOwner::host,
     "start the fabric manager (systemctl start nvidia-fabricmanager), in the driver's own version"},
    {"systemdrivermismatch", Cause::driver_broken, FaultOwner::host,
     "libcuda and the kernel module differ: reboot, or take a stray libcuda off the library path"},
    {"compatnotsupportedondevice", Cause::driver_broken, FaultOwner::host,
     "a forward-compatibility libcuda is loaded, which this GPU cannot use: take cuda/compat off the library "
     "path"},
    {"devicesunavailable deviceunavailable", Cause::gpu_hidden, FaultOwner::host,
     "the GPU is in exclusive or prohibited compute mode: see `nvidia-smi -q -d COMPUTE`, or use another"},
    {"nodevice invaliddevice notpermitted", Cause::gpu_hidden, FaultOwner::host,
     "this process may not use the GPU: check CUDA_VISIBLE_DEVICES, and what the job or the container was "
     "given"},
    {"mpsconnectionfailed mpsrpcfailure mpsservernotready mpsmaxclientsreached mpsmaxconnectionsreached "
     "mpsclientterminated",
     Cause::driver_broken, FaultOwner::host,
     "the Multi-Process Service (MPS) is down, is full, or belongs to another user: restart it with `echo "
     "quit | nvidia-cuda-mps-control`"},
    {"devicenotlicensed", Cause::driver_broken, FaultOwner::host,
     "this virtual GPU has no licence: see `nvidia-smi -q | grep -i licen`, and ask the administrator to "
     "renew it"},
    {"jitcompilernotfound", Cause::driver_broken, FaultOwner::host,
     "the driver lacks libnvidia-ptxjitcompiler: install it again, or give the container that library"},
    {"jitcompilationdisabled", Cause::ptx_jit, FaultOwner::host, "unset CUDA_DISABLE_PTX_JIT"},
    {"operatingsystem", Cause::driver_broken, FaultOwner::host,
     "the system refused a call that the driver needs: check `ulimit -a`, and the security profile of the "
     "container"},
    {"launchtimeout", Cause::timeout, FaultOwner::host,
     "this GPU drives a display, which limits the time of a kernel: close the other programs on it, or use "
     "another"},
    {"unknown initializationerror", Cause::driver_broken, FaultOwner::host,
     "reload the module (rmmod nvidia_uvm; modprobe nvidia_uvm) or reboot; this is common after a suspend"},
    {"no-symbol versionmismatch sublibraryversionmismatch notsupportedincompatiblecudart",
     Cause::wrong_library, FaultOwner::environment, ""},
    {"cannot-load sublibraryloadingfailed notsupportedsublibraryunavailable builtinoperationfailure "
     "runtimeprerequisitemissing notsupportedruntimeprerequisitemissing",
     Cause::missing_library, FaultOwner::environment, ""},
    {"compilation invalidoption", Cause::toolchain, FaultOwner::environment, ""},
});

}  // namespace

const StatusRule* rule_for_own_failure(std::string_view name) {
  const auto* rule = std::ranges::find_if(
      status_rules, [&](const StatusRule& each) { return has(words(each.names), name); });
  return rule == status_rules.end() ? nullptr : rule;
}

const StatusRule* rule_for_status_in(std::string_view text) {
  std::string spaced = replace_all(lower(text), "_", "");
  std::ranges::replace_if(
      spaced, [](char c) { return !is_letter(c) && !is_digit(c); }, ' ');
  for (const std::string& word : words(spaced)) {
    for (const std::string_view prefix : {"cudaerror", "nvrtcerror", "cufft", "cublasstatus", "cudnnstatus",
                                          "curandstatus", "cusolverstatus", "cusparsestatus"}) {
      if (!word.starts_with(prefix)) continue;
      if (const StatusRule* rule = rule_for_own_failure(word.substr(prefix.size()))) return rule;
    }
  }
  return nullptr;
}

}  // namespace envforge::check
