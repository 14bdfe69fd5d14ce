#include "generation/redirect_folder.h"

#include <fmt/format.h>

#include "activate/launch.h"
#include "activate/redirect_folder.h"
#include "activate/scripts.h"
#include "binary/headers.h"
#include "os/disk.h"
#include "util/error.h"
#include "util/resources.h"

namespace envforge {
namespace {

fs::path leftovers_of(const fs::path& redirect) {
  return redirect / activate::records_folder / "leftovers";
}

/// Windows can rename a program that is running, but not delete it.
void move_to_leftovers(const fs::path& path, const fs::path& redirect) {
  if (!present(path)) return;
  disk::make_folders(leftovers_of(redirect));
  disk::rename(path, disk::make_private_folder(leftovers_of(redirect), "") / path.filename());
}

/// The file is made beside its place first, so that nobody sees half of it.
void put_in_place(const fs::path& file, const fs::path& redirect,
                  const std::function<void(const fs::path&)>& make) {
  const fs::path draft = redirect / activate::records_folder / "draft";
  disk::remove(draft);
  make(draft);
  disk::make_folders(file.parent_path());
  move_to_leftovers(file, redirect);
  disk::rename(draft, file);
}

/// A launcher of another release passes calls on just as well, and replacing it would leave a moment without
/// one.
bool is_whole_program(const fs::path& file) {
  if (!is_file(file)) return false;
  const File program = File::open(file);
  return binary::read_headers(binary::reader_of(program), program.size()).state ==
         binary::Headers::State::intact;
}

void add_programs(const fs::path& redirect, const fs::path& generation) {
  const fs::path launcher = activate::launcher_path(redirect);
  if (!is_whole_program(launcher))
    put_in_place(launcher, redirect,
                 [](const fs::path& draft) { disk::replace_file(draft, resource("envforge-launcher")); });
  for (const std::string& name : names_in(generation / "Scripts")) {
    if (name.ends_with(".exe") && !is_whole_program(redirect / "Scripts" / name))
      put_in_place(redirect / "Scripts" / name, redirect,
                   [&](const fs::path& draft) { disk::share_file(launcher, draft); });
  }
  for (const auto& [path, text] : activate::scripts_for_windows(generation.parent_path().filename())) {
    disk::make_folders((redirect / path).parent_path());
    if (try_read_file(redirect / path) != text) disk::replace_file(redirect / path, text);
  }
}

bool has_same_files(const fs::path& a, const fs::path& b) {
  const Strings files = files_under(a);
  return is_folder(b) && files == files_under(b) && std::ranges::all_of(files, [&](const std::string& file) {
           return status_of(a / file).size == status_of(b / file).size &&
                  status_of(a / file).modified == status_of(b / file).modified;
         });
}

/// The folder is old, missing or new, and never a mixture. Programs inside the environment use the
/// generation's own.
void show_cuda(const fs::path& redirect, const fs::path& generation) {
  if (has_same_files(generation / "cuda", redirect / "cuda")) return;
  try {
    put_in_place(redirect / "cuda", redirect, [&](const fs::path& draft) {
      for (const fs::path& folder : folders_under(generation / "cuda"))
        disk::make_folders(draft / folder.lexically_relative(generation / "cuda"));
      for (const std::string& file : files_under(generation / "cuda"))
        disk::share_file(generation / "cuda" / file, draft / file);
    });
  } catch (const Error& error) {
    throw failure(fmt::format("{} is ready, but its cuda folder is not up to date: {}",
                              redirect.filename().string(), error.what()),
                  error.fix());
  }
}

}  // namespace

bool is_redirect_folder(const fs::path& folder) {
  return on_windows && is_folder(folder) &&
         (is_folder(folder / activate::records_folder) || names_in(folder).empty());
}

void switch_redirect_folder(const fs::path& redirect, const fs::path& generation) {
  disk::make_folders(redirect / activate::records_folder);
  add_programs(redirect, generation);
  if (const fs::path marker = activate::current_marker(redirect); marker.empty()) {
    disk::replace_file(activate::marker_for(redirect, generation), "");
  } else if (marker != activate::marker_for(redirect, generation)) {
    disk::rename(marker, activate::marker_for(redirect, generation));
  }
}

void show_programs(const fs::path& redirect, const fs::path& generation) {
  add_programs(redirect, generation);
  for (const std::string& name : names_in(redirect / "Scripts")) {
    const bool is_ours = is_same_file(redirect / "Scripts" / name, activate::launcher_path(redirect));
    if (is_ours && !present(generation / "Scripts" / name))
      move_to_leftovers(redirect / "Scripts" / name, redirect);
  }
  // Editors know a venv by this file.
  if (const auto settings = try_read_file(generation / "pyvenv.cfg");
      settings && settings != try_read_file(redirect / "pyvenv.cfg"))
    disk::replace_file(redirect / "pyvenv.cfg", *settings);
  disk::try_remove(leftovers_of(redirect));
}

void refresh_redirect_folder(const fs::path& redirect) {
  const fs::path generation = activate::generation_behind(redirect);
  if (generation.empty()) return;
  show_programs(redirect, generation);
  show_cuda(redirect, generation);
  disk::try_remove(leftovers_of(redirect));
}

void remove_redirect_folder(const fs::path& redirect) {
  if (!is_redirect_folder(redirect)) return;
  for (const std::string& name : names_in(redirect / "Scripts")) {
    if (name.ends_with(".exe")) disk::try_remove(redirect / "Scripts" / name);
  }
  for (const auto& script : activate::scripts_for_windows("")) disk::try_remove(redirect / script.first);
  for (const char* name : {"cuda", "pyvenv.cfg"}) disk::try_remove(redirect / name);
  disk::remove_if_empty(redirect / "Scripts");
  // While anything is left, the records say that the folder is ours.
  if (names_in(redirect).size() == 1) disk::try_remove(redirect / activate::records_folder);
  disk::remove_if_empty(redirect);
}

}  // namespace envforge
