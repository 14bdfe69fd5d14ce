#include "commands/kernel.h"

#include <fmt/format.h>

#include "cli/options.h"
#include "cli/output/render.h"

namespace envforge::cli {

namespace {

Exit kernel(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  const bool as_json = arguments.has("--json");
  if (arguments.has("--remove")) {
    const Strings removed = remove_kernels(workspace, arguments.get("NAME"));
    terminal.print(as_json ? check::format_json({{"ok", true}, {"removed", removed}})
                           : fmt::format("Removed {}.\n", counted(removed.size(), "kernel")));
    return Exit::done;
  }
  const fs::path folder = register_kernel(workspace, arguments.get("NAME"), arguments.has("--cpu"),
                                          read_source_options(arguments));
  terminal.print(
      as_json
          ? check::format_json(
                {{"ok", true}, {"kernel", folder.filename().string()}, {"path", folder.string()}})
          : fmt::format("Registered the kernel {} in {}.\nAny Jupyter or VS Code of yours lists it now.\n",
                        folder.filename().string(), folder.parent_path().string()));
  return Exit::done;
}

}  // namespace

Command kernel_command() {
  const Options own{{"--cpu", Option::Kind::flag, "Register a second kernel, which sees no GPU"},
                    {"--remove", Option::Kind::flag, "Remove the environment's kernels"}};
  return {"kernel", "Register an environment as a Jupyter kernel", "envforge kernel vision",
          name_option() + own + mirror_options() + json_option(), kernel};
}

}  // namespace envforge::cli
