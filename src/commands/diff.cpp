#include <fmt/format.h>

#include "cli/options.h"
#include "cli/output/render.h"
#include "sync/nearest.h"
#include "workspace/difference.h"
#include "workspace/generations.h"
#include "workspace/workspace.h"

namespace envforge::cli {

namespace {

struct Side {
  std::optional<Generation> generation;
  std::vector<lock::Entry> entries;
};

Side read_side(const std::string& text, Workspace& workspace) {
  const Home& home = workspace.home();
  const auto mark = text.find_last_of("@:");
  const std::string name = text.substr(0, mark);
  const bool is_environment = manifest::is_valid_name(name) && has(Environment::names(home), name);
  if (!is_environment && (present(text) || contains(text, "/") || text.ends_with(".lock"))) {
    if (text.ends_with(".json"))
      throw bad_input(
          text + " is not a lock, and `diff` compares environments and locks",
          "to compare the results of `check --json` from several machines, give them to `envforge report`");
    const bool is_manifest = text.ends_with(".yaml") || text.ends_with(".yml");
    return {{}, lock::read_lock(is_manifest ? lock::lock_path_for(text) : fs::path(text)).entries};
  }
  const Environment environment(home, name);
  const Generation current = environment.require_current();
  const Generation generation =
      own_stack(workspace, mark == std::string::npos ? current : environment.require(text.substr(mark + 1)));
  return {generation, {generation.entry()}};
}

/// Against an environment, a lab's lock is represented by the entry that is nearest to it.
Snapshot snapshot(const Side& side, const Side& other, const plan::Matrix& matrix) {
  if (side.generation) {
    Snapshot result = snapshot_of(*side.generation);
    if (other.generation)
      add_variables(stored_manifest(*side.generation, matrix).rows.at(side.entries[0].choice.row), result);
    return result;
  }
  if (other.generation || side.entries.size() + other.entries.size() == 2) {
    const Snapshot target = snapshot_of(other.entries.at(0));
    return snapshot_of(*std::ranges::min_element(side.entries, {}, [&](const lock::Entry& entry) {
      return differences(snapshot_of(entry), target).size();
    }));
  }
  Snapshot all;
  for (std::size_t i = 0; i < side.entries.size(); ++i) {
    for (const auto& [key, value] : snapshot_of(side.entries[i]))
      all[{key.first, fmt::format("{} (entry {})", key.second, i + 1)}] = value;
  }
  return all;
}

/// Each side is an environment, NAME@GENERATION, or a lock. If `b` is empty, `a` is compared with its own
/// lock.
std::vector<Difference> diff(Workspace& workspace, const std::string& a, const std::string& b) {
  Side from = read_side(a, workspace);
  const Side to = b.empty() ? from : read_side(b, workspace);
  if (b.empty()) {
    if (!from.generation)
      throw bad_input("a lock needs something to be compared with", "give a second lock, or an environment");
    from.generation.reset();
  }
  return differences(snapshot(from, to, workspace.matrix()), snapshot(to, from, workspace.matrix()));
}

Exit diff(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  const auto changes = diff(workspace, name_or_nearest(workspace, arguments.get("A")), arguments.get("B"));
  if (arguments.has("--json")) {
    terminal.print(check::format_json(
        {{"ok", true}, {"same", changes.empty()}, {"differences", differences_json(changes)}}));
  } else {
    terminal.print(changes.empty() ? "No differences.\n" : format_differences(changes));
  }
  return Exit::done;
}

}  // namespace

Command diff_command() {
  const Options own{
      {"A", Option::Kind::value, "An environment (default: the project's), NAME@GENERATION, or a lock file"},
      {"B", Option::Kind::value, "What to compare it with (default: compare A with its own lock)"}};
  return {"diff", "Compare environments, generations or locks", "envforge diff vision@1 vision",
          own + json_option(), diff};
}

}  // namespace envforge::cli
