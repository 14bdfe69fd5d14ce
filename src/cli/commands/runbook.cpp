#include "cli/options.h"
#include "cli/output/document.h"

namespace envforge::cli {

namespace {

Exit write_runbook(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  deliver(write_runbook(workspace, arguments.get("MANIFEST"), read_host_options(arguments)), arguments,
          terminal);
  return Exit::done;
}

}  // namespace

Command runbook_command() {
  const Options own{
      {"MANIFEST", Option::Kind::value, "The manifest (default: envforge.yaml), or an environment's name"}};
  return {"runbook", "Write a Markdown page that tells a colleague what to install, and why",
          "envforge runbook lab.yaml -o SETUP.md", own + host_options() + output_options(), write_runbook};
}

}  // namespace envforge::cli
