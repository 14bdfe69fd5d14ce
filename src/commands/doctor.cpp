#include <fmt/format.h>

#include <utility>

#include "cli/options.h"
#include "cli/output/render.h"
#include "commands/diagnosis.h"
#include "generation/environment.h"
#include "os/conventions.h"
#include "sync/nearest.h"

namespace envforge::cli {

namespace {

std::string format_builds(const Diagnosis& diagnosis, const std::string& name) {
  std::vector<Strings> rows{{"Host", diagnosis.host.summary()}};
  if (diagnosis.stack) rows.push_back({name, diagnosis.stack->summary()});
  for (const doctor::FrameworkBuild& build : diagnosis.frameworks) {
    std::string text = build.version.empty() ? "does not load" : build.version;
    if (!build.cuda.empty())
      text += fmt::format(", built with CUDA {} and cuDNN {}", build.cuda.text(), build.cudnn.text());
    if (!build.code.sass.empty()) text += "\ncode for " + describe_native(build.code);
    for (const auto& [soname, path] : build.libraries)
      text += fmt::format("\n{} => {}", soname, path.empty() ? "not found" : path);
    rows.push_back({build.title, text});
  }
  return format_table(rows);
}

std::string format_site(const site::Site& site) {
  std::vector<Strings> rows;
  for (const site::Setting& setting : site.settings())
    rows.push_back({"  " + setting.title(), setting.shown_value(), "from " + setting.origin});
  std::string text = rows.empty() ? "Downloads: no proxy, certificate or index is set.\n"
                                  : "Downloads use these settings:\n" + format_table(rows);
  std::map<std::string, Strings> ignored;
  for (const site::Ignored& each : site.ignored()) ignored[each.origin].push_back(each.name);
  for (const auto& [origin, names] : ignored)
    text += fmt::format("  Not used, from {}: {}\n", origin, join(names, ", "));
  return text;
}

Json site_json(const site::Site& site) {
  Json json{{"settings", Json::array()}, {"ignored", Json::array()}};
  for (const site::Setting& setting : site.settings())
    json["settings"].push_back(
        {{"setting", setting.title()}, {"value", setting.shown_value()}, {"origin", setting.origin}});
  for (const site::Ignored& each : site.ignored())
    json["ignored"].push_back({{"setting", each.name}, {"origin", each.origin}});
  return json;
}

std::string format_facts(const StringMap& facts) {
  Strings parts;
  for (const auto& [name, title] :
       std::initializer_list<std::pair<const char*, const char*>>{{"gpu", ""},
                                                                  {"driver", "driver "},
                                                                  {"framework", ""},
                                                                  {"cuda", "CUDA "},
                                                                  {"cudnn", "cuDNN "},
                                                                  {"nvcc", "nvcc "},
                                                                  {"gcc", "GCC "},
                                                                  {"python", "Python "},
                                                                  {"system", "on "}}) {
    if (facts.contains(name)) parts.push_back(title + facts.at(name));
  }
  return parts.empty() ? "" : fmt::format("Facts in the text: {}\n", join(parts, ", "));
}

std::string format_diagnosis(const Diagnosis& diagnosis, bool of_log, bool of_environment) {
  std::string text = format_facts(diagnosis.facts) + format_findings(diagnosis.findings);
  if (!diagnosis.unexplained.empty())
    text += "envforge does not know these errors:\n  " + join(diagnosis.unexplained, "\n  ") + "\n";
  if (of_log && !of_environment && diagnosis.audit)
    text +=
        fmt::format("The evidence is from {}, which the log points to.\n", diagnosis.environment.string());
  if (!diagnosis.next_command.empty())
    return text + fmt::format(
                      "This text is not enough to be sure of the cause. On the machine that it comes from, "
                      "run `{}`{}.\n",
                      diagnosis.next_command,
                      diagnosis.next_command.starts_with("envforge")
                          ? ""
                          : ", and give doctor its output together with the error");
  if (has_error(diagnosis.findings)) return text;
  if (of_log && diagnosis.findings.empty())
    return text +
           "envforge recognised nothing in this log. Give it the error's own lines, as the program printed "
           "them. If your job hangs or is slow, use `envforge watch`. `envforge check NAME` tests whether "
           "the installation is at fault.\n";
  if (of_log && !diagnosis.unexplained.empty())
    return text +
           "Nothing in this log points to a fault in the installation. `envforge check NAME` tests it.\n";
  if (of_log) return text + "Nothing that envforge recognised here is an error.\n";
  return text + (of_environment
                     ? "No error was found. Nothing was trained: `envforge check` does that, and `envforge "
                       "watch` observes a job.\n"
                     : "No error was found in the host. Give a name, --python or --log to examine more.\n");
}

Json diagnosis_json(const Diagnosis& diagnosis) {
  Json frameworks = Json::array();
  for (const doctor::FrameworkBuild& build : diagnosis.frameworks) {
    Json libraries = Json::object();
    for (const auto& [soname, path] : build.libraries) libraries[soname] = text_or_null(path);
    frameworks.push_back({{"name", build.name},
                          {"version", text_or_null(build.version)},
                          {"cuda", text_or_null(build.cuda.text())},
                          {"cudnn", text_or_null(build.cudnn.text())},
                          {"sass", words(arch_list(build.code.sass))},
                          {"partly_native", words(arch_list(build.code.partly_native))},
                          {"libraries", libraries}});
  }
  return {{"ok", !has_error(diagnosis.findings)},
          {"findings", check::to_json(diagnosis.findings)},
          {"frameworks", frameworks},
          {"site", site_json(diagnosis.site)},
          {"unrecognised", diagnosis.unexplained},
          {"facts", diagnosis.facts},
          {"next_command", text_or_null(diagnosis.next_command)},
          {"environment", text_or_null(diagnosis.audit ? diagnosis.environment.string() : "")}};
}

/// A file is a log, unless it is an interpreter or has the name of an environment.
bool is_log_file(Workspace& workspace, const std::string& word) {
  return is_file(word) && !lower(fs::path(word).filename().string()).starts_with("python") &&
         !has(Environment::names(workspace.home()), word);
}

Exit diagnose(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  DoctorOptions options{arguments.get("NAME"), arguments.get("--python"), arguments.get("--log"),
                        read_host_options(arguments)};
  std::string report = arguments.get("--report");
  // In `doctor --report vision`, the word is the environment.
  if (options.name.empty() && !report.empty() && has(Environment::names(workspace.home()), report))
    std::swap(options.name, report);
  if (!options.name.empty() && !options.python.empty())
    throw bad_input("a name and --python exclude each other", "give one of them");
  // What has a space in it, and is no folder, is an error that has been pasted.
  if (options.name.find_first_of(" \n") != std::string::npos && !present(options.name) && options.log.empty())
    options.text = std::exchange(options.name, {});
  if (options.log.empty() && is_log_file(workspace, options.name))
    options.log = std::exchange(options.name, {});
  options.project = nearest_environment(workspace);
  if (!options.has_installation() && !options.has_log()) options.name = options.project;
  const bool is_path =
      contains(options.name, "/") || (!options.name.empty() && present(python_of_venv(options.name)) &&
                                      !has(Environment::names(workspace.home()), options.name));
  if (is_path) options.python = absolute_path(std::exchange(options.name, {}));

  const Diagnosis diagnosis = diagnose(workspace, options);
  const std::string builds = format_builds(diagnosis, options.name);
  const std::string downloads = options.hosts.any() ? "" : format_site(diagnosis.site);
  const std::string verdict = format_diagnosis(diagnosis, options.has_log(), options.has_installation());
  terminal.print(arguments.has("--json") ? check::format_json(diagnosis_json(diagnosis))
                                         : (options.is_log_alone() ? "" : builds + downloads) + verdict);
  if (arguments.has("--report")) {
    const fs::path file = report.empty() ? "envforge-report.md" : report;
    write_forum_report(workspace, file,
                       {(options.is_log_alone() ? format_findings(diagnosis.host_findings) : "") + verdict,
                        builds, diagnosis.audit ? format_audit(*diagnosis.audit, diagnosis.host) : ""});
    terminal.note(
        fmt::format("Wrote {}. Read it before you post it: envforge removes only the names and secrets that "
                    "it recognises.",
                    file.string()));
  }
  return exit_for_check(!has_error(diagnosis.findings));
}

}  // namespace

Command doctor_command() {
  const Options own{
      {"NAME", Option::Kind::value,
       "An environment (default: the project's), the folder of a venv or a conda environment, a log, or an "
       "error's "
       "text in quotes"},
      {"--python", Option::Kind::value, "Examine the venv or conda environment of this interpreter", "EXE"},
      {"--log", Option::Kind::value, "Explain the output in this file; - reads what you paste", "FILE"},
      {"--report", Option::Kind::optional, "Write a page for a bug tracker (default: envforge-report.md)",
       "[FILE]"}};
  return {"doctor", "Say why training fails: examine this machine, an environment or a log",
          "python train.py 2>&1 | envforge doctor --log -", own + host_options() + json_option(), diagnose};
}

}  // namespace envforge::cli
