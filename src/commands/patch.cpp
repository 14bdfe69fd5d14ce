#include "commands/patch.h"

#include <fmt/format.h>

#include "build/state.h"
#include "generation/edits.h"
#include "generation/originals.h"
#include "os/conventions.h"
#include "os/disk.h"
#include "workspace/generations.h"
#include "workspace/running.h"

namespace envforge {

namespace {

/// For each path, what the file held at first. It is absent for a new file.
using FirstTexts = std::map<std::string, std::optional<std::string>>;

bool is_small_text(const fs::path& file) {
  const FileStatus status = status_of(file);
  return status.kind == FileStatus::Kind::file && status.size < (1U << 20U) && !is_private_to_others(file) &&
         read_file(file).find('\0') == std::string::npos;
}

/// Empty for a path that is not below site-packages.
fs::path as_in_a_wheel(const Generation& stack, const std::string& path) {
  const fs::path site = stack.site_packages();
  return !site.empty() && is_within(stack.root() / path, site)
             ? (stack.root() / path).lexically_relative(site)
             : fs::path();
}

/// `patch` leaves these beside a file that has moved on.
bool is_leftover_of_patch(const std::string& path) {
  return path.ends_with(".orig") || path.ends_with(".rej");
}

bool applies_a_patch(const manifest::Step& step) {
  const std::string text = step.run + " " + join(step.inputs, " ");
  return contains(text, "patch") || contains(text, ".diff");
}

/// The texts that such steps have written into site-packages, apart from packages that they have installed.
FirstTexts changed_by_steps(Workspace& workspace, const Generation& stack) {
  const std::vector<fs::path> entries = store_entries_of(workspace.home(), stack);
  const auto published = [&](const fs::path& path) {
    const auto entry =
        std::ranges::find_if(entries, [&](const fs::path& each) { return present(each / "files" / path); });
    return entry == entries.end() ? fs::path() : *entry / "files" / path;
  };
  FirstTexts texts;
  for (const manifest::Step& step : stored_manifest(stack, workspace.matrix()).steps) {
    const fs::path written = build::step_folder(stack.root(), step.name) / "files";
    const Strings paths = applies_a_patch(step) && present(written) ? files_under(written) : Strings();
    const bool installs = std::ranges::any_of(paths, [&](const std::string& path) {
      return (contains(path, ".dist-info/") || contains(path, ".egg")) &&
             published(as_in_a_wheel(stack, path)).empty();
    });
    for (const std::string& path : paths) {
      const fs::path inner = as_in_a_wheel(stack, path);
      if (inner.empty() || is_leftover_of_patch(path) ||
          (installs && published(split(inner.string(), '/')[0]).empty()) ||
          !is_small_text(stack.root() / path))
        continue;
      const fs::path original = published(inner);
      texts[path] = original.empty() ? std::nullopt : std::optional(read_file(original));
    }
  }
  return texts;
}

void add_users_changes(Workspace& workspace, const Generation& stack, FirstTexts& texts) {
  Strings edited;
  for (const UserFile& file : user_files(stack)) {
    if (texts.contains(file.path) || is_leftover_of_patch(file.path)) continue;
    if (file.kind == UserFile::Kind::edited) {
      edited.push_back(file.path);
    } else if (file.kind == UserFile::Kind::added && !as_in_a_wheel(stack, file.path).empty() &&
               is_small_text(stack.root() / file.path)) {
      texts[file.path] = std::nullopt;
    } else {
      workspace.frontend().warn(fmt::format(
          "{} is left out, since it is not a text file of under 1 MB in site-packages", file.path));
    }
  }
  const StringMap originals = find_originals(workspace.home(), stack, edited);
  for (const std::string& path : edited) {
    if (originals.contains(path))
      texts[path] = originals.at(path);
    else
      workspace.frontend().warn(
          fmt::format("{} is left out, since no copy of its original has been kept", path));
  }
}

}  // namespace

std::string patch_of(Workspace& workspace, const std::string& name) {
  const HeldGeneration held = hold_current(workspace, Environment(workspace.home(), name));
  const Generation& stack = held.generation;
  FirstTexts texts = changed_by_steps(workspace, stack);
  add_users_changes(workspace, stack, texts);
  if (texts.empty()) {
    workspace.frontend().note(name + " has no edits that a patch can hold");
    return {};
  }
  const fs::path diff =
      require_program(program_name("diff"), workspace.env(),
                      on_windows ? "put the usr\\bin folder of Git for Windows on PATH"
                                 : "install diffutils, as with `envforge add --conda diffutils`");
  const Scratch work = workspace.home().scratch_anywhere();
  std::string patch;
  // These come last, because `patch` would take such a header for that of the next file.
  std::string empty_files;
  for (const auto& [path, first] : texts) {
    disk::remove(work.path() / "original");
    disk::write_new(work.path() / "original", first.value_or(""));
    const ProcessResult finished =
        run({{diff, "-u", "--label", first ? "a/" + path + "\t" : "/dev/null", "--label", "b/" + path + "\t",
              work.path() / "original", stack.root() / path},
             workspace.env(),
             work.path()});
    if (finished.status > 1 || finished.signal != 0)
      throw failure(fmt::format("diff could not compare {}: {}", path, trim(finished.err)),
                    "check that you may read that file");
    patch += finished.out;
    // diff prints nothing for a new file that is empty, as __init__.py often is. git's header makes it.
    if (!first && finished.out.empty())
      empty_files +=
          fmt::format("diff --git a/{0} b/{0}\nnew file mode 100644\nindex 0000000..e69de29\n", path);
  }
  return patch + empty_files;
}

}  // namespace envforge
