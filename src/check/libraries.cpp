#include "check/libraries.h"

#include <fmt/format.h>

#include "binary/cuda_libraries.h"
#include "binary/fatbin.h"
#include "check/diagnose.h"
#include "host/detect.h"
#include "os/conventions.h"
#include "plan/rules.h"
#include "smoke/protocol.h"

namespace envforge::check {
namespace {

Strings cudnn_parts(unsigned major) {
  if (major == 8) return {"ops_infer", "ops_train", "cnn_infer", "cnn_train", "adv_infer", "adv_train"};
  if (major >= 9)
    return {"graph", "ops", "cnn", "adv", "heuristic", "engines_precompiled", "engines_runtime_compiled"};
  return {};
}

Version cuda_version(const Installation& installation, const LibraryFiles& libraries) {
  return installation.stack ? installation.stack->cuda : libraries.version_of("libcudart");
}

Version cudnn_version(const Installation& installation, const LibraryFiles& libraries) {
  if (installation.stack) return installation.stack->cudnn;
  const Strings stems = libraries.stems_starting("libcudnn");
  return stems.empty() ? Version() : libraries.version_of(stems[0]);
}

/// Those that are opened by name at run time are listed too: ldd does not show them.
Strings needed_stems(const Installation& installation, const LibraryFiles& libraries) {
  Strings stems{"libcudart", "libcublas", "libnvrtc", "libnvrtc-builtins"};
  if (cuda_version(installation, libraries) >= Version("10.1")) stems.emplace_back("libcublasLt");
  if (const Version cudnn = cudnn_version(installation, libraries); !cudnn.empty()) {
    stems.emplace_back("libcudnn");
    for (const std::string& part : cudnn_parts(cudnn[0])) stems.push_back("libcudnn_" + part);
  }
  Strings more = libraries.stems_starting("libcudnn");
  more.insert(more.end(), installation.required.begin(), installation.required.end());
  for (const char* stem : {"libcufft", "libcurand", "libcusolver", "libcusparse", "libnvJitLink"}) {
    if (!libraries.find(stem).empty()) more.emplace_back(stem);
  }
  for (const std::string& stem : more) {
    if (!has(stems, stem)) stems.push_back(stem);
  }
  return stems;
}

/// Returns the libraries that it found fault with. No call can tell the version of cuDNN's engines, so
/// only this notices one that was swapped.
Strings compare_with_record(const Installation& installation, Findings& findings) {
  Strings faulted;
  if (installation.recorded.empty()) return faulted;
  const fs::path& folder = installation.library_folders.at(0);
  std::map<std::pair<std::string, Damage>, Strings> names;
  for (const auto& [name, damage] : find_damage(folder, installation.recorded, Depth::quick)) {
    const std::string usual = binary::linux_name(name);
    if (binary::is_toolkit_library(name)) names[{usual.substr(0, usual.find(".so")), damage}].push_back(name);
  }
  for (const auto& [kind, files] : names) {
    const bool missing = kind.second == Damage::missing;
    findings.push_back({missing ? Cause::missing_library : Cause::wrong_library, Severity::error,
                        fmt::format("{}: {} {}", join(files, ", "),
                                    missing ? "missing from" : "not what was installed in", folder.string()),
                        installation.repair});
    faulted.push_back(kind.first);
  }
  return faulted;
}

void compare_part_names(const Installation& installation, const LibraryFiles& libraries, Findings& findings) {
  const Version whole = libraries.version_of("libcudnn");
  for (const std::string& stem : libraries.stems_starting("libcudnn_")) {
    const Version part = libraries.version_of(stem);
    if (whole.empty() || part.starts_with(whole) || whole.starts_with(part)) continue;
    findings.push_back({Cause::wrong_library, Severity::error,
                        fmt::format("{} belongs to cuDNN {}, but libcudnn belongs to cuDNN {}",
                                    libraries.find(stem).string(), part.text(), whole.text()),
                        installation.repair});
  }
}

/// Windows does not say which DLL it could not find. This gives the answer that Linux's loader would.
std::string name_missing_dll(const Installation& installation, const fs::path& dll, const std::string& why) {
  if (!on_windows || !contains(why, "is missing")) return why;
  const File file = File::open(dll);
  Strings folders = folders_in(installation.env, "PATH");
  append(folders, {dll.parent_path(), host::system_root(installation.env) / "Windows/System32"});
  for (const std::string& name : binary::read_headers(binary::reader_of(file), file.size()).needed) {
    if (!name.starts_with("api-ms-") &&
        std::ranges::none_of(folders, [&](const fs::path& folder) { return is_file(folder / name); }))
      return name + ": No such file or directory";
  }
  return why;
}

Finding unloadable(const Installation& installation, const std::string& file, const std::string& said) {
  const std::string why = name_missing_dll(installation, file, said);
  if (why.starts_with(host::driver_library + std::string(":"))) return needs_driver(file);
  const bool absent = contains(why, "No such file");
  const bool of_system = absent && !binary::is_toolkit_library(why.substr(0, why.find(':')));
  return {absent ? Cause::missing_library : Cause::wrong_library, Severity::error,
          fmt::format("{} does not load: {}", file, why),
          of_system ? "install the system library that it names" : installation.repair};
}

void compare_versions(const Installation& installation, const LibraryFiles& libraries,
                      const Transcript& transcript, Report& report) {
  const Version cuda = cuda_version(installation, libraries);
  const auto expect = [&](const Strings& said, const std::string& stem, const Version& wanted) {
    if (Version::leading(said[1]).starts_with(wanted)) return;
    const std::string claim = said[0] == "cudnn-cuda" ? "was built for CUDA" : "reports version";
    report.faults.environment.push_back(
        {Cause::wrong_library, Severity::error,
         fmt::format("{} {} {}, where {} is expected", libraries.find(stem).string(), claim, said[1],
                     wanted.text()),
         installation.repair});
  };
  for (const Strings& said : transcript.all("version")) {
    // One cuDNN build serves a whole major version from CUDA 11 on.
    if (said[0] == "cudnn-cuda") {
      expect(said, "libcudnn", cuda.first(cuda[0] < 11 ? 2 : 1));
      continue;
    }
    report.versions.emplace_back(said[0], said[1]);
    if (said[0] == "cudart" || said[0] == "nvrtc")
      expect(said, "lib" + said[0], cuda.first(installation.stack ? 2 : 1));
    if (said[0] == "cudnn") expect(said, "libcudnn", cudnn_version(installation, libraries).first(3));
  }
}

Finding code_finding(const CodeReading& reading, const host::Gpu& gpu, Support support, bool jit_acceptable) {
  const bool none = support == Support::none;
  return {
      none ? Cause::gpu_unsupported : Cause::ptx_jit,
      none || !jit_acceptable ? Severity::error : Severity::warning,
      fmt::format("{} has {} for {}: its machine code is for compute capability {}", reading.library.string(),
                  none ? "no code" : "only PTX", gpu.label(), arch_list(reading.code.sass)),
      "`envforge plan` names a stack that has code for this GPU"};
}

Finding loaded_from_outside(const Installation& installation, const fs::path& file, Severity severity,
                            const Report& report) {
  const std::string message =
      fmt::format("{} was loaded from outside {}", file.string(), installation.roots.at(0).string());
  // cuDNN 9 asks the loader for each part under its whole version first, and wheels have no file of that
  // name.
  const std::string name = file.filename().string();
  const bool has_own_copy =
      !LibraryFiles(installation.library_folders).find(binary::library_stem(name)).empty();
  for (const auto& [library, version] : report.versions) {
    if (library == "cudnn" && !installation.stack && has_own_copy && name.starts_with("libcudnn_") &&
        name.ends_with(".so." + version))
      return {
          Cause::harmless, Severity::info,
          message +
              ". It is the same release. cuDNN takes that copy because its file name has the full version",
          "nothing needs fixing; environments that envforge makes have such file names themselves"};
  }
  const fs::path packages = installation.roots.at(0).parent_path();
  if (!installation.stack && !has_own_copy && packages.filename() == "site-packages" &&
      is_within(file, packages))
    return {Cause::harmless, Severity::info,
            message + ". A package that is installed in the same Python provides it", "nothing needs fixing"};
  return {Cause::wrong_library, severity, message,
          std::string(on_windows ? "delete that copy if it is in Windows's own folder"
                                 : "look for it in LD_PRELOAD and LD_LIBRARY_PATH") +
              "; if the installation lacks that library, " + installation.repair};
}

}  // namespace

void audit_libraries(const Installation& installation, const LibraryFiles& libraries,
                     const SmokeProgram& smoke, Report& report) {
  Findings& findings = report.faults.environment;
  const Strings faulted = compare_with_record(installation, findings);
  compare_part_names(installation, libraries, findings);
  Strings files;
  for (const std::string& stem : needed_stems(installation, libraries)) {
    if (const fs::path file = libraries.find(stem); !file.empty()) {
      files.push_back(file);
    } else if (!has(faulted, stem)) {
      const std::string major =
          stem.starts_with("libcudnn") ? cudnn_version(installation, libraries).first(1).text() : "";
      findings.push_back(
          {Cause::missing_library, Severity::error,
           fmt::format(
               "{} is missing from {}", binary::name_on_this_system(stem, major),
               (installation.stack ? installation.library_folders : installation.roots).at(0).string()),
           installation.stack
               ? "the locked packages do not hold it: check the mirror's index, then run `envforge "
                 "lock --upgrade`"
               : installation.repair});
    }
  }
  if (!installation.stack && cudnn_version(installation, libraries).empty())
    findings.push_back({Cause::missing_library, Severity::warning,
                        "there is no cuDNN here, so none was tested", installation.repair});
  if (!smoke.can_run()) return;

  const Transcript transcript = smoke.run("audit", files);
  for (const Strings& said : transcript.all("unloadable"))
    findings.push_back(unloadable(installation, said[0], said[1]));
  compare_versions(installation, libraries, transcript, report);
  audit_mapped(installation, transcript, Severity::error, report);
  if (transcript.last("failure")[0] != "cannot-load")
    report.faults.add(diagnose_ending("the audit", transcript, installation));
  if (transcript.last("step")[1] == smoke::host_step_mark) report.gpu = Verdict::failed;
}

void audit_code(const Installation& installation, const LibraryFiles& libraries,
                const std::vector<host::Gpu>& gpus, Report& report) {
  const Version cudnn = cudnn_version(installation, libraries);
  const bool jit_acceptable =
      installation.allow_jit || plan::ptx_is_supported(cuda_version(installation, libraries), cudnn);
  // These two have every architecture. The others hold subsets, or keep their code elsewhere.
  const Strings parts = cudnn_parts(cudnn[0]);
  const auto ops =
      std::ranges::find_if(parts, [](const std::string& part) { return part.starts_with("ops"); });
  for (const fs::path& library :
       {libraries.find("libcublas"), libraries.find(ops == parts.end() ? "libcudnn" : "libcudnn_" + *ops)}) {
    if (library.empty()) continue;
    const auto counts = binary::read_fatbin(library);
    if (!counts) {
      report.faults.environment.push_back(
          {Cause::wrong_library, Severity::warning,
           fmt::format("the GPU code in {} could not be listed", library.string()),
           "only a check on the GPU itself can tell whether it runs there"});
      continue;
    }
    CodeReading& reading = report.code.emplace_back(CodeReading{library, counts->code(), {}});
    for (const host::Gpu& gpu : gpus) {
      const Support support = code_support(reading.code, gpu.capability);
      reading.gpus.emplace_back(gpu, support);
      if (support != Support::native)
        add_new(report.faults.environment, {code_finding(reading, gpu, support, jit_acceptable)});
    }
  }
}

void audit_mapped(const Installation& installation, const Transcript& transcript, Severity severity,
                  Report& report) {
  const auto is_own = [&](const std::string& path) {
    return std::ranges::any_of(installation.roots,
                               [&](const fs::path& root) { return is_within(path, root); });
  };
  const auto is_nvrtc = [](const fs::path& path) {
    return binary::library_stem(path.filename().string()) == "libnvrtc";
  };
  const std::vector<Strings> mapped = transcript.all("mapped");
  const bool has_own_nvrtc =
      std::ranges::any_of(mapped, [&](const Strings& said) { return is_nvrtc(said[0]) && is_own(said[0]); });
  for (const Strings& said : mapped) {
    const std::string& path = said[0];
    if (!binary::is_toolkit_library(path) || has(report.libraries, path)) continue;
    report.libraries.push_back(path);
    // cuBLASLt 11 opens libnvrtc.so, a name that wheels lack, and so loads that of any toolkit on the machine
    // too.
    if (is_own(path) || (is_nvrtc(path) && has_own_nvrtc)) continue;
    report.faults.environment.push_back(loaded_from_outside(installation, path, severity, report));
  }
}

}  // namespace envforge::check
