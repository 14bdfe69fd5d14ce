#include "generation/owners.h"

#include "activate/launch.h"
#include "generation/conda_packages.h"
#include "generation/contents.h"

namespace envforge {

fs::path interpreter_folder(const Generation& stack) try {
  const fs::path folder = activate::read_launch(stack.root()).interpreter.parent_path();
  return on_windows ? folder : folder.parent_path();
} catch (const Error&) {
  return {};
}

Owners::Owners(const Generation& stack) {
  for (const auto& [path, name] : files_of_python_packages(stack)) files_.emplace(path, FileOwner{name});
  const fs::path interpreter = interpreter_folder(stack);
  if (interpreter.empty() || !present(stack.site_packages() / "envforge-conda.pth")) return;
  for (const CondaPackage& package : conda_packages_in(interpreter)) {
    for (const std::string& file : package.files)
      files_.emplace(place_of_conda_file(file), FileOwner{package.name, true});
  }
}

FileOwner Owners::of(const std::string& path) const {
  if (files_.contains(path)) return files_.at(path);
  if (path.starts_with("cuda/")) return {"CUDA"};
  for (fs::path up = path; contains(up.string(), "-packages/"); up = up.parent_path()) {
    const std::string folder = up.string() + "/";
    if (const auto inside = files_.lower_bound(folder);
        inside != files_.end() && inside->first.starts_with(folder))
      return inside->second;
  }
  return {};
}

std::map<FileOwner, std::string> versions_of_owners(const Generation& stack) {
  const lock::Entry entry = stack.entry();
  const Stack& planned = entry.choice.stack;
  std::map<FileOwner, std::string> versions{
      {{"CUDA"}, planned.cuda.text() + " with cuDNN " + planned.cudnn.text()}};
  for (const auto& [name, version] : versions_in_site_packages(stack)) versions[{name}] = version;
  for (const Package& package : entry.interpreter) versions[{package.name, true}] = package.version;
  return versions;
}

}  // namespace envforge
