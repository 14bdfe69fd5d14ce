#include <fmt/format.h>

#include "cli/command.h"
#include "cli/inputs.h"
#include "cli/output/document.h"
#include "cli/output/render.h"
#include "convert/to_manifest.h"

namespace envforge::cli {
namespace {

Exit import_file(const Arguments& arguments, const Environ& env, Terminal& terminal) {
  const std::string file = arguments.get("FILE");
  const convert::ImportedFile foreign =
      convert::read_imported_file(read_input(file == "-" ? "/dev/stdin" : file, "file to import"), file);
  const std::string name = arguments.get(
      "--name",
      manifest::name_from(foreign.name.empty()
                              ? real_path(file == "-" ? "x" : file).parent_path().filename().string()
                              : foreign.name));
  if (!manifest::is_valid_name(name))
    throw bad_input(fmt::format("`{}` cannot name an environment", name), std::string(manifest::name_rule));
  const convert::Imported imported = convert::to_manifest(foreign, name, load_matrix(env));
  if (imported.manifest.empty())
    throw bad_input(
        fmt::format("{} names no package that could be carried{}", file,
                    imported.left.empty() ? "" : ":\n" + last_lines(join(imported.left, "\n"), 5)),
        "give an environment.yml, a requirements.txt, or lines of `conda install` and `pip install`");
  deliver(imported.manifest, imported.left, arguments, terminal);
  if (!imported.conflicts.empty()) {
    terminal.warn("these versions do not go together, so edit the manifest before you create it");
    report_findings(imported.conflicts, terminal);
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
