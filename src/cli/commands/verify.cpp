#include <fmt/format.h>

#include "cli/consent.h"
#include "cli/inputs.h"
#include "cli/installing.h"
#include "host/host_file.h"
#include "os/interrupt.h"
#include "pipeline/inspect.h"

namespace envforge::cli {
namespace {

const char* name_of(Damage damage) {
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

std::string format_verification(const std::string& name, const pipeline::Verification& found) {
  Strings damage;
  for (const auto& [path, kind] : found.damage) damage.push_back(fmt::format("{}: {}", name_of(kind), path));
  Strings packages;
  for (const prefix::PackageChange& change : found.packages) packages.push_back(change.text());
  std::string text =
      damage.empty()
          ? fmt::format("{} is sound: its {} files and links, and its store entries, are as recorded.\n",
                        name, found.files)
          : fmt::format("{} is damaged:\n{}", name, first_of(damage));
  if (!found.sharers.empty())
    text +=
        fmt::format("These share the damaged packages, so verify them too: {}\n", join(found.sharers, ", "));
  if (!packages.empty()) text += "Python packages that were changed by hand:\n" + first_of(packages);
  if (!found.foreign.empty()) text += "Files that envforge did not make:\n" + first_of(found.foreign);
  return text;
}

Json verification_json(const std::string& name, const pipeline::Verification& found) {
  Json damage = Json::array();
  for (const auto& [path, kind] : found.damage)
    damage.push_back({{"path", path}, {"problem", name_of(kind)}});
  Json packages = Json::array();
  for (const prefix::PackageChange& change : found.packages)
    packages.push_back({{"name", change.name},
                        {"locked", text_or_null(change.locked)},
                        {"installed", text_or_null(change.installed)}});
  return {{"ok", found.damage.empty()},     {"name", name},
          {"files", found.files},           {"damage", damage},
          {"shared_with", found.sharers},   {"packages", packages},
          {"foreign_files", found.foreign}, {"repaired", false}};
}

/// Nothing changes in place: a repair is a new generation from the same lock entry.
pipeline::Installed repair(const prefix::Environment& environment, const prefix::Generation& damaged,
                           const Arguments& arguments, const Environ& env, Terminal& terminal) {
  const plan::Matrix matrix = load_matrix(env);
  const host::Machine machine = detect_machine(env, matrix);
  const lock::Lock installed = lock::read_lock(damaged.entry_path());
  const prefix::Recipe recipe =
      pipeline::stored_recipe(environment.name(), damaged, matrix, machine.host.wsl2);
  if (manifest::digest(recipe.manifest) != installed.manifest || recipe.digest() != damaged.record().digest) {
    throw failure(fmt::format("the manifest or lock that {} keeps is itself damaged", environment.name()),
                  "run `envforge create` with the original manifest");
  }
  pipeline::InstallOptions options = installing_from(arguments);
  options.rebuild = true;
  options.hosts = {host::parse_host(read_file(damaged.host_path()), damaged.host_path(), matrix.gpus)};
  // One that was installed unchecked, or by force, is mended to what it was.
  if (has({"unchecked", "failed"}, check::stored_verdict(damaged.check_path()))) options.force = true;
  if (!present(damaged.check_path()) && !options.checking.require_gpu)
    options.check = pipeline::InstallOptions::Check::never;
  const sources::Clients clients(Home(env), env, locations_from(arguments, env, &damaged), terminal);
  sources::Supplier supplier(clients, Depth::full);
  return pipeline::Installer(matrix, machine, env, supplier, consent_from(arguments, env, terminal))
      .install(environment, recipe, options);
}

Exit verify(const Arguments& arguments, const Environ& env, Terminal& terminal) {
  const Home home(env);
  const prefix::Environment environment(home, arguments.get("NAME"));
  std::ignore = environment.require_current();
  defer_interrupts();
  const FileLock lock = environment.lock(terminal);
  const prefix::Generation current = environment.require_current();
  const pipeline::Verification found = pipeline::verify(home, environment, current, Depth::full);
  const bool as_json = arguments.has("--json");
  if (!as_json) terminal.print(format_verification(environment.name(), found));

  Json json = verification_json(environment.name(), found);
  Exit exit = found.damage.empty() ? Exit::done : Exit::check_failed;
  const bool undo_packages = std::ranges::any_of(found.packages, [&](const prefix::PackageChange& change) {
    return change.installed.empty() || arguments.has("--drop-extras");
  });
  if (arguments.has("--repair") && (!found.damage.empty() || undo_packages)) {
    const pipeline::Installed installed = repair(environment, current, arguments, env, terminal);
    exit = exit_of(installed);
    json.update({{"ok", exit == Exit::done}, {"repaired", exit == Exit::done}});
    if (!as_json) terminal.print(format_installed(environment, installed));
  } else if (exit != Exit::done && !as_json) {
    terminal.print(fmt::format("`envforge verify {} --repair` mends it.\n", environment.name()));
  }
  if (as_json) terminal.print(check::format_json(json));
  return exit;
}

}  // namespace

Command verify_command() {
  return {"verify", "Compare every file and link with its recorded hash", "envforge verify vision --repair",
          name_option() +
              Options{{"--repair", Option::Kind::flag,
                       "Fetch what is damaged, and build the environment again"}} +
              source_options() + install_options() + json_option(),
          verify};
}

}  // namespace envforge::cli
