#include "convert/export.h"

#include <fmt/format.h>

#include "cli/options.h"
#include "cli/output/document.h"
#include "cli/output/render.h"
#include "commands/image_export.h"
#include "convert/runbook.h"
#include "generation/contents.h"
#include "locking/no_stack.h"
#include "manifest/secrets.h"
#include "os/disk.h"
#include "plan/lock_entries.h"
#include "sync/nearest.h"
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
  throw bad_input("`" + word + "` names no format",
                  "give --format requirements, conda, docker, apptainer or oci");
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
  if (exporter == &convert::to_dockerfile || exporter == &convert::to_apptainer) {
    const Scratch work = workspace.home().scratch_anywhere();
    try {
      const lab::ProjectFiles files =
          project_files_of(workspace, held.generation, shared.manifest, work.path(), false);
      source.project_paths = files.chosen();
      for (const auto& [path, why] : files.left_out())
        shared.left_out.push_back(fmt::format("{}: {}", path, why));
    } catch (const Error& error) {
      shared.left_out.push_back(fmt::format("the project's files, as {}", error.what()));
    }
  }
  const convert::Exported exported = exporter(source);
  if (const std::size_t stacks = held.generation.stacks().size(); stacks > 1)
    workspace.frontend().note(fmt::format("This is stack {} of {}. To export another, set {} to its number.",
                                          held.generation.place() + 1, stacks, activate::stack_variable));
  append(shared.left_out, exported.left);
  return {exported.text, shared.left_out, {}, !shared.manifest.readers.are_everyone};
}

Exit export_environment(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  const std::string format = arguments.get("--format", arguments.get(output_option, "-"));
  const std::string name = name_or_nearest(workspace, arguments.get("NAME"));
  if (lower(format) == "oci" || format.ends_with(".tar")) {
    const std::string file = output_file(arguments);
    const ExportedImage image =
        export_image(workspace, name, file, read_source_options(arguments), arguments.has("--force"));
    if (arguments.has("--json")) {
      terminal.print(check::format_json(
          {{"ok", true}, {"file", file}, {"digest", image.digest}, {"not_carried", image.left_out}}));
      return Exit::done;
    }
    if (!image.left_out.empty()) terminal.note("Left out:\n  " + join(image.left_out, "\n  "));
    terminal.print(fmt::format("Wrote {} ({}), with {} of the project\nDigest: {}\n", file,
                               format_bytes(File::open(file).size()), counted(image.project_files, "file"),
                               image.digest));
    return Exit::done;
  }
  deliver(export_environment(workspace, name, format), arguments, terminal);
  return Exit::done;
}

}  // namespace

Command export_command() {
  const Options own{{"--format", Option::Kind::value,
                     "The default is by the output's name, or else requirements",
                     "requirements|conda|docker|apptainer|oci"}};
  return {"export", "Write requirements.txt, environment.yml, a container recipe or an image",
          "envforge export vision -o environment.yml",
          optional_name_option() + own + output_options() + mirror_options(), export_environment};
}

}  // namespace envforge::cli
