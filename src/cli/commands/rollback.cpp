#include <fmt/format.h>

#include "activate/drift.h"
#include "cli/inputs.h"
#include "cli/output/render.h"
#include "os/interrupt.h"
#include "prefix/contents.h"
#include "prefix/environment.h"

namespace envforge::cli {
namespace {

prefix::Generation destination(const prefix::Environment& environment, const prefix::Generation& current,
                               const Arguments& arguments) {
  if (arguments.has("--to")) return environment.require(arguments.get("--to"));
  for (const prefix::Generation& generation : environment.generations()) {
    if (generation.number() == current.record().previous && generation.is_complete()) return generation;
  }
  throw failure(fmt::format("{} has no earlier generation to roll back to", environment.name()),
                fmt::format("`envforge info {}` lists its generations, and --to goes to any of them",
                            environment.name()));
}

Exit rollback(const Arguments& arguments, const Environ& env, Terminal& terminal) {
  const prefix::Environment environment(Home(env), arguments.get("NAME"));
  std::ignore = environment.require_current();
  defer_interrupts();
  const FileLock lock = environment.lock(terminal);
  const prefix::Generation from = environment.require_current();
  const prefix::Generation to = destination(environment, from, arguments);
  const std::string stack = to.record().stack;
  const auto changes = pipeline::differences(pipeline::snapshot_of(from), pipeline::snapshot_of(to));
  environment.switch_to(to);

  for (const pipeline::Difference& change : changes) {
    if (change.from.ends_with("by hand)"))
      terminal.warn(
          fmt::format("{} {} stays behind in generation {}", change.name, change.from, from.number()));
  }
  if (const std::string notice = activate::DriftDetector(env).notice(to.root(), environment.name());
      !notice.empty())
    terminal.warn(notice);
  terminal.print(
      arguments.has("--json")
          ? check::format_json({{"ok", true},
                                {"name", environment.name()},
                                {"from", from.number()},
                                {"generation", to.number()},
                                {"differences", differences_json(changes)}})
          : fmt::format("{0} is now generation {1}: {2}\n`envforge rollback {0} --to {3}` undoes this.\n",
                        environment.name(), to.number(), stack, from.number()));
  return Exit::done;
}

}  // namespace

Command rollback_command() {
  return {"rollback", "Go back to the generation before, at once and offline", "envforge rollback vision",
          name_option() +
              Options{{"--to", Option::Kind::value, "Go to this generation, earlier or later", "N"}} +
              json_option(),
          rollback};
}

}  // namespace envforge::cli
