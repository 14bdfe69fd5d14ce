#include "install/hand_installed.h"

#include <fmt/format.h>

#include "clients/pypi.h"
#include "generation/contents.h"
#include "generation/dependencies.h"
#include "install/copying.h"
#include "install/fill.h"
#include "manifest/requirement.h"
#include "os/conventions.h"
#include "os/disk.h"
#include "workspace/auditing.h"
#include "workspace/generations.h"

namespace envforge {

namespace {

constexpr const char* keep_or_drop =
    "add them to `pip` in the manifest and run `envforge create`, or give --drop-extras to go on without "
    "them";

/// The packages that have written over files of a locked one, which a repair must restore.
Strings overwriting_packages(const Generation& stack) {
  Strings names;
  try {
    for (const auto& each : changed_files(stack, Depth::quick).overwritten) names.push_back(each.second);
  } catch (const Error&) {
    // Its listing is damaged, so the next `verify` tells.
  }
  return names;
}

/// What a package says of itself, which is the same in all the files of one release.
Strings identity_of(const std::string& name, const Generation& generation) {
  const fs::path folder = metadata_folders(generation)[name];
  const std::string metadata = folder.empty() ? "" : try_read_file(folder / "METADATA").value_or("");
  Strings lines;
  for (const char* header : {"Summary", "Author", "Author-email"})
    append(lines, metadata_values(metadata, header));
  return lines;
}

/// pip does not record which index a package is from. One from a private index is therefore looked for on
/// PyPI, where its name may be a stranger's. So none is built, and each must describe itself as it did
/// before.
void carry_plain_packages(const Strings& requirements, const Generation& from, const Generation& generation,
                          const Indexes& indexes, const Clients& clients) {
  if (requirements.empty()) return;
  const std::string list = redact(join(requirements, ", "));
  const Task task(clients.reporter(), "Installing for the new Python: " + list);
  std::string fault = install_by_name(clients, indexes, requirements, python_of_venv(generation.root()));
  for (const manifest::Requirement& each : manifest::parse_requirements(requirements)) {
    const Strings before = identity_of(each.name, from);
    if (fault.empty() && each.location.empty() && !before.empty() &&
        before != identity_of(each.name, generation))
      fault = fmt::format(
          "the {} on the index has another author or description, so it may be a different package; if yours "
          "is private, add its index to `indexes`",
          each.name);
  }
  if (fault.empty()) return;
  throw failure(
      fmt::format(
          "packages that were installed by hand ({}) cannot be carried over, so nothing was changed:\n{}",
          list, fault),
      keep_or_drop);
}

/// Makes room for another version of a package, if the generation has it.
void remove_distribution(const std::string& name, const Generation& generation) {
  const fs::path site_packages = generation.site_packages();
  for (const std::string& folder : names_in(site_packages)) {
    if (!folder.ends_with(".dist-info") || manifest::package_name(folder.substr(0, folder.find('-'))) != name)
      continue;
    for (const audit::OwnedFile& file : audit::python_distribution(site_packages / folder).files) {
      if (!is_within(file.path, generation.root()) || is_folder(file.path)) continue;
      disk::remove(file.path);
      disk::remove(fs::path(file.path).parent_path() / "__pycache__");
      for (fs::path up = fs::path(file.path).parent_path(); is_within(up.parent_path(), site_packages);
           up = up.parent_path())
        disk::remove_if_empty(up);
    }
    disk::remove(site_packages / folder);
  }
}

void rebuild_extension(const PackageChange& package, const Generation& generation, const plan::Matrix& matrix,
                       const Indexes& indexes, const Clients& clients) {
  // pip does not record which index a package is from, so on PyPI its name may be a stranger's.
  const bool is_known = !manifest::parse_requirements({package.requirement}).at(0).location.empty() ||
                        matrix.gpu_packages().find(package.name) != nullptr;
  if (!is_known) {
    return clients.reporter().warn(fmt::format(
        "{} was installed by hand for the old stack, from an index that pip has not recorded, so it is left "
        "out. "
        "To have it built for the new one, add `{}` to `pip`, and its index to `indexes` if that is private",
        package.name, package.requirement));
  }
  const BuildEnvironment environment = build_environment_of(generation.root(), clients);
  const Task task(clients.reporter(),
                  fmt::format("Building {}, which was installed by hand, for the new stack", package.name));
  const std::string fault =
      install_by_name(clients, indexes, {package.requirement}, environment.python, environment.env);
  if (fault.empty()) return;
  clients.reporter().warn(fmt::format(
      "{} was installed by hand for the old stack, and does not build for the new one, so it is left out. "
      "To have it built with the right compiler, add `{}` to `pip`.\n{}",
      package.name, redact(package.requirement), last_lines(fault, 5)));
}

}  // namespace

std::vector<PackageChange> packages_to_carry(const Handover& handover, const Recipe& recipe,
                                             const InstallRequest& request, const Libraries& libraries,
                                             Reporter& reporter) {
  const lock::Entry& entry = recipe.entry;
  const Generation& current = handover.from;
  const Strings in_the_way = request.is_repair() ? overwriting_packages(current) : Strings();
  const Packages locked_before = current.site_packages().empty() ? Packages() : current.entry().python;
  const auto version_in = [](const Packages& packages, const std::string& name) {
    const auto found = std::ranges::find(packages, name, &Package::name);
    return found == packages.end() ? std::string() : found->version;
  };
  std::vector<PackageChange> carried;
  Strings obstacles;
  for (const PackageChange& change : handover.packages) {
    const std::string locked = version_in(entry.python, change.name) + version_in(entry.cuda, change.name);
    // What a build step has installed is in no lock.
    const bool is_restored =
        !locked.empty() || (change.breaks_lock() && version_in(locked_before, change.name).empty());
    const bool asked_for = std::ranges::any_of(recipe.request().pip, [&](const std::string& item) {
      return manifest::package_name(item) == change.name;
    });
    const bool planned = libraries.has_package(change.name) || change.name.starts_with("nvidia-cu");
    if (change.installed.empty()) {
      reporter.note(fmt::format("{} was removed by hand; the new generation follows its lock", change.name));
    } else if (has(request.dropped_by_hand, change.name)) {
      continue;
    } else if (request.options.drop_extras) {
      reporter.warn(fmt::format("dropping {}", change.text()));
    } else if (has(in_the_way, change.name) && !is_restored) {
      reporter.warn(
          fmt::format("dropping {}, which has overwritten the files of a locked package. To use it instead, "
                      "`envforge drop` the locked package and `envforge add` this one",
                      change.text()));
    } else if (request.restores_lock() && is_restored) {
      if (locked != change.installed)
        reporter.warn(
            fmt::format("{} {} was installed by hand; the lock's version, {}, replaces it. To lock yours, "
                        "run `envforge add {}`",
                        change.name, change.installed, locked.empty() ? change.locked : locked,
                        shell_quote(redact(change.requirement))));
    } else if ((asked_for || planned) && !locked.empty() &&
               locked != version_in(locked_before, change.name)) {
      reporter.note(fmt::format("{} was installed by hand; the lock's version, {}, replaces it",
                                change.text(), locked));
    } else if (planned || entry.choice.stack.python.empty()) {
      obstacles.push_back(change.text());
    } else {
      carried.push_back(change);
    }
  }
  if (!obstacles.empty()) {
    throw failure(fmt::format("these were installed by hand, and {}: {}",
                              entry.choice.stack.python.empty() ? "the new stack has no Python"
                                                                : "would replace part of the planned stack",
                              join(obstacles, ", ")),
                  keep_or_drop);
  }
  return carried;
}

void carry_packages(const std::vector<PackageChange>& packages, const Generation& from, const Generation& to,
                    const plan::Matrix& matrix, const Indexes& indexes, const Clients& clients) {
  if (packages.empty()) return;
  clients.reporter().note("Keeping what was installed by hand: " + counted(packages.size(), "package"));
  const Stack before = from.entry().choice.stack;
  const Stack after = to.entry().choice.stack;
  const bool same_python = before.python.first(2) == after.python.first(2);
  const bool same_stack =
      same_python && before.libraries == after.libraries && before.cuda[0] == after.cuda[0];
  const audit::Subject installed{installed_in(from.root())};
  const audit::Report audited = same_stack ? audit::Report() : audit::run_audit(installed, matrix, {});
  Strings plain;
  std::vector<PackageChange> extensions;
  for (const PackageChange& package : packages) {
    const auto report = std::ranges::find(audited.packages, package.name, &audit::PackageReport::name);
    const auto distribution =
        std::ranges::find(installed.distributions, package.name, &audit::Distribution::name);
    const bool has_list_of_files = distribution != installed.distributions.end() &&
                                   std::ranges::any_of(distribution->files, [](const audit::OwnedFile& file) {
                                     return file.path.ends_with("/RECORD");
                                   });
    if (report != audited.packages.end() && std::ranges::any_of(report->links, [&](const std::string& name) {
          return matrix.libraries.has_package(name);
        })) {
      extensions.push_back(package);
    } else if (same_python && has_list_of_files) {
      remove_distribution(package.name, to);
      copy_distribution(*distribution, from.root(), to.root());
    } else {
      plain.push_back(package.requirement);
    }
  }
  carry_plain_packages(plain, from, to, indexes, clients);
  for (const PackageChange& package : extensions) rebuild_extension(package, to, matrix, indexes, clients);
  if (!to.entry().platform.is_native()) return;
  if (const std::string conflicts = find_conflicts(clients, python_of_venv(to.root())); !conflicts.empty())
    clients.reporter().warn(conflicts);
}

void require_ipykernel(const Generation& generation, const Indexes& indexes, const Environ& env,
                       const Clients& clients) {
  const fs::path python = python_of_venv(generation.root());
  const char* script = "import importlib.util as u, sys; sys.exit(not u.find_spec('ipykernel'))";
  if (run({{python, "-B", "-c", script}, held_to_stack(generation, env), "/"}).ok()) return;
  const Task task(
      clients.reporter(),
      "Installing ipykernel, which Jupyter needs. To have it in the lock too, run `envforge add ipykernel`");
  install_beside(clients, indexes, "ipykernel", generation.entry().python, python,
                 held_to_stack(generation, {}));
}

}  // namespace envforge
