#include "install/copying.h"

#include <fmt/format.h>

#include "activate/launch.h"
#include "os/conventions.h"
#include "os/disk.h"
#include "workspace/auditing.h"

namespace envforge {

void copy_distribution(const audit::Distribution& distribution, const fs::path& from, const fs::path& to) {
  const bool may_link = Generation(from).has_own_files();
  for (const audit::OwnedFile& file : distribution.files) {
    if (!is_within(file.path, from) || !is_file(file.path) || is_bytecode(file.path)) continue;
    const fs::path relative = fs::path(file.path).lexically_relative(from);
    disk::remove(to / relative);
    if (relative.parent_path() == scripts_folder) {
      // A script's first line names the generation's own Python.
      const fs::path made_in = activate::former_place(from).empty() ? from : activate::former_place(from);
      disk::write_new(to / relative,
                      replace_all(read_file(file.path), made_in.string() + "/", to.string() + "/"), 0777);
    } else if (may_link && status_of(file.path).writable) {
      disk::link_or_copy(file.path, to / relative);
    } else {
      disk::copy_for_editing(file.path, to / relative);
    }
  }
}

void copy_packages(const Packages& packages, const fs::path& from, const fs::path& to) {
  const std::vector<audit::Distribution> installed = installed_in(from);
  for (const Package& package : packages) {
    const auto found = std::ranges::find(installed, package.name, &audit::Distribution::name);
    if (found == installed.end())
      throw failure(fmt::format("{} is gone from {}, and this machine cannot build it for that platform",
                                package.name, from.string()),
                    "run the command on such a machine");
    copy_distribution(*found, from, to);
  }
}

}  // namespace envforge
