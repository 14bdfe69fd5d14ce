#include "check/installation.h"

#include <fmt/format.h>

#include "binary/cuda_libraries.h"
#include "model/platform.h"
#include "os/conventions.h"

namespace envforge::check {
namespace {

std::string stem_of(const std::string& file_name) {
  const std::string name = binary::linux_name(file_name);
  return name.substr(0, name.find(".so"));
}

Version version_in(const fs::path& file) {
  const std::string name = binary::linux_name(file.filename().string());
  const auto at = name.find(".so.");
  return at == std::string::npos ? Version() : Version::leading(name.substr(at + 4));
}

std::vector<fs::path> library_folders_in(const fs::path& home) {
  const Platform platform = Platform::of_this_program();
  std::vector<fs::path> folders{home / "lib64",
                                home / "lib",
                                home / "targets" / platform.cuda_target() / "lib",
                                home / "lib" / platform.system_library_folder(),
                                home / "extras/CUPTI/lib64",
                                home};
  if (on_windows) folders = {home / "bin", home / "bin" / platform.cuda_target(), home / "Library/bin", home};
  if (home.filename() == "nvidia") {
    for (const std::string& package : names_in(home))
      folders.push_back(home / package / (on_windows ? "bin" : "lib"));
  }
  std::erase_if(folders, [](const fs::path& folder) {
    return std::ranges::none_of(names_in(folder),
                                [](const std::string& name) { return binary::is_toolkit_library(name); });
  });
  return folders;
}

}  // namespace

Installation external_installation(const std::vector<fs::path>& homes, const fs::path& python,
                                   const Libraries& known, Environ env) {
  Installation installation;
  Strings search;
  for (const fs::path& given : homes) {
    const fs::path home = real_path(given);
    if (status_of(home).kind != FileStatus::Kind::folder)
      throw bad_input(fmt::format("{} is not a folder", given.string()),
                      std::string("give --cuda-home the folder that holds CUDA's ") +
                          (on_windows ? "bin" : "lib64 or lib"));
    installation.roots.push_back(home);
    for (const fs::path& folder : library_folders_in(home)) {
      installation.library_folders.push_back(folder);
      search.push_back(native_text(folder));
      // Such installations are often links into others, and that is their owner's choice.
      for (const std::string& name : names_in(folder)) {
        if (binary::is_toolkit_library(name)) installation.roots.push_back(real_path(folder / name));
      }
    }
  }
  append(search, folders_in(env, library_path_variable));
  env[library_path_variable] = join(search, list_separator);
  installation.frameworks = known.all();
  installation.python = python;
  installation.env = std::move(env);
  installation.repair = "install it there, or name its folder with another --cuda-home";
  return installation;
}

LibraryFiles::LibraryFiles(const std::vector<fs::path>& folders) {
  for (const fs::path& folder : folders) {
    std::map<std::string, fs::path> here;
    // In name order, the first with a version is the shortest of its family.
    for (const std::string& name : names_in(folder)) {
      if (!version_in(name).empty() && !name.ends_with(".alt.dll") && is_file(folder / name))
        here.try_emplace(stem_of(name), folder / name);
    }
    // The parts of cuDNN belong together, so those of a later folder must not be mixed in.
    if (files_.contains("libcudnn"))
      std::erase_if(here, [](const auto& each) { return each.first.starts_with("libcudnn"); });
    files_.merge(here);
  }
}

fs::path LibraryFiles::find(const std::string& stem) const {
  const auto found = files_.find(stem);
  return found == files_.end() ? fs::path() : found->second;
}

Strings LibraryFiles::stems_starting(std::string_view start) const {
  Strings stems;
  for (const auto& entry : files_) {
    if (entry.first.starts_with(start)) stems.push_back(entry.first);
  }
  return stems;
}

Version LibraryFiles::version_of(const std::string& stem) const {
  return find(stem).empty() ? Version() : version_in(real_path(find(stem)));
}

}  // namespace envforge::check
