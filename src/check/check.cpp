#include "check/check.h"

#include "check/forward_compat.h"
#include "check/framework.h"
#include "check/gpus.h"
#include "check/libraries.h"
#include "check/packages.h"
#include "check/toolchain.h"
#include "os/conventions.h"
#include "os/disk.h"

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

/// The driver keeps what it compiles from PTX in a cache, which must outlast the check.
void choose_compile_cache(Installation& installation, const Home& home) {
  Environ& env = installation.env;
  if (installation.expects_ptx) env.emplace("CUDA_CACHE_MAXSIZE", "4294967296");
  if (env.contains("CUDA_CACHE_PATH")) {
    // The children run in other folders.
    if (std::string& chosen = env["CUDA_CACHE_PATH"]; !chosen.empty())
      chosen = native_text(absolute_path(chosen));
    return;
  }
  // A long compilation goes where the user's own jobs will find it.
  if (installation.expects_ptx && !host::usual_compile_cache(env).empty()) {
    env["CUDA_CACHE_PATH"] = host::usual_compile_cache(env);
  } else {
    env["CUDA_CACHE_PATH"] = home.cache() / "compute";
  }
}

std::chrono::seconds timeout_for(const Installation& installation, const Options& options,
                                 std::chrono::seconds usual = usual_timeout) {
  return options.timeout.value_or(installation.expects_ptx ? timeout_with_ptx : usual);
}

/// The GPUs that CUDA shows.
struct Gpus {
  std::vector<Target> all;
  std::vector<Target> working;
};

/// Returns nothing if the libraries are damaged or the driver hangs. Training would then prove nothing about
/// this installation.
std::optional<Gpus> audit_cuda(Installation& installation, const host::Machine& machine,
                               const Options& options, Reporter& reporter, Report& report) {
  report.faults.host = machine.findings;
  const LibraryFiles libraries(installation.library_folders);
  const SmokeProgram smoke(libraries, installation.env, options.timeout.value_or(usual_timeout));
  {
    const Task task(reporter, "Loading the libraries");
    audit_libraries(installation, libraries, smoke, report);
  }
  const bool intact = require_forward_compat_files(installation, report) &&
                      !has_error(report.faults.environment) && report.gpu != Verdict::failed;
  const std::vector<Target> targets =
      intact ? find_targets(installation, smoke, machine, report) : std::vector<Target>();
  audit_code(installation, libraries, gpus_to_audit(targets, machine, options), report);
  for (const CodeReading& reading : report.code) {
    for (const Target& target : targets) {
      if (code_support(reading.code, target.device.gpu.capability) == Support::ptx)
        installation.expects_ptx = true;
    }
  }
  return intact ? std::optional(Gpus{targets, {}}) : std::nullopt;
}

std::vector<Target> train_with_cuda(const Installation& installation, const std::vector<Target>& targets,
                                    const Options& options, const fs::path& work, Reporter& reporter,
                                    Report& report) {
  if (installation.expects_ptx && !targets.empty())
    reporter.note(
        "The driver has to compile PTX for this GPU, which can take half an hour. It keeps the result.");
  const SmokeProgram smoke(LibraryFiles(installation.library_folders), installation.env, report.timeout);
  std::vector<Target> working = train_on_each(targets, installation, smoke, reporter, report);
  if (options.is_for_install && report.gpu == Verdict::passed) {
    for (Finding& finding : report.faults.host)
      finding.severity = std::max(finding.severity, Severity::warning);
  }
  if (!installation.nvcc.empty()) {
    const Task task(reporter, "Compiling with nvcc");
    check_toolchain(installation, report.gpu == Verdict::passed ? working : std::vector<Target>(), work,
                    report.timeout, report);
  }
  return working;
}

/// When the smoke-train is carried over, only NVML tells which GPUs have room now.
Gpus gpus_by_nvml(const host::Machine& machine, const Environ& env) {
  Gpus gpus;
  for (const host::Device& device : host::visible_devices(machine.devices, env))
    gpus.all.push_back({device, 0, {}, device.uuid});
  gpus.working = gpus.all;
  return gpus;
}

