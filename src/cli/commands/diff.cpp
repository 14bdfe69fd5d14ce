#include <fmt/format.h>

#include "cli/inputs.h"
#include "cli/output/render.h"
#include "pipeline/inspect.h"

namespace envforge::cli {
namespace {

using pipeline::Snapshot;

struct Side {
  std::optional<prefix::Generation> generation;
  std::vector<lock::Entry> entries;
};

Side read_side(const std::string& text, const Home& home) {
  const auto mark = text.find_last_of("@:");
  const std::string name = text.substr(0, mark);
  const bool is_environment = manifest::is_valid_name(name) && has(prefix::Environment::names(home), name);
  if (!is_environment && (present(text) || contains(text, "/") || text.ends_with(".lock"))) {
    const bool is_manifest = text.ends_with(".yaml") || text.ends_with(".yml");
    return {{}, lock::read_lock(is_manifest ? lock::lock_path_for(text) : fs::path(text)).entries};
  }
  const prefix::Environment environment(home, name);
  const prefix::Generation current = environment.require_current();
  const prefix::Generation generation =
      mark == std::string::npos ? current : environment.require(text.substr(mark + 1));
  return {generation, {generation.entry()}};
}

/// Against an environment, a lab's lock is represented by the entry that is nearest to it.
Snapshot snapshot(const Side& side, const Side& other, const plan::Matrix& matrix) {
  if (side.generation) {
    Snapshot result = pipeline::snapshot_of(*side.generation);
    if (other.generation)
      pipeline::add_variables(
          pipeline::stored_manifest(*side.generation, matrix).rows.at(side.entries[0].choice.row), result);
    return result;
  }
  if (other.generation || side.entries.size() + other.entries.size() == 2) {
    const Snapshot target = pipeline::snapshot_of(other.entries.at(0));
    return pipeline::snapshot_of(*std::ranges::min_element(side.entries, {}, [&](const lock::Entry& entry) {
      return pipeline::differences(pipeline::snapshot_of(entry), target).size();
    }));
  }
  Snapshot all;
  for (std::size_t i = 0; i < side.entries.size(); ++i) {
    for (const auto& [key, value] : pipeline::snapshot_of(side.entries[i]))
      all[{key.first, fmt::format("{} (entry {})", key.second, i + 1)}] = value;
  }
  return all;
}

Exit diff(const Arguments& arguments, const Environ& env, Terminal& terminal) {
  const Home home(env);
  const plan::Matrix matrix = load_matrix(env);
  Side a = read_side(arguments.get("A"), home);
  const Side b = arguments.has("B") ? read_side(arguments.get("B"), home) : a;
  if (!arguments.has("B")) {
    if (!a.generation)
      throw bad_input("a lock needs something to be compared with", "give a second lock, or an environment");
    a.generation.reset();
  }
  const auto changes = pipeline::differences(snapshot(a, b, matrix), snapshot(b, a, matrix));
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
  const Options own{{"A", Option::Kind::required, "An environment, NAME@GENERATION, or a lock file"},
                    {"B", Option::Kind::value, "Another; without it, A's own lock is compared with A"}};
  return {"diff", "Compare environments, generations or locks", "envforge diff vision@1 vision",
          own + json_option(), diff};
}

}  // namespace envforge::cli
