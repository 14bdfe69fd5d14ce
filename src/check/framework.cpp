#include "check/framework.h"

#include <fmt/format.h>

#include "check/diagnose.h"
#include "check/libraries.h"
#include "os/conventions.h"
#include "os/disk.h"
#include "util/resources.h"

namespace envforge::check {
namespace {

/// The lines in which a framework says why it has no GPU.
std::string gpu_complaints(const std::string& log) {
  Strings lines = words(log, "\n");
  std::erase_if(lines, [](const std::string& line) {
    return std::ranges::none_of(Strings{"could not load", "cannot dlopen", "unable to load", "error"},
                                [&](const std::string& sign) { return contains(lower(line), sign); });
  });
  return lines.empty() ? "" : ":\n" + last_lines(join(lines, "\n"), 3);
}

void judge_build(const Library& library, const Installation& installation, const Transcript& transcript,
                 Findings& findings) {
  const std::string& title = library.title;
  const Strings said = transcript.last("framework");
  const std::string reinstall = installation.stack
                                    ? "`envforge verify` shows what was installed over it; "
                                      "`envforge verify --repair --drop-extras` restores the lock"
                                    : "install its CUDA build";
  const bool has_cuda = !installation.stack || !installation.stack->cuda.empty();
  if (said[1] == "cpu" && has_cuda)
    findings.push_back({Cause::python_package, Severity::error,
                        fmt::format("{} {} is a CPU-only build", title, said[0]), reinstall});
  if (!installation.stack || said[0].empty()) return;
  const Version& planned =
      std::ranges::find(installation.stack->libraries, library.id, &StackLibrary::id)->version;
  if (!Version::leading(said[0]).starts_with(planned)) {
    findings.push_back({Cause::python_package, Severity::error,
                        fmt::format("{} is {}, and {} was planned", title, said[0], planned.text()),
                        reinstall});
  }
  if (!has_cuda) return;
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

fs::path write_probe(const Library& library, const fs::path& folder) {
  disk::write_new(folder / "common.py", resource("templates/probes/common.py"));
  const bool is_builtin = !fs::path(library.probe).has_parent_path();
  disk::write_new(folder / "probe.py", is_builtin ? std::string(resource("templates/probes/" + library.probe))
                                                  : read_input(library.probe, "probe"));
  return folder / "probe.py";
}

Transcript run_probe(const Library& library, const Installation& installation,
                     const FrameworkOptions& options, const Strings& arguments) {
  const fs::path folder = options.work / library.id;
  const fs::path probe = write_probe(library, folder);
  Environ env = installation.env;
  // A check must not take all of a GPU's memory from those who share it.
  for (const auto& [name, value] : library.variables.memory_growth) env[name] = value;
  if (!options.gpus.empty()) env["CUDA_VISIBLE_DEVICES"] = options.gpus;
  if (installation.stack && installation.stack->cuda.empty()) env["CUDA_VISIBLE_DEVICES"] = "";
  if (!options.gpu_works) {
    for (const auto& [name, value] : library.variables.cpu_only) env[name] = value;
  }
  // Frameworks write settings and caches to the home folder. A foreign Python may have packages there.
  if (installation.stack) env["HOME"] = native_text(folder);
  if (installation.stack && on_windows) env["USERPROFILE"] = env["HOME"];
  // What the check compiles here is what makes the first real import quick.
  if (installation.stack) env.erase("PYTHONDONTWRITEBYTECODE");
  env["XDG_CACHE_HOME"] = folder;
  set_temporary_folder(env, folder);
  Strings command{installation.python, probe};
  append(command, arguments);
  return Transcript(run({command, env, folder, options.timeout}));
}

std::vector<Library> frameworks_of(const Installation& installation, std::chrono::seconds timeout,
                                   Report& report) {
  if (installation.stack) return installation.frameworks;
  if (installation.python.empty()) return {};
  Strings command{installation.python, "-c",
                  "import importlib.util as u, sys; print(*[m for m in sys.argv[1:] if u.find_spec(m)])"};
  Strings titles;
  for (const Library& library : installation.frameworks) {
    command.push_back(library.module);
    titles.push_back(library.title);
  }
  const ProcessResult search = run({command, installation.env, "/", timeout});
  const Strings modules = words(search.ok() ? last_lines(search.out, 1) : "");
  std::vector<Library> found = installation.frameworks;
  std::erase_if(found, [&](const Library& library) { return !has(modules, library.module); });
  if (found.empty()) {
    report.faults.environment.push_back(
        {Cause::python_package, Severity::error,
         fmt::format(
             "{} {}", installation.python.string(),
             search.ok() ? "has no " + join_with_or(titles) : "does not run: " + last_lines(search.err, 2)),
         "give --python the interpreter of the environment that you train in"});
  }
  return found;
}

void check_framework(const Library& library, const Installation& installation,
                     const FrameworkOptions& options, Report& report) {
  const std::string& title = library.title;
  const Transcript transcript = run_probe(library, installation, options);
  if (transcript.last("failure")[0] == "needs-driver" && !options.gpu_works) {
    report.faults.host.push_back(needs_driver(title));
    return;
  }
  FrameworkRun run{library.id,
                   title,
                   transcript.last("framework")[0],
                   static_cast<unsigned>(to_real(transcript.last("gpus")[0])),
                   {}};
  Faults faults = diagnose_ending(title, transcript, installation);
  judge_build(library, installation, transcript, faults.environment);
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
           "look for a variable that forces it onto the CPU, such as CUDA_VISIBLE_DEVICES"});
  }
  for (const Strings& said : transcript.all("model-failure")) {
    run.models.push_back({said[0], false, "", 0, 0});
    faults.add(diagnose(fmt::format("{} could not train the {} model", title, said[0]),
                        {said[1], said[2], transcript.result().err}, installation));
  }
  if (faults.any_error() && (options.gpu_works || run.gpus > 0)) report.gpu = Verdict::failed;
  report.faults.add(faults);
  // A foreign Python may rightly prefer its own wheels to the folders that were named.
  audit_mapped(installation, transcript, installation.stack ? Severity::error : Severity::warning, report);
  report.frameworks.push_back(std::move(run));
  note_imports(library.id, transcript, report);
}

void note_imports(const std::string& subject, const Transcript& transcript, Report& report) {
  if (transcript.finished() && !transcript.all("imports").empty())
    report.imports[subject] = words(transcript.last("imports")[0]);
}

}  // namespace envforge::check
