#include "build/consent.h"

#include <fmt/format.h>

#include "os/disk.h"
#include "util/error.h"
#include "util/hash.h"

namespace envforge::build {
namespace {

/// Whether a loader, an interpreter, a shell or a tool takes the variable as code, or as where to get some.
bool loads_code(const std::string& name, const std::string& value) {
  const std::string text = lower(name);
  if (text.ends_with("path") && text != "cuda_cache_path") {
    // Folders of the environment itself hold only what the lock has put there.
    const Strings folders = split(value, ':');
    const bool inside = std::ranges::all_of(folders, [](const std::string& folder) {
      return folder.starts_with("${prefix}/") && !contains(folder, "..");
    });
    if (inside) return false;
  }
  if (text == "xla_flags") return contains(value, "data_dir") || contains(value, "ptx");
  if (has({"pythonunbuffered", "pythonhashseed", "pythondontwritebytecode", "pythonioencoding", "pythonutf8",
           "pythonnousersite", "pythonfaulthandler", "cuda_cache_path"},
          text))
    return false;
  const Strings names{"env",
                      "shell",
                      "shellopts",
                      "ifs",
                      "home",
                      "zdotdir",
                      "prompt",
                      "rprompt",
                      "ps0",
                      "ps1",
                      "ps2",
                      "ps3",
                      "ps4",
                      "cc",
                      "cxx",
                      "cpp",
                      "ld",
                      "as",
                      "ar",
                      "cflags",
                      "cxxflags",
                      "cppflags",
                      "ldflags",
                      "makeflags",
                      "makefiles",
                      "editor",
                      "visual",
                      "pager",
                      "manpager",
                      "browser",
                      "lessopen",
                      "lessclose",
                      "cudacxx",
                      "cudahostcxx",
                      "cudaflags",
                      "cuda_dir",
                      "cuda_root",
                      "mplbackend",
                      "ipythondir",
                      "glibc_tunables",
                      "xdg_config_home",
                      "xdg_data_home",
                      "xdg_data_dirs",
                      "xdg_config_dirs"};
  const Strings starts{"ld_",      "python", "bash_",    "perl",   "ruby",    "node_",    "lua_",
                       "java_",    "_java",  "jdk_java", "git_",   "ssh_",    "sudo_",    "pip_",
                       "uv_",      "conda",  "mamba",    "cmake_", "nvcc_",   "gcc_",     "openssl_",
                       "jupyter_", "lmod_",  "modules",  "fish_",  "dotnet_", "coreclr_", "pjrt_"};
  const Strings parts{"path", "preload", "inject", "plugin", "command", "_lib", "_exec"};
  // DATA_PATH and the like are the program's own.
  if (text.ends_with("_path") &&
      std::ranges::any_of(Strings{"data", "model", "output", "log", "checkpoint"},
                          [&](const std::string& word) { return text.starts_with(word); }))
    return false;
  return has(names, text) ||
         std::ranges::any_of(starts, [&](const std::string& start) { return text.starts_with(start); }) ||
         std::ranges::any_of(parts, [&](const std::string& part) { return contains(text, part); });
}

}  // namespace

fs::path Consent::record_of(const std::string& deed) const {
  return folder_ / sha256_of(deed);
}

bool Consent::covers(const std::string& deed) const {
  return given_ || try_read_file(record_of(deed)) == deed;
}

void Consent::require(const Deeds& deeds) const {
  Deeds open = deeds;
  std::erase_if(open, [&](const std::string& deed) { return try_read_file(record_of(deed)) == deed; });
  if (open.empty()) return;
  if (!given_ && !(ask_ && ask_(open)))
    throw bad_input(
        "this would run code, which needs your consent:\n" + join(open, "\n"),
        "read it, and if you trust it add --allow-build; envforge remembers that for this exact text");
  disk::make_folders(folder_);
  for (const std::string& deed : open) disk::replace_file(record_of(deed), deed);
}

Deeds manifest_deeds(const manifest::Manifest& manifest, std::size_t row, const fs::path& project) {
  Deeds deeds;
  // The folder is part of the text: `make` in one is not `make` in another.
  const auto indented = [](const std::string& text) { return replace_all(trim(text), "\n", "\n    "); };
  for (const manifest::Step& step : manifest.steps)
    deeds.push_back(
        fmt::format("the build step {}, in {}:\n    {}", step.name, project.string(), indented(step.run)));
  for (const auto& [name, value] : manifest.rows.at(row).env) {
    if (loads_code(name, value))
      deeds.push_back(fmt::format("a variable that can load code: {}={}", name, indented(value)));
  }
  return deeds;
}

Deeds source_deeds(const lock::Entry& entry, const plan::Matrix& matrix) {
  const plan::FrameworkRow* framework = plan::look_up(matrix, entry.choice.stack).framework;
  Deeds deeds;
  for (const lock::Package& package : entry.python) {
    if (package.is_source() && (framework == nullptr || !has(framework->source_only, package.name)))
      deeds.push_back(fmt::format("the build script of {}, which has no wheel (SHA-256 {})", package.file,
                                  package.sha256));
  }
  return deeds;
}

std::string resolving_deed(const manifest::Request& request) {
  return "the build scripts of whatever has no wheel among these, and what they need: " +
         join(request.pip, ", ");
}

}  // namespace envforge::build
