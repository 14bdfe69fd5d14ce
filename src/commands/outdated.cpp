#include <fmt/format.h>

#include "cli/options.h"
#include "commands/command_list.h"
#include "commands/package_reasons.h"
#include "manifest/python_version.h"
#include "plan/candidate.h"
#include "plan/lock_entries.h"
#include "resolve/pip_problem.h"
#include "resolve/releases.h"
#include "sync/client_solver.h"
#include "sync/update_lock.h"
#include "workspace/fetching.h"

namespace envforge::cli {
namespace {

struct OutdatedPackage {
  std::string name;
  std::string version;
  std::string updated;  ///< what `update` would give; it is empty if that would take the package out
  std::string newest;
  std::string held_by{};  ///< manifest, package, index, driver, gpu or other; it is empty if `update` gives
                          ///< the newest
  std::string why{};
};

/// A build such as +cu126 is no newer or older release.
std::string release_of(const std::string& version) {
  return version.substr(0, version.find('+'));
}

bool is_older(const std::string& version, const std::string& other) {
  return !other.empty() && !manifest::is_met_by({"", {}, ">=" + release_of(other)}, release_of(version));
}

/// Whatever the manifest and the other packages ask.
Releases newest_releases(Solver& solver, const plan::Matrix& matrix, const manifest::Request& request,
                         const lock::Entry& entry, const Packages& packages) {
  PipProblem problem{};
  problem.indexes = Indexes::of(request);
  problem.python = entry.python_series();
  problem.platform = entry.platform;
  problem.interpreter = solver.any_python(problem.python);
  Strings names;
  for (const Package& package : packages) names.push_back(package.name);
  const Task task(solver.reporter(), "Looking for the newest releases");
  return newest_anywhere(solver, matrix, problem, names);
}

/// The installed packages that are known to fail with the newest release of this one.
Strings broken_by_newest(const plan::Matrix& matrix, Packages installed, const OutdatedPackage& package) {
  for (Package& each : installed) {
    if (each.name == package.name) each.version = package.newest;
  }
  Strings victims;
  for (const plan::Breakage& breakage : matrix.facts().breakages) {
    const std::string victim = breakage.hold.name == package.name ? broken_by(breakage, installed) : "";
    if (!victim.empty() && !has(victims, victim)) victims.push_back(victim);
  }
  return victims;
}

void find_holder(const PackageReasons& reasons, const manifest::Request& request, const Strings& victims,
                 OutdatedPackage& package) {
  const auto hold = [&](std::string_view by, const std::string& why) {
    if (package.held_by.empty()) package.held_by = by;
    package.why += (package.why.empty() ? "" : "; ") + why;
  };
  const auto excludes = [&](const std::string& versions) {
    return !versions.empty() && !manifest::is_met_by({"", {}, versions}, package.newest);
  };
  for (const Strings* list : {&request.pip, &request.constraints, &request.overrides}) {
    for (const manifest::Requirement& asked : manifest::parse_requirements(*list)) {
      if (asked.name == package.name && excludes(asked.versions))
        hold("manifest", "the manifest has " + asked.versions);
    }
  }
  if (const plan::HeldPart* part = reasons.part_tied_to(package.name)) {
    const std::string through = reasons.part_named(package.name) == part ? "" : ", through " + part->title;
    for (const plan::Hold& each : part->holds) {
      if (each.by == plan::Hold::By::index)
        hold("index", "a newer build is not on PyPI" + through);
      else if (each.by != plan::Hold::By::update)
        hold(plan::name_of(each.by),
             fmt::format("the {}{}", each.by == plan::Hold::By::gpu ? "GPU" : plan::name_of(each.by),
                         through));
    }
  }
  for (const auto& [name, versions] : package.why.empty() ? dependents_of(reasons.graph(), package.name)
                                                          : std::vector<PackageNode::Need>()) {
    if (excludes(versions)) hold("package", fmt::format("{} needs {}", name, versions));
  }
  for (const std::string& victim : victims) hold("package", victim + " fails with newer releases");
  if (!package.why.empty()) return;
  if (request.as_of) return hold("manifest", "the manifest's `as_of`");
  hold("other", reasons.part_named(package.name) != nullptr
                    ? "envforge's tables have no newer stack that can be installed"
                    : "Python's version, or what the newest release needs");
}

std::vector<OutdatedPackage> find_outdated(Workspace& workspace, const PackageReasons& reasons,
                                           const SourceOptions& sources) {
  const plan::Matrix& matrix = workspace.matrix();
  const GenerationRecord record = reasons.stack().record();
  if (!is_file(record.manifest))
    throw bad_input(fmt::format("the manifest that {} was made from is gone", reasons.name()),
                    "run `envforge create` in its project first");
  ProjectFiles files(workspace, {record.manifest, ""}, ProjectFiles::Access::read);
  Supplier supplier = open_supplier(
      workspace,
      with_manifest(choose_locations(workspace, sources, record.mirror), files.manifest(), files.path()));
  const build::Consent consent = consent_for(workspace, sources);
  ClientSolver solver(matrix, supplier, consent);
  update_lock(
      matrix, files, solver, consent,
      {{reasons.host()}, {.raise_all = true, .prune = true, .names_remarks = false}, false, false, false});
  const lock::Entry& updated =
      *plan::entry_for(files.lock().content(), matrix, files.manifest(), reasons.host());
  const manifest::Request& request = files.manifest().rows.at(updated.choice.row);

  const lock::Entry entry = reasons.stack().entry();
  Packages packages = entry.python;
  // CUDA's own wheels are many, and move together.
  std::erase_if(packages, [&](const Package& each) {
    return each.is_direct() || std::ranges::count(entry.cuda, each.name, &Package::name) > 0;
  });
  Releases newest = packages.empty() ? Releases() : newest_releases(solver, matrix, request, entry, packages);

  std::vector<OutdatedPackage> found;
  for (const Package& each : packages) {
    const auto after = std::ranges::find(updated.python, each.name, &Package::name);
    OutdatedPackage package{each.name, each.version, after == updated.python.end() ? "" : after->version,
                            newest[each.name].version};
    if (package.newest.empty() || is_older(package.newest, package.updated)) package.newest = package.updated;
    if (!is_older(package.version, package.newest)) continue;
    if (!package.updated.empty() && is_older(package.updated, package.newest))
      find_holder(reasons, request, broken_by_newest(matrix, entry.python, package), package);
    found.push_back(package);
  }
  return found;
}

Exit show_outdated(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  const PackageReasons reasons(arguments, workspace);
  std::vector<Strings> rows{{"PACKAGE", "INSTALLED", "UPDATE", "NEWEST", "HELD BACK BY"}};
  Json list = Json::array();
  for (const OutdatedPackage& each : find_outdated(workspace, reasons, read_source_options(arguments))) {
    rows.push_back({each.name, each.version,
                    each.updated.empty()           ? "removed"
                    : each.updated == each.version ? "-"
                                                   : each.updated,
                    each.newest, each.why});
    list.push_back({{"name", each.name},
                    {"version", each.version},
                    {"update", text_or_null(each.updated)},
                    {"newest", each.newest},
                    {"held_by", text_or_null(each.held_by)},
                    {"why", text_or_null(each.why)}});
  }
  if (arguments.has("--json")) {
    terminal.print(check::format_json({{"ok", true},
                                       {"name", reasons.name()},
                                       {"packages", list},
                                       {"holds", holds_json(reasons.parts())}}));
  } else {
    terminal.print((list.empty() ? "Every Python package is at its newest release.\n" : format_table(rows)) +
                   format_holds(reasons.parts()));
  }
  return Exit::done;
}

}  // namespace

Command outdated_command() {
  return {"outdated", "List the packages with newer releases, and what holds each back", "envforge outdated",
          optional_name_option() + host_options() + source_options() + json_option(), show_outdated};
}

}  // namespace envforge::cli
