#include <fmt/format.h>

#include "cli/inputs.h"
#include "cli/output/render.h"
#include "os/interrupt.h"
#include "prefix/kernels.h"
#include "prefix/removal.h"

namespace envforge::cli {
namespace {

Exit remove(const Arguments& arguments, const Environ& env, Terminal& terminal) {
  const Home home(env);
  const prefix::Environment environment(home, arguments.get("NAME"));
  // A removal that was cut short has no link any more, but can still be finished.
  if (!has(prefix::Environment::names(home), environment.name()) && environment.generations().empty() &&
      environment.prefix().empty())
    std::ignore = environment.require_current();
  defer_interrupts();
  const std::size_t in_use = prefix::remove_environment(home, environment, terminal);
  for (const std::string& kernel : prefix::remove_kernels(environment, env))
    terminal.note("Removed the Jupyter kernel " + kernel);
  if (in_use > 0)
    terminal.note(
        fmt::format("Keeping {} for a job or an activated shell, until the next `envforge gc` after it ends",
                    counted(in_use, "generation")));
  terminal.print(
      arguments.has("--json")
          ? check::format_json({{"ok", true}, {"name", environment.name()}, {"generations_in_use", in_use}})
          : fmt::format("Removed {}. `envforge gc` frees the packages that nothing else uses.\n",
                        environment.name()));
  return Exit::done;
}

}  // namespace

Command remove_command() {
  return {"remove", "Remove an environment", "envforge remove vision", name_option() + json_option(), remove};
}

}  // namespace envforge::cli
