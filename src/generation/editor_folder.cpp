#include "generation/editor_folder.h"

#include <array>

#include "activate/forwarding.h"
#include "activate/redirect_folder.h"
#include "generation/redirect_folder.h"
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

void add_links(const fs::path& folder, const fs::path& environment) {
  for (const char* name : linked_names) {
    const fs::path target = link_target(folder / name);
    if (target != environment / name && (!target.empty() || !present(folder / name)))
      disk::replace_link(environment / name, folder / name);
  }
}

void remove_links(const fs::path& folder, const fs::path& environment) {
  if (link_target(folder / "bin") != environment / "bin") return;
  for (const char* name : linked_names) {
    if (!link_target(folder / name).empty()) disk::remove(folder / name);
  }
}

/// Windows has no links for ordinary users. A junction would do, but some tools that clean a project delete
/// what is behind one.
void add_launchers(const fs::path& folder, const fs::path& environment) {
  const fs::path record = activate::shown_environment_record(folder);
  disk::make_folders(record.parent_path());
  if (activate::folder_behind(folder) != environment)
    disk::replace_file(record, activate::format_environment_record(environment));
  show_programs(folder, activate::generation_behind(environment));
}

void remove_launchers(const fs::path& folder, const fs::path& environment) {
  if (activate::folder_behind(folder) != environment) return;
  remove_redirect_folder(folder);
  disk::remove(activate::shown_environment_record(folder).parent_path());
}

}  // namespace

void link_editor_folder(const Environment& environment, const fs::path& project) try {
  const fs::path folder = project / editor_folder;
  // In a folder that several people share, the links would lead into the home of one of them.
  if (!is_file(environment.path() / "pyvenv.cfg") ||
      owner_of(project).user != owner_of(environment.path()).user)
    return;
  if (!present(folder)) disk::write_new(folder / ".gitignore", ignore_all);
  if (is_ours(folder)) (on_windows ? add_launchers : add_links)(folder, environment.path());
} catch (const Error&) {
  // The environment works without it, as in a read-only clone.
}

void remove_editor_folder(const Environment& environment, const fs::path& project) try {
  const fs::path folder = project / editor_folder;
  if (!is_ours(folder)) return;
  (on_windows ? remove_launchers : remove_links)(folder, environment.path());
  if (names_in(folder).size() == 1) disk::remove(folder);
} catch (const Error&) {
  // That must not keep an environment from being removed.
}

}  // namespace envforge
