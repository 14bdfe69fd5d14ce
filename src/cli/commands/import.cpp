#include "cli/options.h"
#include "cli/output/document.h"
#include "cli/output/render.h"

namespace envforge::cli {

namespace {

Exit import_file(const Arguments& arguments, pipeline::Workspace& workspace, Terminal& terminal) {
  const pipeline::Document manifest =
      pipeline::import_file(workspace, arguments.get("FILE"), arguments.get("--name"));
  deliver(manifest, arguments, terminal);
  if (!manifest.conflicts.empty()) {
    terminal.warn("these versions do not go together, so edit the manifest before you create it");
    terminal.show(manifest.conflicts);
  }
  return Exit::done;
}

}  // namespace

Command import_command() {
  const Options own{{"FILE", Option::Kind::required,
                     "environment.yml, requirements.txt, or pasted commands; - for the standard input"},
                    {"--name", Option::Kind::value,
                     "The environment's name (default: the file's own, or its folder's)", "NAME"}};
  return {"import", "Write a manifest from conda's or pip's files; nothing is executed",
          "envforge import environment.yml -o envforge.yaml", own + output_options(), import_file};
}

}  // namespace envforge::cli
