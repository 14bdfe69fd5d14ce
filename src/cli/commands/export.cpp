#include "convert/export.h"

#include "cli/command.h"
#include "cli/holding.h"
#include "cli/inputs.h"
#include "cli/output/document.h"
#include "pipeline/inspect.h"

namespace envforge::cli {
namespace {

/// By its name, or by that of the file that it is usually kept in.
auto* exporter_for(const std::string& word) {
  const std::string name = lower(fs::path(word).filename().string());
  if (name.ends_with(".yml") || name.ends_with(".yaml") || has({"conda", "environment"}, name))
    return &convert::to_environment_yml;
  if (contains(name, "docker") || name == "containerfile") return &convert::to_dockerfile;
  if (name.ends_with(".def") || has({"apptainer", "singularity"}, name)) return &convert::to_apptainer;
  if (name.ends_with(".txt") || has({"requirements", "pip", "-"}, name)) return &convert::to_requirements;
  throw bad_input("`" + word + "` names no format", "give --format requirements, conda, docker or apptainer");
}

Exit export_environment(const Arguments& arguments, const Environ& env, Terminal& terminal) {
  auto* const exporter = exporter_for(arguments.get("--format", arguments.get(output_option, "-")));
  const Held held = hold_current(prefix::Environment(Home(env), arguments.get("NAME")));
  convert::Exportable source{arguments.get("NAME"),
                             pipeline::stored_manifest(held.generation, load_matrix(env)),
                             held.generation.entry(),
                             {}};
  for (const prefix::PackageChange& change : prefix::package_changes(held.generation))
    source.by_hand[change.name] = change.requirement;
  const convert::Exported exported = exporter(source);
  deliver(exported.text, exported.left, arguments, terminal);
  return Exit::done;
}

}  // namespace

Command export_command() {
  const Options own{{"--format", Option::Kind::value,
                     "The default is by the output's name, or else requirements",
                     "requirements|conda|docker|apptainer"}};
  return {"export", "Write requirements.txt, environment.yml, a Dockerfile or an Apptainer definition",
          "envforge export vision -o environment.yml", name_option() + own + output_options(),
          export_environment};
}

}  // namespace envforge::cli
