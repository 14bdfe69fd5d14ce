#include <fmt/format.h>

#include "activate/launch.h"
#include "cli/options.h"
#include "cli/output/installed.h"
#include "cli/output/render.h"
#include "install/install.h"
#include "os/interrupt.h"
#include "sync/nearest.h"
#include "workspace/damage.h"
#include "workspace/fetching.h"
#include "workspace/generations.h"
#include "workspace/served_hosts.h"

namespace envforge::cli {

namespace {

/// It changes nothing in place, but builds a new generation from the same lock entry.
Installed repair(Workspace& workspace, const Environment& environment, const Generation& damaged,
                 const SourceOptions& sources, const InstallOptions& options) {
  InstallRequest request{
      stored_recipe(workspace, environment.name(), damaged), {}, options, stored_stacks(workspace, damaged)};
  request.hosts = all_hosts(request.stacks);
  const Recipe& recipe = request.recipe;
  const bool needs_project =
      !recipe.manifest.steps.empty() || std::ranges::any_of(recipe.entry.python, [](const Package& package) {
        return std::holds_alternative<LocalPath>(package.origin);
      });
  const bool lacks_project = needs_project && damaged.record().state != GenerationRecord::State::intact;
  if (lacks_project || manifest::digest(recipe.manifest) != damaged.installed_lock().manifest)
    throw failure(fmt::format("the records of {} no longer say what it was made from", environment.name()),
                  damaged.create_advice());
  if (damaged.record().state != GenerationRecord::State::intact && sources.mirror.empty())
    workspace.frontend().warn(
        "envforge no longer knows where its packages came from; if it was a mirror, give --mirror");
  request.reason = InstallRequest::Reason::repair;
  inherit_check_options(damaged, request.options);
  Supplier supplier =
      open_supplier(workspace,
                    with_manifest(choose_locations(workspace, sources, damaged.record().mirror),
                                  request.recipe.manifest, request.recipe.source),
                    Depth::full);
  return install(workspace, supplier, consent_for(workspace, sources), environment, request);
}

const char* name_of(Damage damage) {
  if (damage == Damage::moved) return "moved";
  return damage == Damage::missing ? "missing" : "changed";
}

std::string first_of(Strings lines) {
  constexpr std::size_t most = 30;
  if (lines.size() > most + 1) {
    const std::string rest = fmt::format("and {} more (--json lists them all)", lines.size() - most);
    lines.resize(most);
    lines.push_back(rest);
  }
  return "  " + join(lines, "\n  ") + "\n";
}

std::string format_verification(const std::string& name, const Verification& found) {
  Strings damage;
  for (const auto& [path, kind] : found.damage) damage.push_back(fmt::format("{}: {}", name_of(kind), path));
  Strings packages;
  for (const PackageChange& change : found.packages) packages.push_back(change.text());
  std::string text =
      damage.empty()
          ? fmt::format(
                "{}: no damage found. Its {} files and links, and its store entries, are as recorded.\n",
                name, found.files)
          : fmt::format("{} is damaged:\n{}", name, first_of(damage));
  if (damage.empty() && !found.ok()) text = name + " differs from what was installed.\n";
  if (!found.edited.empty())
    text += "Files that have been edited:\n" + first_of(found.edited) +
            fmt::format(
                "`envforge info {} --patch` shows the edits. A repair saves them under rescued/, and undoes "
                "them.\n",
                name);
  std::map<std::string, Strings> overwritten;
  for (const auto& [path, package] : found.overwritten) overwritten[package].push_back(path);
  for (const auto& [package, paths] : overwritten)
    text += fmt::format(
        "{0}, which was installed by hand, has overwritten these files of a locked package:\n{1}`envforge "
        "drop {0}` undoes that, and so does a repair.\n",
        package, first_of(paths));
  if (!found.sharers.empty())
    text +=
        fmt::format("These share the damaged packages, so verify them too: {}\n", join(found.sharers, ", "));
  if (!packages.empty())
    text += "Python packages that were changed by hand:\n" + first_of(packages) +
            "`envforge add PKG` puts one into the manifest, and `envforge drop PKG` undoes one.\n";
  if (!found.untracked.empty()) text += "Files that were added by hand:\n" + first_of(found.untracked);
  return text;
}

Json verification_json(const std::string& name, const Verification& found) {
  Json damage = Json::array();
  for (const auto& [path, kind] : found.damage)
    damage.push_back({{"path", path}, {"problem", name_of(kind)}});
  for (const std::string& path : found.edited) damage.push_back({{"path", path}, {"problem", "changed"}});
  for (const auto& [path, package] : found.overwritten)
    damage.push_back({{"path", path}, {"problem", "changed"}, {"by", package}});
  Json packages = Json::array();
  for (const PackageChange& change : found.packages)
    packages.push_back({{"name", change.name},
                        {"locked", text_or_null(change.locked)},
                        {"installed", text_or_null(change.installed)}});
  return {{"ok", found.ok()},       {"name", name},
          {"files", found.files},   {"damage", damage},
          {"edited", found.edited}, {"shared_with", found.sharers},
          {"packages", packages},   {"foreign_files", found.untracked},
          {"repaired", false}};
}

Exit verify(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  const std::string name = name_or_nearest(workspace, arguments.get("NAME"));
  const bool may_repair = arguments.has("--repair");
  const InstallOptions options = read_install_options(arguments);
  const Environment environment(workspace.home(), name);
  defer_interrupts();
  // Where nothing can be written, the generation is only kept from being removed.
  std::optional<FileLock> only_writer;
  try {
    if (may_repair || !workspace.home().is_read_only()) only_writer = environment.lock_existing(terminal);
  } catch (const Error& error) {
    if (may_repair || error.fault() != Fault::disk_full) throw;
  }
  const Generation current = environment.require_current();
  const std::optional<File> in_use = activate::hold(current.root());
  const Verification found = compare_with_listings(workspace.home(), workspace.matrix(), environment, current,
                                                   Depth::full, &terminal);
  const bool as_json = arguments.has("--json");
  if (!as_json) terminal.print(format_verification(name, found));

  const bool restores_packages = std::ranges::any_of(found.packages, [&](const PackageChange& change) {
    return change.breaks_lock() || options.drop_extras;
  });
  std::optional<Installed> repaired;
  if (may_repair && (!found.has_locked_files() || restores_packages))
    repaired = repair(workspace, environment, current, read_source_options(arguments), options);
  const Verification left = repaired && repaired->result == Installed::Result::switched
                                ? compare_with_listings(workspace.home(), workspace.matrix(), environment,
                                                        environment.require_current(), Depth::quick)
                                : Verification();
  const bool ok = repaired ? repaired->ok() && left.ok() : found.ok();
  if (as_json) {
    Json json = verification_json(name, found);
    json.update({{"ok", ok}, {"repaired", ok && repaired}});
    terminal.print(check::format_json(json));
  } else if (!left.ok()) {
    terminal.print("Not everything could be repaired. " + format_verification(name, left));
  } else if (repaired) {
    terminal.print(format_installed(*repaired));
  } else if (!ok) {
    terminal.print(fmt::format("Run `envforge verify {} --repair` to {}.\n", name,
                               found.damage.empty() ? "restore what is locked" : "fix it"));
  }
  return exit_for_check(ok);
}

}  // namespace

Command verify_command() {
  return {"verify", "Look for damaged files in an environment, and repair them if asked",
          "envforge verify vision --repair",
          optional_name_option() +
              Options{{"--repair", Option::Kind::flag,
                       "Fetch what is damaged, and build the environment again"}} +
              source_options() + install_options() + json_option(),
          verify};
}

}  // namespace envforge::cli
