#include "convert/export.h"

#include <fmt/format.h>

#include "cli/options.h"
#include "cli/output/document.h"
#include "convert/runbook.h"
#include "generation/contents.h"
#include "locking/no_stack.h"
#include "manifest/secrets.h"
#include "os/disk.h"
#include "plan/lock_entries.h"
#include "workspace/document.h"
#include "workspace/generations.h"
#include "workspace/hosts.h"
#include "workspace/locked_subject.h"
#include "workspace/manifests.h"
#include "workspace/served_hosts.h"
#include "workspace/workspace.h"

namespace envforge::cli {

namespace {

auto* exporter_for(const std::string& word) {
  const std::string name = lower(fs::path(word).filename().string());
  if (name.ends_with(".yml") || name.ends_with(".yaml") || has({"conda", "environment"}, name))
    return &convert::to_environment_yml;
  if (contains(name, "docker") || name == "containerfile") return &convert::to_dockerfile;
  if (name.ends_with(".def") || has({"apptainer", "singularity"}, name)) return &convert::to_apptainer;
  if (name.ends_with(".txt") || has({"requirements", "pip", "-"}, name)) return &convert::to_requirements;
  throw bad_input("`" + word + "` names no format", "give --format requirements, conda, docker or apptainer");
}

/// `format` is a format's name, or the name of a file that usually holds it.
Document export_environment(Workspace& workspace, const std::string& name, const std::string& format) {
  auto* const exporter = exporter_for(format);
  const HeldGeneration held = hold_current(workspace, Environment(workspace.home(), name));
  manifest::Shareable shared = manifest::to_share(stored_manifest(held.generation, workspace.matrix()),
                                                  workspace.matrix().vocabulary());
  if (held.generation.hides_manifest())
    shared.left_out.emplace_back("what is private to the manifest's owner");
  convert::Exportable source{name, shared.manifest, held.generation.entry(), {}, {}};
  for (const StackLibrary& library : source.entry.choice.stack.libraries)
    source.libraries.push_back(workspace.matrix().libraries.at(library.id));
  for (const PackageChange& change : package_changes(held.generation))
    source.by_hand[change.name] = change.requirement;
  const convert::Exported exported = exporter(source);
  if (const std::size_t stacks = held.generation.stacks().size(); stacks > 1)
    workspace.frontend().note(fmt::format("This is stack {} of {}. To export another, set {} to its number.",
                                          held.generation.place() + 1, stacks, activate::stack_variable));
  append(shared.left_out, exported.left);
  return {exported.text, shared.left_out, {}, !shared.manifest.readers.are_everyone};
}

Exit export_environment(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  const std::string format = arguments.get("--format", arguments.get(output_option, "-"));
  deliver(export_environment(workspace, arguments.get("NAME"), format), arguments, terminal);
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
