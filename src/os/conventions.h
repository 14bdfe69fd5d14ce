// Where this system keeps things, and how it writes them.
#pragma once

#include "os/process.h"

namespace envforge {

/// It stands between the folders of PATH.
constexpr const char* list_separator = on_windows ? ";" : ":";
/// The variable with the folders in which programs look for libraries.
constexpr const char* library_path_variable = on_windows ? "PATH" : "LD_LIBRARY_PATH";
constexpr const char* null_device = on_windows ? "nul" : "/dev/null";
/// The folder of a venv that has its programs.
constexpr const char* scripts_folder = on_windows ? "Scripts" : "bin";
/// The folder of an environment that has CUDA's libraries.
constexpr const char* cuda_library_folder = on_windows ? "cuda/bin" : "cuda/lib64";

inline std::string program_name(const std::string& name) {
  return on_windows ? name + ".exe" : name;
}
inline fs::path python_of_venv(const fs::path& root) {
  return root / scripts_folder / program_name("python");
}
inline fs::path python_of_conda(const fs::path& root) {
  return root / (on_windows ? "python.exe" : "bin/python");
}

/// The path as other programs and people expect it: on Windows, with backslashes.
inline std::string native_text(const fs::path& path) {
  return on_windows ? replace_all(path.string(), "/", "\\") : path.string();
}

/// The folders in a variable such as PATH.
inline Strings folders_in(const Environ& env, const std::string& variable) {
  return words(value_of(env, variable), list_separator);
}

inline std::string user_folder(const Environ& env) {
  return value_of(env, on_windows ? "USERPROFILE" : "HOME");
}

inline fs::path temporary_folder(const Environ& env) {
  const std::string given = value_of(env, on_windows ? "TEMP" : "TMPDIR");
  if (!given.empty()) return given;
  return on_windows ? value_of(env, "SYSTEMROOT") + "/Temp" : "/tmp";
}

inline void set_temporary_folder(Environ& env, const fs::path& folder) {
  for (const std::string& name : on_windows ? Strings{"TMPDIR", "TEMP", "TMP"} : Strings{"TMPDIR"})
    env[name] = native_text(folder);
}

}  // namespace envforge