/// Returns the frameworks that were found.
std::vector<Library> check_python(Installation installation, FrameworkOptions options,
                                  const host::Machine& machine, Reporter& reporter, Report& report) {
  const CarriedOver carried = installation.carried_over.value_or(CarriedOver());
  std::vector<Library> frameworks = frameworks_of(installation, options.timeout, report);
  for (const Library& library : frameworks) {
    if (has(carried.frameworks, library.id)) continue;
    const Task task(reporter, "Training with " + library.title);
    check_framework(library, installation, options, report);
  }
  // Some packages read CUDA_VISIBLE_DEVICES themselves, and take each item for a number.
  if (const auto numbers = host::as_bus_numbers(machine.devices, options.gpus);
      numbers && !numbers->empty()) {
    options.gpus = *numbers;
    installation.env["CUDA_DEVICE_ORDER"] = "PCI_BUS_ID";
  }
  // Importing would only repeat, less clearly, what the audit has found.
  for (const KnownPackage& package :
       has_error(installation.audited) ? std::vector<KnownPackage>() : installation.packages) {
    if (has(carried.packages, package.name)) continue;
    const Task task(reporter, "Trying " + package.name);
    check_package(package, installation, options, report);
  }
  return frameworks;
}

void require_gpu(const host::Machine& machine, Report& report) {
  if (report.gpu != Verdict::not_tested || !report.ok()) return;
  report.faults.host.push_back({machine.host.driver.empty() ? Cause::driver_broken : Cause::gpu_hidden,
                                Severity::error, "--require-gpu was given, and no GPU could be tested",
                                "run this where `nvidia-smi` lists a GPU, or drop --require-gpu"});
}

}  // namespace

Report run_check(Installation installation, const host::Machine& machine, const Options& options,
                 const Home& home, Reporter& reporter) {
  Report report;
  const Scratch work = home.scratch_anywhere();
  const bool has_cuda = !installation.stack || !installation.stack->cuda.empty();
  const bool tests_cuda = has_cuda && !installation.carried_over;
  report.carried_over = installation.carried_over;
  if (installation.forward_compat) report.forward_compat = installation.forward_compat->version;
  if (installation.carried_over) report.gpu = installation.carried_over->gpu;

  // Even listing the GPUs may make the driver set its cache up.
  const Environ given = installation.env;
  choose_compile_cache(installation, home);
  std::optional<Gpus> gpus = has_cuda ? gpus_by_nvml(machine, installation.env) : Gpus();
  if (tests_cuda) gpus = audit_cuda(installation, machine, options, reporter, report);
  installation.env = given;
  choose_compile_cache(installation, home);
  report.timeout = timeout_for(installation, options);
  if (tests_cuda && gpus)
    gpus->working = train_with_cuda(installation, gpus->all, options, work.path(), reporter, report);
  add_new(report.faults.environment, installation.audited);

  const FrameworkOptions framework_options{work.path(), report.timeout, report.gpu == Verdict::passed,
                                           gpus ? gpus_for_frameworks(gpus->working, gpus->all.size()) : ""};
  std::vector<Library> frameworks;
  if (gpus && report.gpu != Verdict::failed)
    frameworks = check_python(installation, framework_options, machine, reporter, report);
  if (options.deep) {
    // Without PTX, a part takes seconds.
    constexpr std::chrono::seconds part_timeout{120};
    check_deeply({installation, gpus.value_or(Gpus()).working, frameworks,
                  timeout_for(installation, options, part_timeout), framework_options},
                 *options.deep, reporter, report);
  }
  blame_forward_compat(installation, machine, report);
  // One GPU may be lost or broken while the others pass.
  const auto is_of_hardware = [](const Finding& finding) {
    return finding.cause == Cause::hardware && finding.severity == Severity::error;
  };
  if (report.gpu == Verdict::passed ? has_error(report.faults.host)
                                    : std::ranges::any_of(report.faults.host, is_of_hardware))
    report.gpu = Verdict::failed;

  if (options.require_gpu && !has_cuda)
    report.faults.environment.push_back({Cause::gpu_hidden, Severity::error,
                                         "--require-gpu was given, and the manifest says `cuda: none`",
                                         "remove one of the two"});
  if (options.require_gpu) require_gpu(machine, report);
  std::ranges::sort(report.libraries);
  return report;
}

}  // namespace envforge::check
