#include "check/framework.h"

#include <fmt/format.h>

#include "check/audit.h"
#include "check/diagnose.h"
#include "manifest/requirement.h"
#include "os/disk.h"
#include "util/resources.h"

namespace envforge::check {
namespace {

Transcript run_probe(const std::string& name, const Installation& installation,
                     const FrameworkOptions& options) {
  const fs::path folder = options.work / name;
  const std::string script = fmt::format("check_{}.py", name);
  for (const std::string& file : {script, std::string("common.py")})
    disk::write_new(folder / file, resource("templates/probes/" + file));
  Environ env = installation.env;
  // A check must not take a whole GPU from those who share it.
  env["TF_FORCE_GPU_ALLOW_GROWTH"] = "true";
  env["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false";
  // Older JAX raises an error, rather than use the CPU, when its plugin finds no GPU.
  if (!options.gpu_works) env["JAX_PLATFORMS"] = "cpu";
  // Frameworks write settings and caches to the home folder. A foreign Python may have packages there.
  if (installation.stack) env["HOME"] = folder;
  env["XDG_CACHE_HOME"] = folder;
  env["TMPDIR"] = folder;
  return Transcript(run({{installation.python, folder / script}, env, folder, options.timeout}));
}

/// The lines in which a framework says why it has no GPU.
std::string gpu_complaints(const std::string& log) {
  Strings lines = words(log, "\n");
  std::erase_if(lines, [](const std::string& line) {
    return std::ranges::none_of(Strings{"could not load", "cannot dlopen", "unable to load", "error"},
                                [&](const std::string& sign) { return contains(lower(line), sign); });
  });
  return lines.empty() ? "" : ":\n" + last_lines(join(lines, "\n"), 3);
}

void judge_build(const std::string& title, const Installation& installation, const Transcript& transcript,
                 Findings& findings) {
  const Strings said = transcript.last("framework");
  const std::string reinstall = installation.stack
                                    ? "`envforge verify` shows what was installed over it; "
                                      "`envforge verify --repair --drop-extras` restores the lock"
                                    : "install its CUDA build";
  if (said[1] == "cpu")
    findings.push_back({Cause::python_package, Severity::error,
                        fmt::format("{} {} is a CPU-only build", title, said[0]), reinstall});
  if (!installation.stack || said[0].empty()) return;
  if (!Version::leading(said[0]).starts_with(installation.stack->framework_version)) {
    findings.push_back({Cause::python_package, Severity::error,
                        fmt::format("{} is {}, and {} was planned", title, said[0],
                                    installation.stack->framework_version.text()),
                        reinstall});
  }
  // It opens libraries by the major version that it was built for, whatever is here.
  const Strings built = transcript.last("built-for");
  const auto compare = [&](std::string_view part, const std::string& wanted, const Version& present) {
    if (Version::leading(wanted).empty() || Version::leading(wanted)[0] == present[0]) return;
    findings.push_back({Cause::missing_library, Severity::error,
                        fmt::format("{} {} was built for {} {}, and the environment has {}", title, said[0],
                                    part, wanted, present.text()),
                        reinstall});
  };
  compare("CUDA", built[0], installation.stack->cuda);
  compare("cuDNN", built[1], installation.stack->cudnn);
}

}  // namespace

Strings frameworks_of(const Installation& installation, std::chrono::seconds timeout, Report& report) {
  if (installation.stack) return words(installation.stack->framework);
  if (installation.python.empty()) return {};
  const char* script =
      "import importlib.util as u; print(*[m for m in ('tensorflow', 'torch', 'jax') if u.find_spec(m)])";
  const ProcessResult finished = run({{installation.python, "-c", script}, installation.env, "/", timeout});
  Strings names;
  for (const std::string& module : words(finished.ok() ? last_lines(finished.out, 1) : "")) {
    if (const std::string name = manifest::framework_named(module); !name.empty()) names.push_back(name);
  }
  if (names.empty()) {
    report.faults.environment.push_back(
        {Cause::python_package, Severity::error,
         fmt::format("{} {}", installation.python.string(),
                     finished.ok() ? "has no TensorFlow, PyTorch or JAX"
                                   : "does not run: " + last_lines(finished.err, 2)),
         "give --python the interpreter of the environment that you train in"});
  }
  return names;
}

void check_framework(const std::string& name, const Installation& installation,
                     const FrameworkOptions& options, Report& report) {
  const std::string title = manifest::framework_title(name);
  const Transcript transcript = run_probe(name, installation, options);
  if (transcript.last("failure")[0] == "needs-driver" && !options.gpu_works) {
    report.faults.host.push_back(needs_driver(title));
    return;
  }
  FrameworkRun run{
      name, transcript.last("framework")[0], static_cast<unsigned>(to_real(transcript.last("gpus")[0])), {}};
  Faults faults = diagnose_ending(title, transcript, installation.repair);
  judge_build(title, installation, transcript, faults.environment);
  if (options.gpu_works && run.gpus == 0 && !faults.any_error()) {
    faults.environment.push_back({Cause::missing_library, Severity::error,
                                  fmt::format("CUDA works on this GPU, but {} does not see it{}", title,
                                              gpu_complaints(transcript.result().err)),
                                  installation.repair});
  }
  for (const Strings& said : transcript.all("model")) {
    const bool in_place = run.gpus == 0 || said[1] == "gpu";
    run.models.push_back({said[0], in_place, said[1], to_real(said[2]), to_real(said[3])});
    if (!in_place)
      faults.environment.push_back(
          {Cause::gpu_hidden, Severity::error,
           fmt::format("{} lists a GPU, but trained the {} model on the CPU", title, said[0]),
           "look for a variable that pins it to the CPU"});
  }
  for (const Strings& said : transcript.all("model-failure")) {
    run.models.push_back({said[0], false, "", 0, 0});
    faults.add(diagnose(fmt::format("{} could not train the {} model", title, said[0]), said[1], said[2],
                        installation.repair));
  }
  if (faults.any_error() && (options.gpu_works || run.gpus > 0)) report.gpu = Verdict::failed;
  report.faults.add(faults);
  // A foreign Python may rightly prefer its own wheels to the folders that were named.
  audit_mapped(installation, transcript, installation.stack ? Severity::error : Severity::warning, report);
  report.frameworks.push_back(std::move(run));
}

}  // namespace envforge::check
