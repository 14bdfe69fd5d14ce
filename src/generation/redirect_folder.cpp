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

fs::path leftovers_of(const fs::path& front) {
  return front / activate::records_folder / "leftovers";
}

/// Windows can rename a program that is running, but not delete it.
void set_aside(const fs::path& path, const fs::path& front) {
  if (!present(path)) return;
  disk::make_folders(leftovers_of(front));
  disk::rename(path, disk::make_private_folder(leftovers_of(front), "") / path.filename());
}

/// The file is made beside its place first, so that nobody sees half of it.
void put_in_place(const fs::path& file, const fs::path& front,
                  const std::function<void(const fs::path&)>& make) {
  const fs::path draft = front / activate::records_folder / "draft";
  disk::remove(draft);
  make(draft);
  disk::make_folders(file.parent_path());
  set_aside(file, front);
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

void add_programs(const fs::path& front, const fs::path& generation) {
  const fs::path launcher = activate::launcher_path(front);
  if (!is_whole_program(launcher))
    put_in_place(launcher, front,
                 [](const fs::path& draft) { disk::replace_file(draft, resource("envforge-launcher")); });
  for (const std::string& name : names_in(generation / "Scripts")) {
    if (name.ends_with(".exe") && !is_whole_program(front / "Scripts" / name))
      put_in_place(front / "Scripts" / name, front,
                   [&](const fs::path& draft) { disk::share_file(launcher, draft); });
  }
  for (const auto& [path, text] : activate::scripts_for_windows(front.filename())) {
    disk::make_folders((front / path).parent_path());
    if (try_read_file(front / path) != text) disk::replace_file(front / path, text);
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
void show_cuda(const fs::path& front, const fs::path& generation) {
  if (has_same_files(generation / "cuda", front / "cuda")) return;
  try {
    put_in_place(front / "cuda", front, [&](const fs::path& draft) {
      for (const fs::path& folder : folders_under(generation / "cuda"))
        disk::make_folders(draft / folder.lexically_relative(generation / "cuda"));
      for (const std::string& file : files_under(generation / "cuda"))
        disk::share_file(generation / "cuda" / file, draft / file);
    });
  } catch (const Error& error) {
    throw failure(fmt::format("{} is ready, but its cuda folder is not up to date: {}",
                              front.filename().string(), error.what()),
                  error.fix());
  }
}

}  // namespace

bool is_front(const fs::path& folder) {
  return on_windows && is_folder(folder) &&
         (is_folder(folder / activate::records_folder) || names_in(folder).empty());
}

void switch_front(const fs::path& front, const fs::path& generation) {
  disk::make_folders(front / activate::records_folder);
  add_programs(front, generation);
  if (const fs::path marker = activate::current_marker(front); marker.empty()) {
    disk::replace_file(activate::marker_for(front, generation), "");
  } else if (marker != activate::marker_for(front, generation)) {
    disk::rename(marker, activate::marker_for(front, generation));
  }
}

void refresh_front(const fs::path& front) {
  const fs::path generation = activate::generation_behind(front);
  if (generation.empty()) return;
  add_programs(front, generation);
  for (const std::string& name : names_in(front / "Scripts")) {
    const bool is_ours = is_same_file(front / "Scripts" / name, activate::launcher_path(front));
    if (is_ours && !present(generation / "Scripts" / name)) set_aside(front / "Scripts" / name, front);
  }
  // Editors know a venv by this file.
  if (const auto settings = try_read_file(generation / "pyvenv.cfg");
      settings && settings != try_read_file(front / "pyvenv.cfg"))
    disk::replace_file(front / "pyvenv.cfg", *settings);
  show_cuda(front, generation);
  disk::try_remove(leftovers_of(front));
}

void remove_front(const fs::path& front) {
  if (!is_front(front)) return;
  for (const std::string& name : names_in(front / "Scripts")) {
    if (name.ends_with(".exe")) disk::try_remove(front / "Scripts" / name);
  }
  for (const auto& script : activate::scripts_for_windows("")) disk::try_remove(front / script.first);
  for (const char* name : {"cuda", "pyvenv.cfg"}) disk::try_remove(front / name);
  disk::remove_if_empty(front / "Scripts");
  // While anything is left, the records say that the folder is ours.
  if (names_in(front).size() == 1) disk::try_remove(front / activate::records_folder);
  disk::remove_if_empty(front);
}

}  // namespace envforge
