#include "install/temporary_stacks.h"

#include <fmt/format.h>

#include "install/fill.h"
#include "layout/toolchain.h"
#include "locking/no_stack.h"
#include "os/disk.h"
#include "os/system.h"

namespace envforge {

BuildEnvironment TemporaryStacks::install(lock::Entry entry, const manifest::Manifest& manifest) {
  std::erase_if(entry.python, [&](const Package& package) {
    return has(entry.extensions, package.name) ||
           (package.is_source() && std::holds_alternative<LocalPath>(package.origin));
  });
  entry.extensions.clear();
  const std::string digest = lock::digest(entry);
  if (installed_.contains(digest)) return installed_.at(digest);
  Platform here = Platform::of_this_program();
  here.glibc = glibc_version();
  if (!here.can_run(entry.platform))
    throw failure(fmt::format("a build script has to import the framework, and this machine cannot run "
                              "packages for {} with glibc {}",
                              entry.platform.name(), entry.platform.glibc.text()),
                  "run this command on a machine of that kind");
  const Clients& clients = supplier_.clients();
  // The script runs with the manifest's variables, and some of those can load code. No build step runs here.
  manifest::Manifest without_steps = manifest;
  without_steps.steps.clear();
  consent_.require(build::code_in_manifest(without_steps, entry.choice.row, clients.locations().project,
                                           matrix_.libraries));
  if (!entry.toolchain.empty()) require_plain_path(clients.home().root());
  clients.reporter().note(
      "A build script imports the framework, so the stack is installed in a temporary folder for it");
  if (!work_) work_.emplace(clients.home().scratch());
  const Generation generation(work_->path() / std::to_string(installed_.size() + 1));
  disk::make_folders(generation.records());
  const Recipe recipe{"build", manifest, {}, entry};
  GenerationBuilder builder(generation, recipe, supplier_.store());
  value_or_raise(fill_generation(builder, recipe, matrix_, supplier_));
  return installed_[digest] = build_environment_of(generation.root(), clients);
}

}  // namespace envforge
