#include <fmt/format.h>

#include "activate/drift.h"
#include "cli/holding.h"
#include "cli/inputs.h"
#include "cli/output/render.h"
#include "host/host_file.h"
#include "pipeline/inspect.h"

namespace envforge::cli {
namespace {

Exit info(const Arguments& arguments, const Environ& env, Terminal& terminal) {
  const prefix::Environment environment(Home(env), arguments.get("NAME"));
  const Held held = hold_current(environment);
  const prefix::Generation& current = held.generation;
  const plan::Matrix matrix = load_matrix(env);
  const lock::Entry entry = current.entry();
  const fs::path python = entry.choice.stack.python.empty() ? fs::path() : environment.path() / "bin/python";
  const std::string notes = pipeline::stored_manifest(current, matrix).notes;
  const std::string verdict = check::stored_verdict(current.check_path());
  const std::string planned_for =
      host::parse_host(read_file(current.host_path()), current.host_path(), matrix.gpus).summary();

  Strings sources;
  for (const auto& [part, source] : entry.sources) sources.push_back(fmt::format("{} from {}", part, source));
  Strings extras;
  for (const prefix::PackageChange& change : prefix::package_changes(current))
    extras.push_back(change.text());
  Strings history;
  Json generations = Json::array();
  for (const prefix::Generation& generation : environment.generations()) {
    if (!generation.is_complete()) continue;
    const bool is_current = generation.number() == current.number();
    history.push_back(fmt::format("{}{}: {}", generation.number(), is_current ? " (current)" : "",
                                  generation.record().stack));
    generations.push_back({{"generation", generation.number()},
                           {"current", is_current},
                           {"stack", stack_json(generation.entry().choice.stack)},
                           {"check", check::stored_verdict(generation.check_path())}});
  }

  if (arguments.has("--json")) {
    Json packages = Json::array();
    for (const lock::Packages* group : {&entry.cuda, &entry.interpreter, &entry.python, &entry.toolchain}) {
      for (const lock::Package& p : *group)
        packages.push_back({{"name", p.name},
                            {"version", p.version},
                            {"source", name_of(p.registry)},
                            {"sha256", p.sha256}});
    }
    terminal.print(check::format_json({{"ok", true},
                                       {"name", environment.name()},
                                       {"path", environment.path().string()},
                                       {"python", text_or_null(python)},
                                       {"generation", current.number()},
                                       {"stack", stack_json(entry.choice.stack)},
                                       {"sources", entry.sources},
                                       {"check", verdict},
                                       {"planned_for", planned_for},
                                       {"notes", text_or_null(notes)},
                                       {"generations", generations},
                                       {"packages", packages}}));
  } else {
    std::vector<Strings> rows{
        {"Stack", entry.choice.stack.summary()},
        {"Sources", join(sources, ", ")},
        {"Planned for", planned_for},
        {"GPU check", verdict},
        {"Activate", "source " + shell_quote((environment.path() / "activate").string())},
        {"Module", fmt::format("module use {}; module load envforge/{}",
                               shell_quote(Home(env).modules().string()), environment.name())},
        {"Python", python},
        {"CUDA_HOME", environment.path() / "cuda"},
        {"Prefix", environment.prefix()},
        {"Generations", join(history, "\n")},
        {"By hand", join(extras, "\n")},
        {"Notes", notes}};
    std::erase_if(rows, [](const Strings& row) { return row[1].empty(); });
    terminal.print(format_table(rows));
  }
  if (const std::string notice = activate::DriftDetector(env).notice(current.root(), environment.name());
      !notice.empty())
    terminal.warn(notice);
  return Exit::done;
}

}  // namespace

Command info_command() {
  return {"info", "Show an environment's stack, paths and generations", "envforge info vision",
          name_option() + json_option(), info};
}

}  // namespace envforge::cli
