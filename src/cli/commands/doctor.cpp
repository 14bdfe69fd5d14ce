#include <fmt/format.h>

#include "cli/command.h"
#include "cli/holding.h"
#include "cli/inputs.h"
#include "cli/output/render.h"
#include "doctor/forum_report.h"
#include "doctor/host_faults.h"
#include "doctor/python.h"
#include "manifest/requirement.h"
#include "os/disk.h"
#include "os/interrupt.h"
#include "pipeline/inspect.h"

namespace envforge::cli {
namespace {

struct Examination {
  doctor::KnownFacts known;
  Findings findings;
  std::vector<doctor::FrameworkBuild> frameworks;
  Strings unexplained;
  std::string stack;
};

void add_python(const fs::path& python, const Environ& env, const plan::Matrix& matrix, const Home& home,
                Terminal& terminal, Examination& examination) {
  const Task task(terminal, "Importing the frameworks of " + python.string());
  const Scratch work(home.scratch());
  const doctor::PythonReport report =
      doctor::examine_python(python, env, matrix, examination.known, work.path());
  add_new(examination.findings, report.findings);
  examination.frameworks = report.frameworks;
}

void add_environment(const std::string& name, const Environ& env, const plan::Matrix& matrix,
                     Terminal& terminal, Examination& examination) {
  const Home home(env);
  const prefix::Environment environment(home, name);
  const Held held = hold_current(environment);
  const check::Installation installation = pipeline::installation_of(held.generation, matrix, env);
  const plan::Stack stack = held.generation.entry().choice.stack;
  examination.known.name = name;
  examination.known.cuda = stack.cuda;
  examination.stack = stack.summary();
  add_new(examination.findings, pipeline::examine(home, environment, held.generation, matrix, installation,
                                                  examination.known.host));
  if (!stack.framework.empty())
    add_python(installation.python, installation.env, matrix, home, terminal, examination);
}

doctor::LogVerdict read_log(const std::string& path, const plan::Matrix& matrix,
                            const doctor::KnownFacts& known) {
  doctor::LogExaminer examiner;
  try {
    File file = path == "-" ? File::standard_input() : File::open(path);
    std::string buffer(std::size_t{1} << 16U, '\0');
    while (const std::size_t count = file.read(buffer)) examiner.add({buffer.data(), count});
  } catch (const Error& error) {
    throw bad_input(error.what(), "give --log a readable file, or `-` and paste the output");
  }
  return examiner.conclude(matrix, known);
}

std::string format_builds(const Examination& examination) {
  std::vector<Strings> rows{{"Host", examination.known.host.summary()}};
  if (!examination.stack.empty()) rows.push_back({examination.known.name, examination.stack});
  for (const doctor::FrameworkBuild& build : examination.frameworks) {
    std::string text = build.version.empty() ? "does not load" : build.version;
    if (!build.cuda.empty())
      text += fmt::format(", built with CUDA {} and cuDNN {}", build.cuda.text(), build.cudnn.text());
    if (!build.code.sass.empty()) text += "\ncode for " + arch_list(build.code.sass);
    for (const auto& [soname, path] : build.libraries)
      text += fmt::format("\n{} => {}", soname, path.empty() ? "not found" : path);
    rows.push_back({manifest::framework_title(build.name), text});
  }
  return format_table(rows);
}

std::string format_examination(const Examination& examination, bool of_log, bool of_environment) {
  std::string text = format_findings(examination.findings);
  if (!examination.unexplained.empty())
    text +=
        "Not recognised, so perhaps the program's own:\n  " + join(examination.unexplained, "\n  ") + "\n";
  if (has_error(examination.findings)) return text;
  if (of_log && examination.findings.empty())
    return text +
           "envforge recognised nothing in this log. `envforge check NAME` can clear the installation of "
           "blame.\n";
  if (of_log) return text + "Nothing that envforge recognised here is an error.\n";
  return text + (of_environment
                     ? "No error was found. Nothing was trained: `envforge check` does that, and `envforge "
                       "watch` observes a job.\n"
                     : "No error was found in the host. Give a name, --python or --log to examine more.\n");
}

Json examination_json(const Examination& examination) {
  Json frameworks = Json::array();
  for (const doctor::FrameworkBuild& build : examination.frameworks) {
    Json libraries = Json::object();
    for (const auto& [soname, path] : build.libraries) libraries[soname] = text_or_null(path);
    frameworks.push_back({{"name", build.name},
                          {"version", text_or_null(build.version)},
                          {"cuda", text_or_null(build.cuda.text())},
                          {"cudnn", text_or_null(build.cudnn.text())},
                          {"sass", words(arch_list(build.code.sass))},
                          {"libraries", libraries}});
  }
  return {{"ok", !has_error(examination.findings)},
          {"findings", check::to_json(examination.findings)},
          {"frameworks", frameworks},
          {"unrecognised", examination.unexplained}};
}

Exit diagnose(const Arguments& arguments, const Environ& env, Terminal& terminal) {
  std::string name = arguments.get("NAME");
  std::string report = arguments.get("--report");
  // In `doctor --report vision`, the word is the environment.
  if (name.empty() && !report.empty() && has(prefix::Environment::names(Home(env)), report))
    std::swap(name, report);
  if (!name.empty() && arguments.has("--python"))
    throw bad_input("a name and --python exclude each other", "give one of them");

  const plan::Matrix matrix = load_matrix(env);
  const host::Machine machine = detect_machine(env, matrix);
  Examination examination;
  examination.known.host = choose_hosts(arguments, matrix, machine.host).at(0);
  const Findings of_host =
      describes_hosts(arguments) ? Findings() : doctor::examine_host(machine, matrix, env);
  // A log may come from another machine, so beside one the host only helps to choose.
  const bool log_alone = arguments.has("--log") && name.empty() && !arguments.has("--python");
  if (!log_alone) examination.findings = of_host;

  defer_interrupts();
  if (!name.empty()) add_environment(name, env, matrix, terminal, examination);
  if (arguments.has("--python"))
    add_python(python_option(arguments, env), env, matrix, Home(env), terminal, examination);
  allow_interrupts();
  if (arguments.has("--log")) {
    examination.known.findings = log_alone ? of_host : examination.findings;
    doctor::LogVerdict verdict = read_log(arguments.get("--log"), matrix, examination.known);
    add_new(verdict.findings, examination.findings);
    examination.findings = verdict.findings;
    examination.unexplained = verdict.unexplained;
  }
  std::ranges::stable_sort(examination.findings, {}, &Finding::severity);

  const std::string builds = format_builds(examination);
  const std::string verdict =
      format_examination(examination, arguments.has("--log"), !name.empty() || arguments.has("--python"));
  terminal.print(arguments.has("--json") ? check::format_json(examination_json(examination))
                                         : (log_alone ? "" : builds) + verdict);
  if (arguments.has("--report")) {
    const fs::path file = report.empty() ? "envforge-report.md" : report;
    doctor::write_forum_report(file, builds, (log_alone ? format_findings(of_host) : "") + verdict, machine,
                               env);
    terminal.note(fmt::format(
        "Wrote {}. Read it before you post it: only names and secrets of known shapes are removed.",
        file.string()));
  }
  return has_error(examination.findings) ? Exit::check_failed : Exit::done;
}

}  // namespace

Command doctor_command() {
  const Options own{
      {"NAME", Option::Kind::value, "Examine this environment too"},
      {"--python", Option::Kind::value, "Examine the venv or conda environment of this interpreter", "EXE"},
      {"--log", Option::Kind::value, "Explain the output in this file; - reads what you paste", "FILE"},
      {"--report", Option::Kind::optional, "Write a page for a forum post (default: envforge-report.md)",
       "[FILE]"}};
  return {"doctor", "Say why training fails: examine the host, an environment or a log",
          "python train.py 2>&1 | envforge doctor --log -", own + host_options() + json_option(), diagnose};
}

}  // namespace envforge::cli
