#include <fmt/format.h>

#include "cli/options.h"
#include "cli/output/installed.h"
#include "commands/patch.h"
#include "commands/upkeep.h"
#include "generation/edits.h"
#include "os/conventions.h"
#include "sync/nearest.h"
#include "workspace/generations.h"
#include "workspace/running.h"
#include "workspace/workspace.h"

namespace envforge::cli {

namespace {

using Kind = UserFile::Kind;

Strings paths_of(const std::vector<UserFile>& files, Kind kind) {
  Strings paths;
  for (const UserFile& file : files) {
    if (file.kind == kind) paths.push_back(file.path);
  }
  return paths;
}

std::string first_lines(Strings lines, std::size_t most) {
  const std::size_t count = lines.size();
  lines.resize(std::min(count, most));
  if (count > most) lines.push_back(fmt::format("and {} more (--json lists them all)", count - most));
  return join(lines, "\n");
}

Json info_json(const std::string& name, const EnvironmentInfo& info) {
  Json generations = Json::array();
  for (const GenerationSummary& each : info.generations)
    generations.push_back({{"generation", each.number},
                           {"current", each.number == info.current.number},
                           {"stack", check::to_json(each.stack, each.platform)},
                           {"check", name_of(each.verdict)},
                           {"made", format_time(each.made)},
                           {"change", text_or_null(each.change)}});
  Json packages = Json::array();
  for (const Packages* group :
       {&info.entry.cuda, &info.entry.interpreter, &info.entry.python, &info.entry.toolchain}) {
    for (const Package& p : *group)
      packages.push_back({{"name", p.name},
                          {"version", p.version},
                          {"source", p.source_name()},
                          {"sha256", p.content_id()}});
  }
  Json json{{"ok", true},
            {"name", name},
            {"path", info.path.string()},
            {"python", text_or_null(info.python)},
            {"generation", info.current.number},
            {"stack", check::to_json(info.current.stack, info.current.platform)},
            {"sources", info.entry.sources},
            {"uses_forward_compat", info.uses_forward_compat},
            {"check", name_of(info.current.verdict)},
            {"planned_for", info.planned_for.summary()},
            {"notes", text_or_null(info.notes)},
            {"generations", generations},
            {"edits", paths_of(info.files, Kind::edited)},
            {"added_files", paths_of(info.files, Kind::added)},
            {"packages", packages}};
  json.update(upkeep_json(info.stacks, info.upkeep));
  return json;
}

std::string format_info(const std::string& name, const EnvironmentInfo& info) {
  Strings sources;
  for (const auto& [part, source] : info.entry.sources)
    sources.push_back(fmt::format("{} from {}", part, source));
  Strings by_hand;
  for (const PackageChange& change : info.by_hand) by_hand.push_back(change.text());
  Strings history;
  for (const GenerationSummary& each : info.generations)
    history.push_back(fmt::format(
        "{}{}: {}{}{}", each.number, each.number == info.current.number ? " (current)" : "",
        readable_time(each.made), each.change.empty() ? "" : ": " + each.change,
        each.stack_summary == info.current.stack_summary ? "" : "; it has " + each.stack_summary));
  Strings stacks;
  for (const plan::ServedStack& each : info.stacks)
    stacks.push_back(fmt::format("{}{}: {}, for {}", stacks.size() + 1,
                                 stacks.size() == info.own_stack ? " (here)" : "", each.entry.summary(),
                                 names_of(each.hosts)));
  const Upkeep& upkeep = info.upkeep;
  std::vector<Strings> rows{
      {"Stack", info.current.stack.summary()},
      {"All stacks", stacks.size() > 1 ? join(stacks, "\n") : ""},
      {"State", upkeep.damage.empty() ? ""
                                      : fmt::format("damaged, as in {}; run `envforge verify {} --repair`",
                                                    upkeep.damage[0], name)},
      {"Sources", join(sources, ", ")},
      {"libcuda", info.current.stack.forward_compat.empty()
                      ? ""
                      : (info.uses_forward_compat
                             ? "on this machine, the one from NVIDIA's forward-compatibility package"
                             : "on this machine, the system's own")},
      {"Planned for", info.planned_for.summary()},
      {"GPU check", std::string(name_of(info.current.verdict))},
      {"Size", fmt::format("{} of its own, and {} shared with other environments",
                           format_bytes(upkeep.size.own), format_bytes(upkeep.size.shared))},
      {"Made", readable_time(upkeep.made)},
      {"Last used", upkeep.last_use ? readable_time(*upkeep.last_use) : "never, as far as envforge knows"},
      {"Activate", activation_command(info.path)},
      {"Module", on_windows ? ""
                            : fmt::format("module use {}; module load envforge/{}",
                                          shell_quote(info.modules.string()), name)},
      {"Python", info.python},
      {"CUDA_HOME", info.cuda},
      {"Prefix", info.prefix},
      {"Generations", join(history, "\n")},
      {"By hand", join(by_hand, "\n")},
      {"Edited", first_lines(paths_of(info.files, Kind::edited), 30)},
      {"Added files", first_lines(paths_of(info.files, Kind::added), 10)},
      {"Notes", info.notes}};
  std::erase_if(rows, [](const Strings& row) { return row[1].empty(); });
  return format_table(rows);
}

Exit info(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  const std::string name = name_or_nearest(workspace, arguments.get("NAME"));
  if (arguments.has("--patch")) {
    const std::string patch = patch_of(workspace, name);
    arguments.has("--json")
        ? terminal.print(check::format_json({{"ok", true}, {"name", name}, {"patch", patch}}))
        : terminal.print_exactly(patch);
    return Exit::done;
  }
  const EnvironmentInfo info = describe_environment(workspace, name);
  terminal.print(arguments.has("--json") ? check::format_json(info_json(name, info))
                                         : format_info(name, info));
  return Exit::done;
}

}  // namespace

Command info_command() {
  return {"info", "Show an environment's stack, paths, generations and edits", "envforge info vision",
          optional_name_option() +
              Options{{"--patch", Option::Kind::flag,
                       "Print how the installed packages have been changed, as a patch"}} +
              json_option(),
          info};
}

}  // namespace envforge::cli
