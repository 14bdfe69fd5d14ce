#include "check/check.h"

#include "check/framework.h"
#include "check/gpus.h"
#include "check/libraries.h"
#include "check/packages.h"
#include "check/toolchain.h"
#include "home/home.h"

namespace envforge::check {
namespace {

std::vector<host::Gpu> gpus_to_audit(const std::vector<Target>& targets, const host::Machine& machine,
                                     const Options& options) {
  std::vector<host::Gpu> all = options.described;
  for (const Target& target : targets) all.push_back(target.device.gpu);
  // A GPU that is hidden on purpose, such as an old display card, is no concern while others are in use.
  if (targets.empty()) all.insert(all.end(), machine.host.gpus.begin(), machine.host.gpus.end());
  std::vector<host::Gpu> distinct;
  for (const host::Gpu& gpu : all) {
    if (std::ranges::find(distinct, gpu.capability, &host::Gpu::capability) == distinct.end())
      distinct.push_back(gpu);
  }
  return distinct;
}

/// Returns whether the libraries are intact.
bool check_cuda(const Installation& installation, const host::Machine& machine, const Options& options,
                const Environ& env, const fs::path& work, Reporter& reporter, Report& report) {
  report.faults.host = machine.findings;
  const LibraryFiles libraries(installation.library_folders);
  const SmokeProgram smoke(libraries, env, options.timeout);
  {
    const Task task(reporter, "Loading the libraries");
    audit_libraries(installation, libraries, smoke, report);
  }
  // Training on damaged libraries would prove nothing about this installation.
  const bool intact = !has_error(report.faults.environment);
  const std::vector<Target> targets =
      intact ? find_targets(installation, smoke, machine, report) : std::vector<Target>();
  audit_code(installation, libraries, gpus_to_audit(targets, machine, options), report);

  for (const Target& target : targets) {
    const Task task(reporter, "Training on " + target.device.gpu.label());
    train_on(target, installation, smoke, report);
  }
  if (!targets.empty())
    report.gpu = std::ranges::all_of(report.devices, &DeviceRun::passed) ? Verdict::passed : Verdict::failed;
  if (intact && !installation.nvcc.empty()) {
    const Task task(reporter, "Compiling with nvcc");
    check_toolchain(installation, report.gpu == Verdict::passed ? targets : std::vector<Target>(), work,
                    options.timeout, report);
  }
  return intact;
}

void require_gpu(const host::Machine& machine, Report& report) {
  if (report.gpu != Verdict::not_tested || !report.ok()) return;
  report.faults.host.push_back({machine.host.driver.empty() ? Cause::driver_broken : Cause::gpu_hidden,
                                Severity::error, "--require-gpu was given, and no GPU could be tested",
                                "run this where `nvidia-smi` lists a GPU, or drop --require-gpu"});
}

}  // namespace

Report run_check(const Installation& installation, const host::Machine& machine, const Options& options,
                 const fs::path& scratch, Reporter& reporter) {
  Report report;
  // The driver would otherwise keep its compiled code in the home folder.
  const Scratch work(scratch);
  Environ env = installation.env;
  env.emplace("CUDA_CACHE_PATH", work.path() / "compute-cache");
  const bool has_cuda = !installation.stack || !installation.stack->cuda.empty();
  report.carried_over = installation.carried_over;
  const CarriedOver carried = installation.carried_over.value_or(CarriedOver());
  report.gpu = carried.gpu;
  const bool intact = !has_cuda || installation.carried_over ||
                      check_cuda(installation, machine, options, env, work.path(), reporter, report);
  add_new(report.faults.environment, installation.audited);

  const FrameworkOptions framework_options{work.path(), options.timeout, report.gpu == Verdict::passed};
  if (intact && report.gpu != Verdict::failed) {
    for (const Library& library : frameworks_of(installation, options.timeout, report)) {
      if (has(carried.frameworks, library.id)) continue;
      const Task task(reporter, "Training with " + library.title);
      check_framework(library, installation, framework_options, report);
    }
    // Importing would only repeat, less clearly, what the audit has found.
    for (const KnownPackage& package :
         has_error(installation.audited) ? std::vector<KnownPackage>() : installation.packages) {
      if (has(carried.packages, package.name)) continue;
      const Task task(reporter, "Trying " + package.name);
      check_package(package, installation, framework_options, report);
    }
  }
  if (options.require_gpu && !has_cuda)
    report.faults.environment.push_back({Cause::gpu_hidden, Severity::error,
                                         "--require-gpu was given, and the manifest says `cuda: none`",
                                         "remove one of the two"});
  if (options.require_gpu) require_gpu(machine, report);
  std::ranges::sort(report.libraries);
  return report;
}

}  // namespace envforge::check
