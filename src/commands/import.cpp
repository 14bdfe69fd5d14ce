#include "cli/options.h"
#include "cli/output/document.h"
#include "sync/importing.h"

namespace envforge::cli {

namespace {

Exit import_file(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  const Document manifest =
      import_project(workspace, {arguments.get("FILE"), arguments.get("--name"), arguments.get("--as-of"),
                                 arguments.all("--extra"), output_file(arguments)});
  deliver(manifest, arguments, terminal);
  if (!manifest.conflicts.empty()) {
    terminal.warn("these versions do not go together, so edit the manifest, or create it with --relax");
    terminal.show(manifest.conflicts);
  }
  return Exit::done;
}

}  // namespace

Command import_command() {
  const Options own{
      {"FILE", Option::Kind::required,
       "A project's folder, one of its dependency files, or pasted commands; - for the standard input"},
      {"--extra", Option::Kind::values, "Add this extra or dependency group; dev is a Pipfile's dev-packages",
       "NAME"},
      {"--as-of", Option::Kind::value,
       "Prefer the releases that were current on this day; `none` means today (default for a folder: its "
       "last commit)",
       "DATE"},
      {"--name", Option::Kind::value, "The environment's name (default: the file's own, or its folder's)",
       "NAME"}};
  return {"import", "Write a manifest from a project's files, without running its code",
          "envforge import . -o envforge.yaml", own + output_options(), import_file};
}

}  // namespace envforge::cli
