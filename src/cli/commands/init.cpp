#include "commands/init.h"

#include <fmt/format.h>

#include "cli/options.h"

namespace envforge::cli {

namespace {

Exit init(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  const Initialised written = init(workspace, {arguments.get("MANIFEST"), arguments.get("--name"),
                                               arguments.get("--framework"), read_host_options(arguments)});
  terminal.show(written.findings);
  terminal.print(fmt::format("Wrote {}: {}\nNext: envforge create{}\n", written.path.string(),
                             written.stack.summary(),
                             arguments.has("MANIFEST") ? " " + typed_path(written.path.string()) : ""));
  return Exit::done;
}

}  // namespace

Command init_command() {
  const Options own{
      {"--framework", Option::Kind::value,
       "{frameworks} or none (default: {framework}); a version may follow", "NAME"},
      {"--name", Option::Kind::value, "The environment's name (default: that of the folder)", "NAME"}};
  return {"init", "Write a commented manifest that fits this machine",
          "envforge init --framework {framework}", manifest_option() + own + host_options(), init};
}

}  // namespace envforge::cli
