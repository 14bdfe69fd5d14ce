#include "commands/diagnosis.h"

#include <fmt/format.h>

#include "binary/cuda_libraries.h"
#include "check/check.h"
#include "check/libraries.h"
#include "commands/known_secrets.h"
#include "doctor/evidence.h"
#include "doctor/host_faults.h"
#include "home/mount.h"
#include "logs/circumstances.h"
#include "os/conventions.h"
#include "os/interrupt.h"
#include "plan/planner.h"
#include "site/certificates.h"
#include "util/secrets.h"
#include "workspace/auditing.h"
#include "workspace/damage.h"
#include "workspace/generations.h"
#include "workspace/running.h"

namespace envforge {

namespace {

/// What can be said of an environment without training: whether it fits `host`, and whether its files and
/// libraries are intact.
Findings examine_generation(const Home& home, const Environment& environment, const Generation& generation,
                            const plan::Matrix& matrix, const check::Installation& installation,
                            const host::Host& host) {
  const check::LibraryFiles libraries(installation.library_folders);
  check::Report report;
  if (!generation.entry().choice.stack.cuda.empty())
    check::audit_libraries(installation, libraries,
                           check::SmokeProgram(libraries, installation.env, check::usual_timeout), report);
  Findings findings = report.findings();
  for (Finding finding :
       plan::check_fit(matrix, stored_manifest(generation, matrix), generation.entry().choice, host)) {
    if (finding.fix.empty()) finding.fix = fmt::format("run `envforge regenerate {}`", environment.name());
    if (finding.severity != Severity::info) findings.push_back(std::move(finding));
  }

  const Verification state = compare_with_listings(home, matrix, environment, generation, Depth::quick);
  std::map<Cause, Strings> damaged;
  for (const auto& entry : state.damage) {
    const std::string& path = entry.first;
    // The audit has reported CUDA's libraries already.
    if (binary::is_toolkit_library(path) && has_error(report.findings())) continue;
    const Cause of_library = entry.second == Damage::missing ? Cause::missing_library : Cause::wrong_library;
    const Cause other = contains(binary::linux_name(fs::path(path).filename().string()), ".so")
                            ? of_library
                            : Cause::python_package;
    damaged[contains(path, "/nvvm/") || contains(path, "/cuda/bin/") ? Cause::toolchain : other].push_back(
        path);
  }
  for (const auto& [cause, paths] : damaged)
    findings.push_back({cause, Severity::error,
                        fmt::format("{} missing or changed: {}{}", counted(paths.size(), "file"), paths[0],
                                    paths.size() > 1 ? ", ..." : ""),
                        installation.repair});
  for (const PackageChange& change : state.packages) {
    if (!change.locked.empty())
      findings.push_back(
          {Cause::python_package, Severity::warning, "changed by hand: " + change.text(),
           fmt::format("`envforge verify {} --repair --drop-extras` restores the lock", environment.name())});
  }
  return findings;
}

void add_python(Workspace& workspace, const fs::path& python, const Environ& env,
                const logs::KnownFacts& known, Diagnosis& diagnosis) {
  const Task task(workspace.frontend(), "Importing the frameworks of " + python.string());
  const Scratch work = workspace.home().scratch_anywhere();
  const doctor::PythonReport report =
      doctor::examine_python(python, env, workspace.matrix(), known, work.path());
  add_new(diagnosis.findings, report.findings);
  diagnosis.frameworks = report.frameworks;
}

void add_environment(Workspace& workspace, const std::string& name, logs::KnownFacts& known,
                     Diagnosis& diagnosis) {
  const Environment environment(workspace.home(), name);
  const HeldGeneration held = hold_current(workspace, environment);
  known.commands = commands_for(held.generation);
  diagnosis.environment = environment.path();
  const check::Installation installation = installation_of(workspace, held.generation);
  diagnosis.stack = installation.stack;
  known.cuda = installation.stack->cuda;
  add_new(diagnosis.findings, examine_generation(workspace.home(), environment, held.generation,
                                                 workspace.matrix(), installation, known.host));
  for (const Library& library : workspace.matrix().libraries.all()) {
    if (known.cuda.empty() || installation.stack->find(library.id) == nullptr)
      known.meant_for_cpu.push_back(library.id);
  }
  if (!installation.frameworks.empty())
    add_python(workspace, installation.python, installation.env, known, diagnosis);
}

/// What would make `create` or `gc` go wrong. None of it stops training, so these are warnings.
void add_site(Workspace& workspace, Diagnosis& diagnosis) {
  const Environ& env = workspace.env();
  const auto warn = [&](const std::string& message, const std::string& fix) {
    diagnosis.findings.push_back({Cause::host_resources, Severity::warning, message, fix});
  };
  diagnosis.site = site::Site::read(env);
  for (const std::string& fault : diagnosis.site.unreadable())
    warn(fault, "correct that file; until then packages can come only from a mirror");
  for (const std::string& fault : site::Certificates::read(diagnosis.site, env).faults)
    warn(fault, "correct that setting, or remove it");
  if (!workspace.has_home()) return;
  if (const auto fault = find_local_locks(workspace.home().root(), env)) warn(fault->message, fault->fix);
}

/// Whether the project's environment has a module that the log's Python lacked.
logs::Evidence about_module(const Generation& project, const logs::Suspicion& suspicion) {
  const std::string module = value_of(suspicion.values, "module");
  if (module.empty() || contains(module, ".")) return {};
  for (const Generation& layer : project.with_bases()) {
    if (!layer.site_packages().empty() &&
        (is_folder(layer.site_packages() / module) || is_file(layer.site_packages() / (module + ".py"))))
      return {"this project's environment has that module, so the program was started with another Python",
              "start the program with `envforge run`, as in `envforge run train.py`; in an editor, choose "
              "the environment's Python",
              true};
  }
  const fs::path folder = fs::path(project.record().manifest).parent_path();
  const std::string package = value_of(suspicion.values, "package");
  if (package.empty() || present(folder / module) || present(folder / (module + ".py"))) return {};
  return {"this project's environment does not have it either",
          fmt::format("run `envforge add {}`, if that is the package that the project means",
                      shell_quote(package)),
          true};
}

logs::LogContents read_log(const std::string& path, const std::string& text) {
  logs::LogExaminer examiner;
  if (path.empty()) return examiner.add(text + "\n"), examiner.finish();
  try {
    File file = path == "-" ? File::standard_input() : File::open(path);
    std::string buffer(std::size_t{1} << 16U, '\0');
    while (const std::size_t count = file.read(buffer)) examiner.add({buffer.data(), count});
  } catch (const Error& error) {
    throw bad_input(error.what(), "give --log a readable file, or `-` and paste the output");
  }
  return examiner.finish();
}

/// The environment that the log's errors came from, if it is on this machine. Otherwise it is empty.
fs::path environment_in(const logs::LogContents& log, const Environ& env) {
  for (const std::string& written : log.package_files) {
    const std::string file = written.starts_with("~/") ? user_folder(env) + written.substr(1) : written;
    // The packages are in PREFIX/lib/pythonX.Y/site-packages.
    fs::path folder =
        fs::path(file.substr(0, file.rfind("-packages/"))).parent_path().parent_path().parent_path();
    if (folder.is_absolute() && is_file(file) && is_environment_folder(folder)) return folder;
  }
  return {};
}

/// Whether the text names another GPU or another driver than the host has.
bool is_from_other_host(const logs::LogContents& log, const host::Host& host, const plan::Matrix& matrix) {
  const Version driver = Version::leading(value_of(log.facts.values, "driver"));
  const auto is_absent = [&](const host::Gpu& gpu) { return !host.capabilities().contains(gpu.capability); };
  return (!driver.empty() && driver[0] != host.driver[0]) ||
         std::ranges::any_of(logs::gpus_in(log.facts, matrix.gpus), is_absent);
}

/// It is null for a folder that has no packages of its own, as that of the system's Python may be.
std::unique_ptr<audit::Audit> audit_for_evidence(Workspace& workspace, Diagnosis& diagnosis) {
  const fs::path& folder = diagnosis.environment;
  if (folder.empty() || !(is_environment_folder(folder) || !installed_in(folder).empty())) return nullptr;
  host::Host host = diagnosis.host;
  host.platform = workspace.machine().host.platform;
  if (const std::optional<Generation> generation = generation_in(folder))
    host = host_seen_by(workspace.matrix(), *generation, host);
  auto audited = std::make_unique<audit::Audit>(subject_in(workspace, folder), workspace.matrix(), host);
  diagnosis.audit = audited->report();
  return audited;
}

void add_log(Workspace& workspace, const logs::LogContents& log, const audit::Audit* audited,
             logs::KnownFacts known, Diagnosis& diagnosis) {
  std::optional<doctor::EnvironmentEvidence> evidence;
  if (audited != nullptr) {
    evidence.emplace(*audited, workspace.matrix(), log, workspace.env(), diagnosis.driver_works);
    known.evidence = [&](const logs::Suspicion& suspicion) { return evidence->about(suspicion); };
    known.commands = audited->advice().commands();
  }
  logs::LogVerdict verdict = logs::conclude(log, workspace.matrix(), known);
  if (evidence) add_new(verdict.findings, evidence->further_faults(verdict.findings));
  add_new(verdict.findings, diagnosis.findings);
  diagnosis.findings = std::move(verdict.findings);
  diagnosis.unexplained = std::move(verdict.unexplained);
  diagnosis.facts = std::move(verdict.facts);
  diagnosis.next_command = std::move(verdict.next_command);
}

/// The findings quote the log, where a program may have printed a secret that has no telling shape.
void hide_known_secrets(const Strings& secrets, Diagnosis& diagnosis) {
  for (const std::string& secret : secrets) {
    for (Finding& finding : diagnosis.findings) {
      for (std::string* text : {&finding.message, &finding.fix})
        *text = replace_all(*text, secret, secret_mark);
    }
    for (std::string& line : diagnosis.unexplained) line = replace_all(line, secret, secret_mark);
  }
}

}  // namespace

Diagnosis diagnose(Workspace& workspace, const DoctorOptions& options) {
  const plan::Matrix& matrix = workspace.matrix();
  Diagnosis diagnosis;
  diagnosis.host = choose_hosts(options.hosts, matrix, workspace.machine().host).at(0);
  if (!options.hosts.any()) {
    diagnosis.host_findings = doctor::examine_host(workspace.machine(), matrix, workspace.env());
    diagnosis.driver_works = !diagnosis.host.gpus.empty() && !has_error(diagnosis.host_findings);
  }
  if (!options.is_log_alone()) diagnosis.findings = diagnosis.host_findings;
  if (!options.is_log_alone() && !options.hosts.any()) add_site(workspace, diagnosis);
  logs::KnownFacts known{diagnosis.host};

  defer_interrupts();
  if (!options.name.empty()) add_environment(workspace, options.name, known, diagnosis);
  if (!options.python.empty()) {
    const fs::path python = find_python(options.python, workspace.env());
    add_python(workspace, python, workspace.env(), known, diagnosis);
    diagnosis.environment = absolute_path(python).parent_path().parent_path();
  }
  allow_interrupts();

  const logs::LogContents log = options.has_log() ? read_log(options.log, options.text) : logs::LogContents();
  // A log may name any folder, so nothing in that environment is run. Its files are only read.
  const bool is_from_elsewhere = is_from_other_host(log, diagnosis.host, matrix);
  if (options.is_log_alone() && log.shows_trouble() && !is_from_elsewhere)
    diagnosis.environment = environment_in(log, workspace.env());
  const std::unique_ptr<audit::Audit> audited = audit_for_evidence(workspace, diagnosis);
  known.has_environment = !diagnosis.environment.empty();
  if (known.has_environment && !is_from_elsewhere) {
    known.findings = options.is_log_alone() ? diagnosis.host_findings : diagnosis.findings;
  } else if (!options.hosts.any()) {
    // Nothing shows that the log is this machine's.
    known.host = {};
  }
  const std::optional<Generation> project = options.is_log_alone() && !options.project.empty()
                                                ? Environment(workspace.home(), options.project).current()
                                                : std::nullopt;
  if (project)
    known.evidence = [&](const logs::Suspicion& suspicion) { return about_module(*project, suspicion); };
  if (options.has_log()) add_log(workspace, log, audited.get(), known, diagnosis);
  std::ranges::stable_sort(diagnosis.findings, {}, &Finding::severity);
  hide_known_secrets(known_secrets(workspace, diagnosis.environment), diagnosis);
  return diagnosis;
}

void write_forum_report(Workspace& workspace, const fs::path& file, const doctor::ReportTexts& texts) {
  doctor::write_forum_report(file, texts, workspace.machine(), workspace.matrix().libraries, workspace.env());
}

}  // namespace envforge
