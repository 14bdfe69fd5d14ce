#include "commands/info_patch.h"

#include <fmt/format.h>

#include "commands/run_shell.h"
#include "generation/edits.h"
#include "generation/originals.h"
#include "os/conventions.h"
#include "os/disk.h"
#include "workspace/generations.h"

namespace envforge {

std::string patch_of(Workspace& workspace, const std::string& name) {
  const HeldGeneration held = hold_current(workspace, Environment(workspace.home(), name));
  const Generation& stack = held.generation;
  Strings edited;
  for (const UserFile& file : user_files(stack)) {
    if (file.kind == UserFile::Kind::edited) edited.push_back(file.path);
  }
  if (edited.empty()) {
    workspace.frontend().note(name + " has no edited files");
    return {};
  }
  const fs::path diff =
      require_program(program_name("diff"), workspace.env(),
                      on_windows ? "put the usr\\bin folder of Git for Windows on PATH"
                                 : "install diffutils, as with `envforge add --conda diffutils`");
  const StringMap originals = find_originals(workspace.home(), stack, edited);
  const Scratch work = workspace.home().scratch_anywhere();
  std::string patch;
  for (const std::string& path : edited) {
    if (!originals.contains(path)) {
      workspace.frontend().warn(
          fmt::format("{} is left out, since no copy of its original has been kept", path));
      continue;
    }
    disk::remove(work.path() / "original");
    disk::write_new(work.path() / "original", originals.at(path));
    const ProcessResult finished = run({{diff, "-u", "--label", "a/" + path + "\t", "--label",
                                         "b/" + path + "\t", work.path() / "original", stack.root() / path},
                                        workspace.env(),
                                        work.path()});
    if (finished.status > 1 || finished.signal != 0)
      throw failure(fmt::format("diff could not compare {}: {}", path, trim(finished.err)),
                    "check that you may read that file");
    patch += finished.out;
  }
  return patch;
}

}  // namespace envforge
