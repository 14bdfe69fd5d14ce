#include "generation/editor_folder.h"

#include <array>

#include "os/disk.h"

namespace envforge {

namespace {

constexpr const char* editor_folder = ".venv-envforge";
constexpr std::string_view ignore_all =
    "# envforge has made this folder, so that editors find the environment. It holds only links.\n*\n";
constexpr std::array linked_names{"bin", "lib", "pyvenv.cfg"};

bool is_ours(const fs::path& folder) {
  return status_of(folder).kind == FileStatus::Kind::folder &&
         try_read_file(folder / ".gitignore") == ignore_all;
}

}  // namespace

void link_editor_folder(const Environment& environment, const fs::path& project) try {
  const fs::path folder = project / editor_folder;
  // In a folder that several people share, the links would lead into the home of one of them.
  if (on_windows || !is_file(environment.path() / "pyvenv.cfg") ||
      owner_of(project).user != owner_of(environment.path()).user)
    return;
  if (!present(folder)) disk::write_new(folder / ".gitignore", ignore_all);
  for (const char* name : linked_names) {
    const fs::path target = link_target(folder / name);
    if (target != environment.path() / name && is_ours(folder) &&
        (!target.empty() || !present(folder / name)))
      disk::replace_link(environment.path() / name, folder / name);
  }
} catch (const Error&) {
  // The environment works without it, as in a read-only clone.
}

void remove_editor_folder(const Environment& environment, const fs::path& project) try {
  const fs::path folder = project / editor_folder;
  if (!is_ours(folder) || link_target(folder / "bin") != environment.path() / "bin") return;
  for (const char* name : linked_names) {
    if (!link_target(folder / name).empty()) disk::remove(folder / name);
  }
  if (names_in(folder).size() == 1) disk::remove(folder);
} catch (const Error&) {
  // That must not keep an environment from being removed.
}

}  // namespace envforge
