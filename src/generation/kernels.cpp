#include "generation/kernels.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "os/conventions.h"
#include "os/disk.h"
#include "util/error.h"

namespace envforge {
namespace {

fs::path kernels_folder(const Environ& env) {
  if (const std::string data = value_of(env, "JUPYTER_DATA_DIR"); !data.empty())
    return fs::path(data) / "kernels";
  if (const std::string data = value_of(env, on_windows ? "APPDATA" : "XDG_DATA_HOME"); !data.empty())
    return fs::path(data) / "jupyter/kernels";
  const std::string home = value_of(env, "HOME");
  return home.empty() ? fs::path() : fs::path(home) / ".local/share/jupyter/kernels";
}

bool is_kernel_of(const fs::path& folder, const Environment& environment) {
  const auto spec = nlohmann::json::parse(try_read_file(folder / "kernel.json").value_or(""), nullptr, false);
  const nlohmann::json::json_pointer owner("/metadata/envforge");
  return spec.is_object() && spec.contains(owner) && spec[owner] == environment.path().string();
}

Strings kernels_of(const Environment& environment, const Environ& env) {
  const fs::path kernels = kernels_folder(env);
  Strings names = !kernels.empty() && may_list(kernels) ? names_in(kernels) : Strings();
  std::erase_if(names, [&](const std::string& name) { return !is_kernel_of(kernels / name, environment); });
  return names;
}

}  // namespace

bool has_kernel(const Environment& environment, const Environ& env) {
  return !kernels_of(environment, env).empty();
}

fs::path register_kernel(const Environment& environment, bool cpu, const Libraries& libraries,
                         const Environ& env) {
  if (kernels_folder(env).empty())
    throw bad_input("HOME is not set", "set JUPYTER_DATA_DIR to Jupyter's data folder");
  fs::path folder =
      kernels_folder(env) / fmt::format("envforge-{}{}", lower(environment.name()), cpu ? "-cpu" : "");
  if (present(folder / "kernel.json") && !is_kernel_of(folder, environment))
    throw bad_input(fmt::format("the kernel {} exists, and is not this environment's", folder.string()),
                    "remove it with `jupyter kernelspec remove " + folder.filename().string() + "`");
  const nlohmann::ordered_json spec{
      {"argv", Strings{native_text(python_of_venv(environment.path())), "-m", "ipykernel_launcher", "-f",
                       "{connection_file}"}},
      {"display_name", fmt::format("{} (envforge{})", environment.name(), cpu ? ", CPU" : "")},
      {"language", "python"},
      {"env", cpu ? libraries.cpu_only_variables() : Environ()},
      {"metadata", {{"debugger", true}, {"envforge", environment.path().string()}}}};
  disk::make_folders(folder);
  disk::replace_file(folder / "kernel.json", spec.dump(2) + "\n");
  return folder;
}

Strings remove_kernels(const Environment& environment, const Environ& env) {
  const fs::path kernels = kernels_folder(env);
  Strings names = kernels_of(environment, env);
  for (const std::string& name : names) {
    disk::remove(kernels / name / "kernel.json");
    disk::remove_if_empty(kernels / name);
  }
  return names;
}

}  // namespace envforge
