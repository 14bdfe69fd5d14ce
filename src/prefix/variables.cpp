#include "prefix/variables.h"

#include "host/detect.h"
#include "prefix/cuda_layout.h"
#include "prefix/limits.h"
#include "util/resources.h"

namespace envforge::prefix {
namespace {

/// XLA splits its flags at spaces. In double quotes it takes a backslash as an escape.
std::string xla_quote(const std::string& text) {
  if (text.find_first_of(" \t\"'\\") == std::string::npos) return text;
  return '"' + replace_all(replace_all(text, "\\", "\\\\"), "\"", "\\\"") + '"';
}

}  // namespace

std::vector<activate::Variable> variables_for(const fs::path& root, const std::string& name,
                                              const manifest::Request& request, bool wsl2) {
  using Mode = activate::Variable::Mode;
  const fs::path cuda = root / "cuda";
  std::vector<activate::Variable> variables;
  for (const auto& [variable, value] : request.env) {
    const bool is_search_path = variable == "PATH" || variable == "LD_LIBRARY_PATH";
    variables.push_back({is_search_path ? Mode::prepend : Mode::fallback, variable,
                         replace_all(value, "${prefix}", root.string())});
  }
  if (wsl2) variables.push_back({Mode::prepend, "LD_LIBRARY_PATH", std::string(host::wsl_library_folder)});
  if (present(root / second_cudnn_folder))
    variables.push_back({Mode::prepend, "LD_LIBRARY_PATH", root / second_cudnn_folder});
  if (request.without_cuda) {
    variables.push_back({Mode::prepend, "PATH", root / "bin"});
  } else {
    variables.insert(variables.end(),
                     {{Mode::prepend, "PATH", (root / "bin").string() + ":" + (cuda / "bin").string()},
                      {Mode::prepend, "LD_LIBRARY_PATH", cuda / "lib64"},
                      {Mode::set, "CUDA_HOME", cuda},
                      {Mode::set, "CUDA_PATH", cuda}});
  }
  variables.insert(variables.end(),
                   {{Mode::set, "ENVFORGE_NAME", name}, {Mode::set, "ENVFORGE_PREFIX", root}});
  if (present(cuda / "nvvm/libdevice"))
    variables.push_back({Mode::flag, "XLA_FLAGS", "--xla_gpu_cuda_data_dir=" + xla_quote(cuda)});
  // The driver's limit. The default of 1 GiB is too small for a framework, which then compiles at every
  // start.
  if (request.allow_jit) variables.push_back({Mode::fallback, "CUDA_CACHE_MAXSIZE", "4294967296"});
  if (!request.wants_python()) return variables;
  variables.push_back({Mode::set, "VIRTUAL_ENV", root});
  variables.push_back({Mode::flag, "UV_CONSTRAINT", constraints_url(root)});
  return variables;
}

}  // namespace envforge::prefix
