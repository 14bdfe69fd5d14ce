#include "doctor/library_path.h"

#include <fmt/format.h>

#include "binary/cuda_libraries.h"
#include "check/installation.h"
#include "host/detect.h"
#include "os/conventions.h"

namespace envforge::doctor {
namespace {

Findings examine_stubs(const Strings& folders) {
  Findings findings;
  bool is_found = false;
  for (const std::string& folder : folders) {
    // Programs ask for this name, and get the first file that has it. The toolkit's stubs have only
    // libcuda.so.
    const fs::path library = fs::path(folder) / "libcuda.so.1";
    const bool is_loaded = !is_found && is_file(library);
    is_found = is_found || is_loaded;
    const std::string file = real_path(library);
    if (contains(real_path(folder).string() + "/", "/stubs/") || contains(file, "/stubs/")) {
      if (is_loaded) {
        findings.push_back({Cause::wrong_library, Severity::error,
                            fmt::format("{} is on LD_LIBRARY_PATH, and its libcuda is a stub for linking, "
                                        "which fails when it is loaded",
                                        folder),
                            path_without(folders, folder)});
      } else if (present(library) || present(fs::path(folder) / "libcuda.so")) {
        findings.push_back({Cause::wrong_library, Severity::warning,
                            fmt::format("{} is on LD_LIBRARY_PATH. Its stubs do not hide the driver, but a "
                                        "library that opens libcuda.so by that name would get one",
                                        folder),
                            path_without(folders, folder)});
      }
    }
  }
  return findings;
}

}  // namespace

std::string path_without(Strings folders, const std::string& unwanted) {
  std::erase(folders, unwanted);
  if (on_windows)
    return "take " + native_text(unwanted) +
           " off PATH, under \"Edit environment variables for your account\"";
  return folders.empty() ? "`unset LD_LIBRARY_PATH`"
                         : fmt::format("`export LD_LIBRARY_PATH={}`", shell_quote(join(folders, ":")));
}

Findings examine_library_path(const Environ& env) {
  Strings folders = folders_in(env, library_path_variable);
  std::erase_if(folders, [](const std::string& folder) { return !may_list(folder); });
  Findings findings = examine_stubs(folders);
  for (const char* stem : {"libcudart", "libcudnn"}) {
    fs::path first;
    for (const std::string& folder : folders) {
      const fs::path library = check::LibraryFiles({folder}).find(stem);
      if (library.empty()) continue;
      if (first.empty()) first = real_path(library);
      if (first == real_path(library)) continue;
      findings.push_back(
          {Cause::wrong_library, Severity::warning,
           fmt::format("{} has a second CUDA: {} comes before {}, and a program may get parts of both",
                       library_path_variable, first.string(), real_path(library).string()),
           "keep the one that you mean; for the first, " + path_without(folders, folder)});
    }
  }
  // Old instructions say to copy the DLLs there.
  const fs::path system = host::system_root(env) / "Windows/System32";
  for (const std::string& name : on_windows ? names_in(system) : Strings()) {
    if (binary::is_toolkit_library(name))
      findings.push_back({Cause::wrong_library, Severity::warning,
                          fmt::format("{} has {}, and programs take that before any environment's",
                                      native_text(system), name),
                          "delete that copy, which needs an administrator"});
  }
  for (const std::string& file : words(value_of(env, "LD_PRELOAD"), ": ")) {
    if (binary::is_toolkit_library(file))
      findings.push_back(
          {Cause::wrong_library, Severity::warning,
           fmt::format("LD_PRELOAD forces {} on every program, ahead of any environment's", file),
           "`unset LD_PRELOAD`"});
  }
  return findings;
}

std::string command_to_put_first(const fs::path& folder) {
  if (on_windows) return fmt::format(R"(set "PATH={};%PATH%")", native_text(folder));
  return fmt::format("export LD_LIBRARY_PATH={}${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}",
                     shell_quote(folder.string()));
}

}  // namespace envforge::doctor
