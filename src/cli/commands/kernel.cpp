#include <fmt/format.h>

#include "cli/command.h"
#include "cli/inputs.h"
#include "cli/installing.h"
#include "os/interrupt.h"
#include "prefix/kernels.h"
#include "sources/pypi.h"

namespace envforge::cli {
namespace {

/// It goes in as a package installed by hand does, and so is carried into later generations.
void require_ipykernel(const prefix::Environment& environment, const Arguments& arguments, const Environ& env,
                       Terminal& terminal) {
  const FileLock lock = environment.lock(terminal);
  const prefix::Generation current = environment.require_current();
  if (current.site_packages().empty())
    throw bad_input(environment.name() + " has no Python",
                    "add `python` or a framework to its manifest, and run `envforge create`");
  const fs::path python = current.root() / "bin/python";
  if (run({{python, "-B", "-c", "import importlib.util as u, sys; sys.exit(not u.find_spec('ipykernel'))"},
           env,
           "/"})
          .ok())
    return;
  const Task task(terminal, "Installing ipykernel; list it under `pip` in the manifest to have it locked");
  const sources::Clients clients(Home(env), env, locations_from(arguments, env, &current), terminal);
  sources::install_beside(clients, "ipykernel", current.entry().python, python);
}

Exit kernel(const Arguments& arguments, const Environ& env, Terminal& terminal) {
  const prefix::Environment environment(Home(env), arguments.get("NAME"));
  const bool as_json = arguments.has("--json");
  if (arguments.has("--remove")) {
    const Strings removed = prefix::remove_kernels(environment, env);
    terminal.print(as_json ? check::format_json({{"ok", true}, {"removed", removed}})
                           : fmt::format("Removed {}.\n", counted(removed.size(), "kernel")));
    return Exit::done;
  }
  std::ignore = environment.require_current();
  defer_interrupts();
  require_ipykernel(environment, arguments, env, terminal);
  const fs::path folder = prefix::register_kernel(environment, arguments.has("--cpu"), env);
  terminal.print(
      as_json
          ? check::format_json(
                {{"ok", true}, {"kernel", folder.filename().string()}, {"path", folder.string()}})
          : fmt::format("Registered the kernel {} in {}.\nAny Jupyter or VS GpuCode of yours lists it now.\n",
                        folder.filename().string(), folder.parent_path().string()));
  return Exit::done;
}

}  // namespace

Command kernel_command() {
  const Options own{{"--cpu", Option::Kind::flag, "Register a twin that sees no GPU"},
                    {"--remove", Option::Kind::flag, "Take the environment's kernels away"}};
  return {"kernel", "Register an environment as a Jupyter kernel", "envforge kernel vision",
          name_option() + own + mirror_options() + json_option(), kernel};
}

}  // namespace envforge::cli
