#include "install/checkouts.h"

#include <fmt/format.h>

#include "layout/editable.h"
#include "os/disk.h"

namespace envforge {

namespace {

void check_out(const GitCommit& source, const Clients& clients, const fs::path& folder) {
  const Scratch work(clients.home().scratch());
  Environ env = clients.variables();
  std::erase_if(env, [](const auto& variable) {
    return has({"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"}, variable.first);
  });
  env["GIT_TERMINAL_PROMPT"] = "0";
  const fs::path clone = work.path() / "clone";
  for (Strings arguments :
       {Strings{"clone", "--quiet", "--no-checkout", "--", clients.locations().usable(source.url), clone},
        Strings{"-C", clone, "checkout", "--quiet", source.commit},
        Strings{"-C", clone, "submodule", "update", "--quiet", "--init", "--recursive"}}) {
    arguments.insert(arguments.begin(), find_program("git", env));
    if (const ProcessResult finished = run({arguments, env, work.path()}); !finished.ok())
      throw failure(fmt::format("git could not check out {}:\n{}", source.url, error_output(finished)),
                    "check that git can reach it, or remove its `-e`");
  }
  disk::remove(clone / ".git");
  for (const std::string& file : files_under(clone)) {
    // A link may lead to any file of the user's.
    if (!is_file(clone / file) || !is_within(real_path(clone / file), real_path(clone))) continue;
    disk::make_folders((folder / file).parent_path());
    disk::copy_for_editing(real_path(clone / file), folder / file);
  }
}

}  // namespace

Strings check_out_editable_repositories(const Generation& stack, const Recipe& recipe, Supplier& supplier) {
  Strings keys;
  for (const Package& package : recipe.entry.python) {
    const auto* source = std::get_if<GitCommit>(&package.origin);
    if (source == nullptr || !has(recipe.request().editable_repositories, source->url)) continue;
    keys.push_back(fmt::format("{}-checkout-{}", package.name, source->commit.substr(0, 32)));
    const fs::path stored = supplier.make_once(
        keys.back(), [&](const fs::path& empty) { check_out(*source, supplier.clients(), empty); });
    const fs::path copy = stack.root() / "src" / package.name;
    for (const std::string& file : files_under(stored)) {
      disk::make_folders((copy / file).parent_path());
      disk::copy_for_editing(stored / file, copy / file);
    }
    const fs::path project = (copy / source->subdirectory).lexically_normal();
    make_editable(stack.site_packages(), package.name, project);
    // A folder with no __init__.py is in no wheel, and is found only in this way.
    disk::write_new(stack.site_packages() / fmt::format("_envforge_checkout_{}.pth", package.name),
                    project.lexically_relative(stack.site_packages()).string() + "\n");
  }
  return keys;
}

}  // namespace envforge
