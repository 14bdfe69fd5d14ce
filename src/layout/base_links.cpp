#include "layout/base_links.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "activate/forwarding.h"
#include "os/conventions.h"
#include "os/disk.h"

namespace envforge {

namespace {

/// Packages put files into these folders, and through a link those would land in the base.
bool is_written_into(const std::string& path) {
  const Strings parts = split(path, '/');
  const bool is_shared = parts.size() > 1 && has({"jupyter", "man"}, parts[1]);
  return parts.size() == 1 || (is_shared && (parts.size() <= 3 || parts.back().starts_with('@')));
}

void link_program(const fs::path& root, const fs::path& base, const std::string& path) {
  const fs::path file = base / path;
  if (is_file(file) && File::open(file).read_at(0, 2) == "#!") {
    const std::string script = read_file(file);
    std::string own = script;
    for (const fs::path& folder : {base, activate::stable_path_of(base)})
      own = replace_all(own, python_of_venv(folder).string(), python_of_venv(root).string());
    if (own != script) return disk::write_new(root / path, own, 0777);
  }
  disk::make_link(file, root / path);
}

}  // namespace

std::string add_base_to_python(const fs::path& site_packages, const fs::path& site_packages_of_base) {
  // Python reads these files in the order of their names, and the layer's editable packages must come first.
  constexpr const char* name = "zz_envforge_base.pth";
  const std::string path = site_packages_of_base.string();
  disk::write_new(
      site_packages / name,
      fmt::format(
          "import site; site.addsitedir(bytes.fromhex('{:02x}').decode('utf-8', 'surrogateescape'))\n",
          fmt::join(std::vector<unsigned char>(path.begin(), path.end()), "")));
  return name;
}

void link_to_base(const fs::path& root, const fs::path& base) {
  Strings paths = names_in(base);
  std::erase_if(paths, [&](const std::string& name) {
    return has({activate::records_folder, "cuda"}, name) || !is_folder(base / name);
  });
  while (!paths.empty()) {
    const std::string path = paths.back();
    paths.pop_back();
    const FileStatus::Kind own = status_of(root / path).kind;
    if (path.starts_with("lib/python3.")) continue;
    if (is_folder(base / path) &&
        (own == FileStatus::Kind::folder || (own == FileStatus::Kind::absent && is_written_into(path)))) {
      disk::make_folders(root / path);
      for (const std::string& name : names_in(base / path)) paths.push_back(path + "/" + name);
    } else if (own == FileStatus::Kind::absent) {
      path.starts_with("bin/") ? link_program(root, base, path) : disk::make_link(base / path, root / path);
    }
  }
}

std::vector<activate::Variable> variables_of_base(const fs::path& base, const StringMap& of_manifest) {
  std::vector<activate::Variable> variables = activate::read_launch(base).variables;
  std::erase_if(variables, [&](const activate::Variable& each) {
    return each.is_private || of_manifest.contains(each.name) || each.name.starts_with("ENVFORGE_") ||
           has({"PATH", "LD_LIBRARY_PATH", "CUDA_HOME", "CUDA_PATH", "VIRTUAL_ENV", "UV_CONSTRAINT",
                "XLA_FLAGS"},
               each.name);
  });
  return variables;
}

}  // namespace envforge
