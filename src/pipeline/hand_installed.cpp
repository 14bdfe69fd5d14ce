#include "pipeline/hand_installed.h"

#include <fmt/format.h>

#include "manifest/requirement.h"
#include "prefix/contents.h"
#include "sources/pypi.h"

namespace envforge::pipeline {

namespace {

constexpr const char* keep_or_drop =
    "add them to `pip` in the manifest and run `envforge create`, or give --drop-extras to go on without "
    "them";

Strings files_left_behind(const prefix::Generation& generation) {
  try {
    return prefix::untracked_files(generation);
  } catch (const Error&) {
    // Its listing is damaged, which may be why it is being replaced.
    return {};
  }
}

}  // namespace

Strings packages_to_carry(const prefix::Generation& current, const prefix::Recipe& recipe,
                          const Libraries& libraries, bool drop, Reporter& reporter) {
  const lock::Entry& entry = recipe.entry;
  const Packages locked_before = current.site_packages().empty() ? Packages() : current.entry().python;
  const auto version_in = [](const Packages& packages, const std::string& name) {
    const auto found = std::ranges::find(packages, name, &Package::name);
    return found == packages.end() ? std::string() : found->version;
  };
  Strings requirements;
  Strings obstacles;
  for (const prefix::PackageChange& change : prefix::package_changes(current)) {
    const std::string locked = version_in(entry.python, change.name);
    const bool asked_for = std::ranges::any_of(recipe.request().pip, [&](const std::string& item) {
      return manifest::package_name(item) == change.name;
    });
    const bool planned = libraries.has_package(change.name) || change.name.starts_with("nvidia-cu");
    if (change.installed.empty()) {
      reporter.note(fmt::format("{} was removed by hand; the new generation follows its lock", change.name));
    } else if (drop) {
      reporter.warn(fmt::format("dropping {}", change.text()));
    } else if ((asked_for || planned) && !locked.empty() &&
               locked != version_in(locked_before, change.name)) {
      reporter.note(
          fmt::format("{} was installed by hand; the lock's {} takes its place", change.text(), locked));
    } else if (planned || entry.choice.stack.python.empty()) {
      obstacles.push_back(change.text());
    } else {
      requirements.push_back(change.requirement);
    }
  }
  if (!obstacles.empty()) {
    throw failure(fmt::format("these were installed by hand, and {}: {}",
                              entry.choice.stack.python.empty() ? "the new stack has no Python"
                                                                : "would replace part of the planned stack",
                              join(obstacles, ", ")),
                  keep_or_drop);
  }
  if (const Strings files = files_left_behind(current); !files.empty()) {
    reporter.warn(fmt::format("{} that envforge did not make, such as {}, will stay behind in {}",
                              counted(files.size(), "file"), files[0], current.root().string()));
  }
  return requirements;
}

void carry_packages(const Strings& requirements, const prefix::Generation& generation,
                    const sources::Clients& clients) {
  if (requirements.empty()) return;
  const std::string list = redact(join(requirements, ", "));
  const Task task(clients.reporter(), "Carrying over what was installed by hand: " + list);
  try {
    const std::string conflicts =
        sources::install_by_name(clients, requirements, generation.root() / "bin/python");
    if (!conflicts.empty()) clients.reporter().warn(conflicts);
  } catch (const sources::Unavailable& refusal) {
    throw failure(
        fmt::format(
            "packages that were installed by hand ({}) cannot be carried over, so nothing was changed:\n{}",
            list, refusal.what()),
        keep_or_drop);
  }
}

}  // namespace envforge::pipeline
