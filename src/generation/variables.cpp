#include "generation/variables.h"

#include "generation/limits.h"
#include "host/detect.h"
#include "layout/cuda_layout.h"
#include "os/conventions.h"

namespace envforge {
namespace {

/// A manifest serves every system, so it separates folders with colons. On Windows, a colon may also follow a
/// drive.
std::string as_search_path(const std::string& value, const fs::path& root) {
  std::string list = value;
  for (std::size_t i = 0; on_windows && i < list.size(); ++i) {
    const bool follows_drive = i > 0 && is_letter(list[i - 1]) && (i == 1 || list[i - 2] == ';');
    if (list[i] == ':' && !follows_drive) list[i] = ';';
  }
  list = replace_all(list, "${prefix}", root.string());
  return on_windows ? native_text(list) : list;
}

/// XLA splits its flags at spaces. In double quotes it takes a backslash as an escape.
std::string xla_quote(const std::string& text) {
  if (text.find_first_of(" \t\"'\\") == std::string::npos) return text;
  return '"' + replace_all(replace_all(text, "\\", "\\\\"), "\"", "\\\"") + '"';
}

}  // namespace

std::vector<activate::Variable> variables_for(const fs::path& root, const Recipe& recipe) {
  using Mode = activate::Variable::Mode;
  const manifest::Request& request = recipe.request();
  const bool has_cuda = !recipe.entry.choice.stack.cuda.empty();
  const fs::path cuda = root / "cuda";
  std::vector<activate::Variable> variables;
  for (const auto& [variable, value] : request.env) {
    const bool is_search_path = variable == "PATH" || variable == "LD_LIBRARY_PATH";
    variables.push_back(
        {is_search_path ? Mode::prepend : Mode::fallback, on_windows ? upper(variable) : variable,
         is_search_path ? as_search_path(value, root) : replace_all(value, "${prefix}", native_text(root))});
  }
  if (recipe.wsl2)
    variables.push_back({Mode::prepend, "LD_LIBRARY_PATH", std::string(host::wsl_library_folder)});
  if (present(root / second_cudnn_folder))
    variables.push_back({Mode::prepend, library_path_variable, native_text(root / second_cudnn_folder)});
  Strings programs{native_text(root / scripts_folder)};
  if (has_cuda) programs.push_back(native_text(cuda / "bin"));
  variables.push_back({Mode::prepend, "PATH", join(programs, list_separator)});
  if (has_cuda) {
    if (!on_windows) variables.push_back({Mode::prepend, library_path_variable, root / cuda_library_folder});
    for (const char* variable : {"CUDA_HOME", "CUDA_PATH"})
      variables.push_back({Mode::set, variable, native_text(cuda)});
  }
  variables.insert(variables.end(), {{Mode::set, "ENVFORGE_NAME", recipe.name},
                                     {Mode::set, "ENVFORGE_PREFIX", native_text(root)}});
  if (present(cuda / "nvvm/libdevice"))
    variables.push_back({Mode::flag, "XLA_FLAGS", "--xla_gpu_cuda_data_dir=" + xla_quote(cuda)});
  // The driver's limit. The default of 1 GiB is too small for a framework, which then compiles at every
  // start.
  if (request.allow_jit) variables.push_back({Mode::fallback, "CUDA_CACHE_MAXSIZE", "4294967296"});
  if (!request.wants_python()) return variables;
  variables.push_back({Mode::set, "VIRTUAL_ENV", native_text(root)});
  variables.push_back({Mode::flag, "UV_CONSTRAINT", constraints_url(root)});
  // uv would link files from its cache, and an edit to one would then reach every environment that has it.
  variables.push_back({Mode::fallback, "UV_LINK_MODE", "copy"});
  return variables;
}

}  // namespace envforge
