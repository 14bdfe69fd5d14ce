#include "workspace/auditing.h"

#include <fmt/format.h>

#include "activate/launch.h"
#include "activate/redirect_folder.h"
#include "fetch/unpack.h"
#include "generation/contents.h"
#include "home/scratch.h"
#include "layout/cuda_layout.h"
#include "logs/releases.h"
#include "os/conventions.h"
#include "os/interrupt.h"
#include "plan/forward_compat.h"
#include "plan/rules.h"
#include "util/url.h"
#include "workspace/generations.h"

namespace envforge {
namespace {

std::vector<fs::path> system_folders(const Environ& env) {
  return audit::system_library_folders(host::system_root(env), value_of(env, library_path_variable));
}

/// The libraries in cuda/ that no wheel has, as one package.
audit::Distribution cuda_folder_of(const Generation& generation,
                                   const std::vector<audit::Distribution>& wheels) {
  std::set<std::string> from_wheels;
  for (const audit::Distribution& wheel : wheels) {
    for (const audit::OwnedFile& file : wheel.files) {
      if (wheel.name.starts_with("nvidia-") && audit::is_library_name(file.path))
        from_wheels.insert(fs::path(file.path).filename());
    }
  }
  audit::Distribution cuda{"cuda", generation.entry().choice.stack.cuda.text(), {}, true};
  for (const fs::path& folder :
       {generation.root() / cuda_library_folder, generation.root() / second_cudnn_folder}) {
    for (const std::string& name : names_in(folder)) {
      if (audit::is_library_name(name) && !from_wheels.contains(name) &&
          !from_wheels.contains(real_path(folder / name).filename()))
        cuda.files.push_back({folder / name});
    }
  }
  return cuda;
}

/// `path` is a wheel or an environment's folder.
bool is_for_windows(const fs::path& path) {
  if (!is_folder(path)) return contains(path.filename().string(), "-" + Platform::windows().wheel_tag());
  return is_folder(path / "Lib/site-packages") ||
         std::ranges::any_of(audit::python_distributions(path), [&](const audit::Distribution& each) {
           return std::ranges::any_of(each.files, [](const audit::OwnedFile& file) {
             return file.path.ends_with(".pyd") && contains(file.path, "-win_");
           });
         });
}

/// Unless the user names a system, the packages are judged for the one that they were made for.
host::Host host_for(const fs::path& path, host::Host host, const HostOptions& options) {
  const bool is_any = path.string().ends_with("-any.whl");
  if (!is_any && options.os.empty() && options.files.empty() &&
      is_for_windows(path) != host.platform.is_windows())
    host::set_system(host, is_for_windows(path) ? "windows" : "linux");
  return host;
}

audit::Report audit_wheel(Workspace& workspace, const fs::path& wheel, const host::Host& host) {
  defer_interrupts();
  const Scratch work = workspace.home().scratch_anywhere();
  audit::Subject subject{{}, {{}, system_folders(workspace.env()), false, is_for_windows(wheel)}, {}, false};
  try {
    const auto stream =
        fetch::open_stream(absolute_path(wheel), 0, {}, workspace.frontend(), throw_if_interrupted);
    fetch::unpack(*stream, wheel.filename(), work.path() / "wheel",
                  fetch::Limits::for_size(File::open(wheel).size()));
  } catch (const fetch::BadArchive& error) {
    return {{}, {{Cause::wrong_library, Severity::error, error.what(), "download or build the wheel again"}}};
  }
  subject.distributions = audit::python_distributions(work.path() / "wheel");
  if (subject.distributions.empty())
    return {{},
            {{Cause::wrong_library, Severity::error,
              wheel.string() + " is not a wheel: it has no .dist-info folder",
              "download or build the wheel again"}}};
  audit::Report report =
      audit::run_audit(std::move(subject), workspace.matrix().for_platform(host.platform), host);
  for (Finding& finding : report.packages[0].findings)
    finding.message = replace_all(finding.message, (work.path() / "wheel/").string(), "");
  return report;
}

PackageCommands commands_in(const fs::path& folder, const std::vector<audit::Distribution>& installed) {
  PackageCommands commands;
  if (!present(python_of_venv(folder))) return commands;
  commands.prefix = folder;
  commands.has_pip = std::ranges::find(installed, "pip", &audit::Distribution::name) != installed.end();
  if (!commands.has_pip && contains(try_read_file(folder / "pyvenv.cfg").value_or(""), "\nuv = "))
    commands.installer = Installer::uv;
  return commands;
}

/// If the driver cannot work with the GPU, no package can use that GPU, however well the package fits each.
void add_host_errors(const plan::Matrix& matrix, const host::Host& host, audit::Report& report) {
  if (std::ranges::all_of(report.packages, [](const audit::PackageReport& each) { return each.cuda == 0; }))
    return;
  for (Finding finding : plan::host_errors(matrix, {}, host)) {
    if (finding.fix.empty()) finding.fix = "use a driver that supports this GPU";
    add_new(report.shared, {finding});
  }
}

/// `create` has these from its plan already, so only the command `audit` adds them.
audit::Report with_known_problems(audit::Report report, const plan::Matrix& matrix,
                                  const Generation& generation, const host::Host& host) {
  const lock::Entry entry = generation.entry();
  const bool allow_jit = stored_manifest(generation, matrix).rows.at(entry.choice.row).allow_jit;
  add_new(report.shared,
          plan::known_problems(plan::look_up(matrix, entry.choice.stack, entry.platform), host, allow_jit));
  if (!entry.choice.stack.cuda.empty()) add_host_errors(matrix, host, report);
  return report;
}

/// In another tool's environment the exact build is not known, so a fault counts only if all builds have it.
audit::Report with_known_problems(audit::Report report, const plan::Matrix& matrix, const host::Host& host) {
  for (const audit::PackageReport& package : report.packages) {
    const Library* library = matrix.libraries.in_package(package.name);
    // A nightly build, or one made from source, is not in the tables.
    const bool is_release = Version::parse(split(package.version, '+')[0]) &&
                            (!contains(package.version, "+") || contains(package.version, "+cu"));
    if (library == nullptr || package.cuda == 0 || !is_release) continue;
    std::vector<Findings> each_build;
    for (const plan::Candidate& build : logs::builds_of(matrix, *library, Version::leading(package.version)))
      each_build.push_back(plan::known_problems(build, host, false));
    if (!each_build.empty() && std::ranges::all_of(each_build, has_error))
      add_new(report.shared, each_build[0]);
  }
  add_host_errors(matrix, host, report);
  return report;
}

}  // namespace

bool is_environment_folder(const fs::path& folder) {
  return present(folder / "pyvenv.cfg") || present(folder / "conda-meta") ||
         present(folder / activate::records_folder);
}

std::vector<audit::Distribution> installed_in(const fs::path& prefix) {
  std::vector<audit::Distribution> distributions = audit::distributions_in_prefix(prefix);
  for (audit::Distribution& distribution : distributions) {
    if (!distribution.editable_url.starts_with("file://")) continue;
    const fs::path project = as_location(distribution.editable_url);
    for (const fs::path& folder : {project, project / "src"}) audit::add_libraries_in(folder, distribution);
  }
  return distributions;
}

PackageCommands commands_for(const Generation& generation) {
  PackageCommands commands{Installer::envforge, {}, activate::read_launch(generation.root()).name};
  if (generation.is_complete()) commands.manifest = generation.record().manifest;
  return commands;
}

audit::Subject subject_of(Workspace& workspace, const Generation& generation) {
  const activate::Launch launch = activate::read_launch(generation.root());
  audit::Subject subject{installed_in(generation.root()),
                         {{generation.root() / cuda_library_folder, generation.root() / "lib"},
                          system_folders(activate::apply(launch, workspace.env())),
                          false,
                          on_windows},
                         commands_for(generation)};
  for (const Generation& base : generation.with_bases()) {
    if (base.root() == generation.root()) continue;
    std::set<std::string> replaced;
    for (const audit::Distribution& each : subject.distributions) replaced.insert(each.name);
    for (audit::Distribution& each : installed_in(base.root())) {
      if (!replaced.contains(each.name)) subject.distributions.push_back(std::move(each));
    }
  }
  if (!launch.interpreter.empty())
    subject.places.own.push_back(on_windows ? launch.interpreter.parent_path() / "Library/bin"
                                            : launch.interpreter.parent_path().parent_path() / "lib");
  if (audit::Distribution cuda = cuda_folder_of(generation, subject.distributions); !cuda.files.empty())
    subject.distributions.push_back(std::move(cuda));
  return subject;
}

std::optional<Generation> generation_in(const fs::path& folder) {
  if (const fs::path current = activate::generation_behind(folder); !current.empty())
    return Generation(current);
  if (!present(folder / activate::records_folder)) return std::nullopt;
  return Generation(real_path(folder / activate::records_folder).parent_path());
}

audit::Subject subject_in(Workspace& workspace, const fs::path& folder) {
  if (const std::optional<Generation> generation = generation_in(folder))
    return subject_of(workspace, *generation);
  audit::Subject subject{installed_in(folder),
                         {{folder / "lib", folder / "Library/bin"},
                          system_folders(workspace.env()),
                          true,
                          is_for_windows(folder)}};
  if (subject.distributions.empty()) subject.distributions = audit::python_distributions(folder);
  if (subject.distributions.empty() && !present(folder / "pyvenv.cfg"))
    throw bad_input(fmt::format("{} has no installed packages", folder.string()),
                    "give the folder of a venv or a conda environment, which holds bin/python");
  subject.commands = commands_in(folder, subject.distributions);
  if (present(folder / "conda-meta")) subject.commands.installer = Installer::conda;
  // A venv also has the libraries of the Python that it was made from, and perhaps its packages.
  const std::string settings = try_read_file(folder / "pyvenv.cfg").value_or("");
  for (const std::string& line : words(settings, "\r\n")) {
    if (!line.starts_with("home = ")) continue;
    const fs::path base = on_windows ? fs::path(line.substr(7)) : fs::path(line.substr(7)).parent_path();
    subject.places.system.push_back(base / (on_windows ? "Library/bin" : "lib"));
    if (!contains(settings, "include-system-site-packages = true")) continue;
    for (audit::Distribution& shared : installed_in(base)) {
      if (std::ranges::find(subject.distributions, shared.name, &audit::Distribution::name) ==
          subject.distributions.end())
        subject.distributions.push_back(std::move(shared));
    }
  }
  return subject;
}

host::Host host_seen_by(const plan::Matrix& matrix, const Generation& generation, const host::Host& host) {
  const lock::Entry entry = generation.entry();
  return plan::as_seen_by(plan::look_up(matrix, entry.choice.stack, entry.platform), host);
}

audit::Report audit_generation(Workspace& workspace, const Generation& generation, const host::Host& host) {
  const host::Host seen = host_seen_by(workspace.matrix(), generation, host);
  audit::Report report = audit::run_audit(subject_of(workspace, generation),
                                          workspace.matrix().for_platform(host.platform), seen);
  const lock::Entry entry = generation.entry();
  const plan::Candidate candidate = plan::look_up(workspace.matrix(), entry.choice.stack, entry.platform);
  if (seen.driver == host.driver && candidate.forward_compat != nullptr &&
      plan::needs_newer_driver(candidate, host))
    report.shared.push_back({Cause::driver_too_old, Severity::warning,
                             "the environment's forward-compatibility package cannot help here: " +
                                 plan::obstacle_to(*candidate.forward_compat, *candidate.catalog, host),
                             "run `envforge regenerate` for this host"});
  if (seen.driver != host.driver)
    report.shared.push_back({Cause::harmless, Severity::info,
                             fmt::format("the packages were checked against driver {}, because NVIDIA's "
                                         "forward-compatibility package acts as that driver here",
                                         seen.driver.text()),
                             ""});
  return report;
}

Findings findings_for_check(const audit::Report& report, const Generation& generation,
                            const plan::Matrix& matrix) {
  const lock::Entry entry = generation.entry();
  const std::vector<PackageChange> by_hand = package_changes(generation);
  Findings findings = report.shared;
  for (const audit::PackageReport& package : report.packages) {
    const plan::PackageFamily* family = matrix.gpu_packages().find(package.name);
    const bool works_without_cuda =
        entry.choice.stack.cuda.empty() &&
        (package.only_opens_cuda || (family != nullptr && family->cpu == package.name));
    if (package.is_from_nvidia || works_without_cuda || (family != nullptr && family->has_optional_kernels))
      continue;
    const bool uses_gpu = package.cuda != 0 || family != nullptr || plan::cuda_major_in(package.name) != 0 ||
                          !package.missing_components.empty() || package.only_opens_cuda ||
                          std::ranges::any_of(package.links, [&](const std::string& name) {
                            return matrix.libraries.has_package(name);
                          });
    const bool is_locked = std::ranges::find(by_hand, package.name, &PackageChange::name) == by_hand.end();
    for (Finding finding : package.findings) {
      if (finding.severity == Severity::error && !(uses_gpu && is_locked))
        finding.severity = Severity::warning;
      findings.push_back(std::move(finding));
    }
  }
  std::erase_if(findings, [](const Finding& finding) { return finding.severity == Severity::info; });
  return findings;
}

Audited audit_target(Workspace& workspace, const std::string& target, const HostOptions& hosts) {
  std::vector<host::Host> described = choose_hosts(hosts, workspace.matrix(), workspace.machine().host);
  if (described.size() > 1) throw bad_input("an audit is for one host", "give one --host, or several --gpu");
  host::Host& host = described[0];
  if (hosts.files.empty() && !host.platform.is_windows() && !on_windows)
    host.platform.glibc = workspace.machine().host.platform.glibc;

  const bool is_environment = manifest::is_valid_name(target) &&
                              (!present(target) || has(Environment::names(workspace.home()), target)) &&
                              !target.ends_with(".whl");
  if (is_environment) {
    const Environment environment(workspace.home(), target);
    const HeldGeneration held =
        hosts.any() ? hold_current_for(workspace, environment, host) : hold_current(workspace, environment);
    if (!hosts.any() && held.chosen.is_foreign) host = stored_host(held.generation, workspace.matrix());
    return {host, with_known_problems(audit_generation(workspace, held.generation, host), workspace.matrix(),
                                      held.generation, host)};
  }
  if (is_file(target) && target.ends_with(".whl")) {
    host = host_for(target, host, hosts);
    return {host, with_known_problems(audit_wheel(workspace, target, host),
                                      workspace.matrix().for_platform(host.platform), host)};
  }
  const fs::path path = absolute_path(target);
  if (is_folder(path) || (is_file(path) && path.filename().string().starts_with("python"))) {
    const fs::path folder = real_path(is_folder(path) ? path : path.parent_path().parent_path());
    host = host_for(folder, host, hosts);
    if (const std::optional<Generation> generation = generation_in(folder))
      return {host, with_known_problems(audit_generation(workspace, *generation, host), workspace.matrix(),
                                        *generation, host)};
    const plan::Matrix& matrix = workspace.matrix().for_platform(host.platform);
    return {host,
            with_known_problems(audit::run_audit(subject_in(workspace, folder), matrix, host), matrix, host)};
  }
  throw bad_input(
      fmt::format("{} {}", target, present(target) ? "is neither a folder nor a wheel" : "does not exist"),
      "give an environment's name, the folder of a venv or a conda environment, or a .whl file");
}

}  // namespace envforge
