#include "sync/project_trial.h"

#include "workspace/generations.h"

namespace envforge {

void require_named_code(const Strings& code, const fs::path& manifest) {
  for (const std::string& item : code) {
    if (!present(absolute_path(manifest).parent_path() / item))
      throw bad_input(fmt::format("{} names {} under `code`, which does not exist", manifest.string(), item),
                      "correct the path, which starts at the manifest's folder, or take it out");
  }
}

code::ProjectCode read_named_code(const Strings& code, const fs::path& manifest, const code::Tables& tables) {
  // The project may lie beside the manifest's folder, or above it.
  const fs::path base = real_path(absolute_path(manifest).parent_path());
  fs::path root = (base / code.at(0)).lexically_normal();
  if (is_within(root, base)) root = base;
  Strings paths;
  for (const std::string& item : code) {
    paths.push_back((base / item).lexically_normal());
    while (!is_within(paths.back(), root) || !is_folder(root)) root = root.parent_path();
  }
  const code::SourceTree tree(real_path(root));
  Strings missing;
  const std::vector<code::Start> starts = code::starts_named(tree, paths, missing);
  code::ProjectCode read = code::read_code(tree, starts, tables, code::Extent::from_starts);
  for (const fs::path path : missing)
    read.unread.push_back(path.lexically_relative(base).string() + ": there is no Python code there");
  return read;
}

ProjectTrial::ProjectTrial(Workspace& workspace, Generation stack, const Strings& code,
                           const fs::path& manifest, const std::vector<Generation>& earlier,
                           const check::Options& options)
    : stack_(std::move(stack)),
      has_gpu_(!workspace.machine().devices.empty()),
      code_(read_named_code(code, manifest, tables_)),
      installation_(installation_of(workspace, stack_)),
      work_(workspace.home().scratch_anywhere()),
      trial_(stack_, installation_, real_path(absolute_path(manifest).parent_path()), work_.path(),
             options.timeout.value_or(check::usual_timeout)),
      answers_(trial_.answer(code_.uses, earlier, workspace.frontend())),
      installed_(stack_, tables_) {}

}  // namespace envforge
