#include <fmt/format.h>

#include "cli/options.h"
#include "cli/output/render.h"
#include "commands/remove_gc.h"

namespace envforge::cli {

namespace {

Exit remove(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  const std::string name = arguments.get("NAME");
  const auto [in_use, kernels] = remove_environment(workspace, name);
  for (const std::string& kernel : kernels) terminal.note("Removed the Jupyter kernel " + kernel);
  if (in_use > 0)
    terminal.note(
        fmt::format("Keeping {} for a job or an activated shell, until the next `envforge gc` after it ends",
                    counted(in_use, "generation")));
  terminal.print(
      arguments.has("--json")
          ? check::format_json({{"ok", true}, {"name", name}, {"generations_in_use", in_use}})
          : fmt::format("Removed {}. `envforge gc` frees the packages that nothing else uses.\n", name));
  return Exit::done;
}

}  // namespace

Command remove_command() {
  return {"remove", "Remove an environment", "envforge remove vision", name_option() + json_option(), remove};
}

}  // namespace envforge::cli
