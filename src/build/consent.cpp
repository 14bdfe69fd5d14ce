#include "build/consent.h"

#include <fmt/format.h>

#include "os/disk.h"
#include "plan/candidate.h"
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
  return has(names, text) || starts_with_any(text, starts) ||
         std::ranges::any_of(parts, [&](const std::string& part) { return contains(text, part); });
}

}  // namespace

std::string CodeToApprove::description() const {
  const std::string indented = replace_all(trim(text), "\n", "\n    ");
  switch (kind) {
    case Kind::step: return fmt::format("the build step {}, in {}:\n    {}", name, folder, indented);
    case Kind::variable: return fmt::format("a variable that can load code: {}={}", name, indented);
    case Kind::source_package:
      return fmt::format("the build script of {}, which has no wheel (SHA-256 {})", name, text);
    case Kind::resolving:
      return "the build script of any package without a wheel among these and their dependencies: " + text;
    case Kind::build_script:
      return "the build script of " + text + (contains(text, "/") ? "" : ", which has no wheel");
  }
  return {};
}

std::string CodeToApprove::text_v1() const {
  const std::string lines = replace_all(trim(text), "\n", "\n    ");
  switch (kind) {
    // The folder is part of the text, because `make` in one folder is not `make` in another.
    case Kind::step: return "the build step " + name + ", in " + folder + ":\n    " + lines;
    case Kind::variable: return "a variable that can load code: " + name + "=" + lines;
    case Kind::source_package:
      return "the build script of " + name + ", which has no wheel (SHA-256 " + text + ")";
    case Kind::resolving:
      return "the build scripts of whatever has no wheel among these, and what they need: " + text;
    case Kind::build_script: return "the build script of " + text;
  }
  return {};
}

fs::path Consent::record_of(const CodeToApprove& code) const {
  return folder_ / sha256_of(code.text_v1());
}

bool Consent::is_remembered(const CodeToApprove& code) const {
  return try_read_file(record_of(code)) == code.text_v1();
}

void Consent::require(std::vector<CodeToApprove> code) const {
  std::erase_if(code, [&](const CodeToApprove& each) { return is_remembered(each); });
  if (code.empty()) return;
  Strings descriptions;
  for (const CodeToApprove& each : code) descriptions.push_back(each.description());
  if (!given_ && !ask_(descriptions))
    throw bad_input(
        "this would run code, which needs your consent:\n" + join(descriptions, "\n"),
        "read it, and if you trust it add --allow-build; envforge remembers that for this exact text");
  disk::make_folders(folder_);
  for (const CodeToApprove& each : code) disk::replace_file(record_of(each), each.text_v1());
}

std::vector<CodeToApprove> code_in_manifest(const manifest::Manifest& manifest, std::size_t row,
                                            const fs::path& project) {
  std::vector<CodeToApprove> code;
  for (const manifest::Step& step : manifest.steps)
    code.push_back({CodeToApprove::Kind::step, step.name, step.run, project.string()});
  for (const auto& [name, value] : manifest.rows.at(row).env) {
    if (loads_code(name, value)) code.push_back({CodeToApprove::Kind::variable, name, value});
  }
  return code;
}

std::vector<CodeToApprove> code_in_source_packages(const lock::Entry& entry, const plan::Matrix& matrix,
                                                   const fs::path& project) {
  const Strings trusted = plan::look_up(matrix, entry.choice.stack, entry.platform).trusted_source_packages();
  std::vector<CodeToApprove> code;
  for (const Package& package : entry.python) {
    const bool is_on_pypi = package.is_from(Registry::pypi);
    if (!package.is_source() || (is_on_pypi && has(trusted, package.name))) continue;
    const auto* local = std::get_if<LocalPath>(&package.origin);
    if (!package.is_direct()) {
      code.push_back({CodeToApprove::Kind::source_package, package.file().path, package.file().sha256});
    } else {
      code.push_back({CodeToApprove::Kind::build_script, "",
                      local != nullptr ? real_path(project / local->path).string() : package.requirement()});
    }
  }
  return code;
}

CodeToApprove code_for_resolving(const manifest::Request& request) {
  return {CodeToApprove::Kind::resolving, "", join(request.pip, ", ")};
}

}  // namespace envforge::build
