#include "convert/export.h"

#include <fmt/format.h>

#include "cli/options.h"
#include "cli/output/document.h"
#include "cli/output/render.h"
#include "clients/file_addresses.h"
#include "commands/export_source.h"
#include "commands/image_export.h"
#include "convert/python_packages.h"
#include "convert/runbook.h"
#include "generation/contents.h"
#include "locking/no_stack.h"
#include "manifest/secrets.h"
#include "os/disk.h"
#include "plan/candidate.h"
#include "plan/lock_entries.h"
#include "sync/nearest.h"
#include "workspace/document.h"
#include "workspace/fetching.h"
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
  if (name.starts_with("pylock")) return &convert::to_pylock;
  if (contains(name, "docker") || name == "containerfile") return &convert::to_dockerfile;
  if (name.ends_with(".def") || has({"apptainer", "singularity"}, name)) return &convert::to_apptainer;
  if (name.ends_with(".txt") || has({"requirements", "pip", "-"}, name)) return &convert::to_requirements;
  throw bad_input("`" + word + "` names no format",
                  "give --format requirements, pylock, conda, docker, apptainer or oci");
}

void add_project_files(Workspace& workspace, ExportSource& source) try {
  const Scratch work = workspace.home().scratch_anywhere();
  const lab::ProjectFiles files = project_files_of(workspace, source.path, source.exportable.entry,
                                                   source.exportable.manifest, work.path(), false);
  source.exportable.project_paths = files.chosen();
  for (const auto& [path, why] : files.left_out())
    source.left_out.push_back(fmt::format("{}: {}", path, why));
} catch (const Error& error) {
  source.left_out.push_back(fmt::format("the project's files, as {}", error.what()));
}

/// pylock.toml must say where each file is, and its paths start at its own folder.
void add_addresses(Workspace& workspace, const SourceOptions& options, const std::string& output,
                   ExportSource& source) {
  const plan::Matrix& matrix = workspace.matrix();
  const lock::Entry& entry = source.exportable.entry;
  const Locations locations =
      with_manifest(choose_locations(workspace, options, source.mirror), source.whole, source.path);
  Supplier supplier = open_supplier(workspace, locations);
  const Packages packages = convert::python_packages_of(entry);
  PipProblem problem{};
  problem.indexes = Indexes::of(matrix, plan::look_up(matrix, entry.choice.stack, entry.platform),
                                source.whole.rows.at(entry.choice.row));
  problem.python = entry.python_series();
  problem.platform = entry.platform;
  const auto needs_uv = [&](const Package& each) {
    return !each.is_direct() && !supplier.clients().downloads_itself(each);
  };
  if (std::ranges::any_of(packages, needs_uv)) problem.interpreter = supplier.any_interpreter(problem.python);
  source.exportable.addresses = find_file_addresses(supplier.clients(), packages, problem);
  if (!locations.mirror.empty())
    workspace.frontend().note(
        fmt::format("The file's addresses point to the mirror {}. With `--mirror none` they point to the "
                    "package indexes.",
                    redact(locations.mirror)));

  const fs::path folder = real_path(output == "-" ? fs::path(".") : absolute_path(output).parent_path());
  const fs::path project = source.path.parent_path();
  source.exportable.project = project.lexically_relative(folder).string();
  for (auto& [name, address] : source.exportable.addresses) {
    if (!project.empty() && is_full_path(address) && is_within(address, project))
      address = fs::path(address).lexically_relative(folder).string();
  }
}

/// `format` is a format's name, or the name of a file that usually holds it.
Document export_as_text(Workspace& workspace, const Arguments& arguments, const std::string& format) {
  auto* const exporter = exporter_for(format);
  ExportSource source = open_export_source(workspace, arguments.get("NAME"), read_host_options(arguments));
  if (exporter == &convert::to_dockerfile || exporter == &convert::to_apptainer)
    add_project_files(workspace, source);
  if (exporter == &convert::to_pylock) {
    const std::string file = output_file(arguments);
    if (const std::string name = fs::path(file).filename();
        file != "-" && !(name.starts_with("pylock.") && name.ends_with(".toml")))
      workspace.frontend().warn(
          "pip and uv read this format only from a file named pylock.toml or pylock.NAME.toml");
    add_addresses(workspace, read_source_options(arguments), file, source);
  }
  const convert::Exported exported = exporter(source.exportable);
  append(source.left_out, exported.left);
  return {exported.text, source.left_out, {}, !source.exportable.manifest.readers.are_everyone};
}

Exit export_environment(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  const std::string format = arguments.get("--format", arguments.get(output_option, "-"));
  if (lower(format) == "oci" || format.ends_with(".tar")) {
    if (read_host_options(arguments).any())
      throw bad_input("an image is made from an installed stack, so no machine can be described here",
                      "run `envforge create` with these options, and export its environment");
    const std::string name = name_or_nearest(workspace, arguments.get("NAME"));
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
  deliver(export_as_text(workspace, arguments, format), arguments, terminal);
  return Exit::done;
}

}  // namespace

Command export_command() {
  const Options own{{"NAME", Option::Kind::value,
                     "An environment, or a manifest with its lock (default: the nearest project)"},
                    {"--format", Option::Kind::value,
                     "What to write (default: what the name of --output suggests, or else requirements)",
                     "requirements|pylock|conda|docker|apptainer|oci"}};
  return {"export", "Write the packages for pip, uv or conda, or as a container",
          "envforge export -o pylock.toml --gpu A100 --driver 580",
          own + output_options() + host_options() + mirror_options(), export_environment};
}

}  // namespace envforge::cli
