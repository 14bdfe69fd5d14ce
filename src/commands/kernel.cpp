#include <fmt/format.h>

#include "cli/options.h"
#include "cli/output/render.h"
#include "generation/kernels.h"
#include "install/hand_installed.h"
#include "os/interrupt.h"
#include "sync/nearest.h"
#include "workspace/fetching.h"
#include "workspace/generations.h"

namespace envforge::cli {

namespace {

void prepare_for_kernel(Workspace& workspace, const Environment& environment, const SourceOptions& options) {
  // Nobody can change an administrator's environment from here, so it needs no lock.
  std::optional<FileLock> only_writer;
  if (!workspace.home().is_read_only()) only_writer = environment.lock_existing(workspace.frontend());
  const Generation current = environment.require_current();
  if (current.site_packages().empty())
    throw bad_input(environment.name() + " has no Python",
                    "add `python` or a framework to its manifest, and run `envforge create`");
  const manifest::Manifest manifest = stored_manifest(current, workspace.matrix());
  const Supplier supplier =
      open_supplier(workspace, with_manifest(choose_locations(workspace, options, current.record().mirror),
                                             manifest, current.record().manifest));
  for (const Generation& stack : current.stacks()) {
    if (!stack.site_packages().empty() && stack.entry().platform.is_native())
      require_ipykernel(stack, Indexes::of(manifest.rows.at(stack.entry().choice.row)), workspace.env(),
                        supplier.clients());
  }
}

Exit kernel(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  const bool as_json = arguments.has("--json");
  const Environment environment(workspace.home(), name_or_nearest(workspace, arguments.get("NAME")));
  if (arguments.has("--remove")) {
    const Strings removed = remove_kernels(environment, workspace.env());
    terminal.print(as_json ? check::format_json({{"ok", true}, {"removed", removed}})
                           : fmt::format("Removed {}.\n", counted(removed.size(), "kernel")));
    return Exit::done;
  }
  defer_interrupts();
  prepare_for_kernel(workspace, environment, read_source_options(arguments));
  const fs::path folder =
      register_kernel(environment, arguments.has("--cpu"), workspace.matrix().libraries, workspace.env());
  terminal.print(
      as_json
          ? check::format_json(
                {{"ok", true}, {"kernel", folder.filename().string()}, {"path", folder.string()}})
          : fmt::format("Registered the kernel {} in {}.\nYou can now choose it in Jupyter and in VS Code.\n",
                        folder.filename().string(), folder.parent_path().string()));
  return Exit::done;
}

}  // namespace

Command kernel_command() {
  const Options own{{"--cpu", Option::Kind::flag, "Register a second kernel, which sees no GPU"},
                    {"--remove", Option::Kind::flag, "Remove the environment's kernels"}};
  return {"kernel", "Register an environment as a Jupyter kernel", "envforge kernel vision",
          optional_name_option() + own + mirror_options() + json_option(), kernel};
}

}  // namespace envforge::cli
