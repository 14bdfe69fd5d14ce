#include "check/packages.h"

#include <fmt/format.h>

#include "check/diagnose.h"
#include "os/conventions.h"
#include "os/disk.h"
#include "util/resources.h"

namespace envforge::check {

void check_package(const KnownPackage& package, const Installation& installation,
                   const FrameworkOptions& options, Report& report) {
  const fs::path folder = options.work / ("package-" + package.name);
  disk::write_new(folder / "common.py", resource("templates/probes/common.py"));
  disk::write_new(folder / "probe.py", resource("templates/probes/check_packages.py"));
  Environ env = installation.env;
  // These packages keep the kernels that they compile in the home folder.
  for (const char* name : {"XDG_CACHE_HOME", on_windows ? "USERPROFILE" : "HOME"})
    env[name] = native_text(folder);
  set_temporary_folder(env, folder);
  if (!options.gpus.empty()) env["CUDA_VISIBLE_DEVICES"] = options.gpus;
  const Transcript transcript(
      run({{installation.python, folder / "probe.py", package.module, options.gpu_works ? "gpu" : "cpu"},
           env,
           folder,
           options.timeout}));

  PackageRun& result = report.packages.emplace_back(
      PackageRun{package.name, package.version, transcript.finished(), transcript.last("ran-on")[0]});
  if (transcript.last("failure")[0] == "needs-driver" && !options.gpu_works) {
    result.needs_gpu = true;
    return report.faults.host.push_back(
        {Cause::harmless, Severity::info,
         package.name + " was not tested: it cannot be imported without a GPU and its driver",
         "run `envforge check` on a machine with a GPU"});
  }
  Faults faults = diagnose_ending(package.name + " " + package.version, transcript, installation);
  for (const Strings& said : transcript.all("other-interface"))
    faults.environment.push_back(
        {Cause::beyond_matrix, Severity::warning,
         fmt::format("{} {} was imported, but it lacks the function that the check calls: {}", package.name,
                     package.version, said[0]),
         "try an operation of your own in it"});
  // Many packages bring others that the user's code never imports.
  for (Finding& finding : faults.environment) {
    if (!package.is_asked_for) finding.severity = Severity::warning;
  }
  for (Finding& finding : faults.host) {
    if (!package.is_asked_for) finding.severity = Severity::warning;
  }
  if (faults.environment.empty() && faults.host.empty()) note_imports(package.name, transcript, report);
  if (faults.any_error() && options.gpu_works) report.gpu = Verdict::failed;
  report.faults.add(faults);
}

}  // namespace envforge::check
