#include "workspace/old_shell.h"

#include <fmt/format.h>

#include "activate/launch.h"

namespace envforge {
namespace {

std::string how_to_activate(const Environ& env, const Environment& environment) {
  if (const std::string module = "envforge/" + environment.name();
      has(split(value_of(env, "LOADEDMODULES"), ':'), module))
    return fmt::format("module unload {0}; module load {0}", module);
  const std::string shell = fs::path(value_of(env, "SHELL")).filename();
  const char* ending = shell == "fish" ? ".fish" : shell.ends_with("csh") ? ".csh" : "";
  return (on_windows ? "" : "source ") + typed_path((environment.path() / "activate").string() + ending);
}

}  // namespace

void warn_of_old_shell(Workspace& workspace, const Environment& environment) {
  const fs::path active = activate::generation_of(value_of(workspace.env(), "ENVFORGE_PREFIX"));
  const std::optional<Generation> current = active.empty() ? std::nullopt : environment.current();
  if (!current || !is_same_file(active.parent_path(), current->root().parent_path()) ||
      is_same_file(active, current->root()))
    return;
  workspace.frontend().warn(fmt::format(
      "this shell is still in generation {} of {}. To follow the change, activate again with `{}`, or "
      "in a notebook restart the kernel",
      active.filename().string(), environment.name(), how_to_activate(workspace.env(), environment)));
}

}  // namespace envforge
