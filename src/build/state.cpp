#include "build/state.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <set>

#include "home/listing.h"
#include "model/hash_text.h"
#include "os/disk.h"
#include "os/file_hash.h"

namespace envforge::build {
namespace {

constexpr unsigned state_format = 1;

Strings matches_of(const std::string& input, const fs::path& project) {
  return present(project / input) ? Strings{project / input} : paths_matching(project, input);
}

Strings files_of(const std::string& input, const fs::path& project) {
  Strings files;
  for (const fs::path match : matches_of(input, project)) {
    const bool whole_folder = is_folder(match);
    for (const std::string& inner : whole_folder ? files_under(match) : Strings{""}) {
      const fs::path file = whole_folder ? match / inner : match;
      if (!is_bytecode(inner) && !contains("/" + inner, "/.git/") && is_file(file))
        files.push_back(file.lexically_normal().lexically_relative(project));
    }
  }
  return files;
}

void require_inputs(const manifest::Step& step, const fs::path& project) {
  const char* fix = "put it back; if the manifest has moved, run `envforge create` on it";
  if (!present(project))
    throw bad_input(
        fmt::format("the step {} must run, and its folder {} is gone", step.name, project.string()), fix);
  for (const std::string& input : step.inputs) {
    // A step that it needs may yet make it.
    if (step.needs.empty() && matches_of(input, project).empty())
      throw bad_input(
          fmt::format("the input {} of the step {} is not in {}", input, step.name, project.string()), fix);
  }
}

std::string difference(const StepState& before, const StepState& now) {
  if (before.run != now.run) return "its command changed";
  if (before.target.stack != now.target.stack)
    return "the stack changed: it is now " + now.target.stack_summary;
  if (before.target.architectures != now.target.architectures)
    return fmt::format("the architectures changed, from [{}] to [{}]", before.target.architectures,
                       now.target.architectures);
  if (before.needs != now.needs) return "the steps that it needs changed";
  for (const auto& [path, hash] : now.inputs) {
    if (value_of(before.inputs, path) != hash)
      return fmt::format("its input {} {}", path, before.inputs.contains(path) ? "changed" : "is new");
  }
  for (const auto& entry : before.inputs) {
    if (!now.inputs.contains(entry.first)) return fmt::format("its input {} is gone", entry.first);
  }
  return {};
}

}  // namespace

BuildTarget BuildTarget::of(const lock::Entry& entry, const Libraries& libraries) {
  lock::Entry native = entry;
  native.interpreter.clear();
  std::erase_if(native.python, [&](const Package& package) {
    // A package counts only if it is in the stack, so that a new row in the tables does not change an old
    // digest.
    const Library* library = libraries.in_package(package.name);
    const auto& planned = entry.choice.stack.libraries;
    const bool is_later_library = library != nullptr && !hashed::knows_library(library->id) &&
                                  std::ranges::find(planned, library->id, &StackLibrary::id) != planned.end();
    return !is_later_library && !hashed::is_framework_package(package.name);
  });
  Strings architectures;
  for (const Capability capability : entry.gpus) architectures.push_back(capability_text(capability));
  return {hashed::stack_text(entry.choice.stack) + "\t" + lock::digest(native), join(architectures, ", "),
          entry.choice.stack.summary()};
}

fs::path step_folder(const fs::path& generation, const std::string& step) {
  return generation / ".envforge/build" / step;
}

std::optional<StepState> read_state(const fs::path& generation, const std::string& step) {
  const fs::path file = step_folder(generation, step) / "state.json";
  const auto root = nlohmann::json::parse(try_read_file(file).value_or(""), nullptr, false);
  if (!root.is_object()) return std::nullopt;
  require_format(root.value("format", 0U), state_format, file.string());
  using Hashes = std::map<std::string, std::string>;
  return StepState{root.value("run", ""),
                   root.value("needs", Strings()),
                   root.value("inputs", Hashes()),
                   {root.value("stack", ""), root.value("architectures", "")},
                   root.value("root", ""),
                   root.value("removed", Strings()),
                   root.value("replaced", Strings())};
}

void write_state(const fs::path& generation, const std::string& step, const StepState& state,
                 const Readers& readers) {
  const nlohmann::json root{{"format", state_format},      {"run", state.run},
                            {"needs", state.needs},        {"inputs", state.inputs},
                            {"stack", state.target.stack}, {"architectures", state.target.architectures},
                            {"root", state.root},          {"removed", state.removed},
                            {"replaced", state.replaced}};
  disk::write_new_for(readers, step_folder(generation, step) / "state.json",
                      root.dump(1, ' ', false, nlohmann::json::error_handler_t::replace));
}

StepState present_state(const manifest::Step& step, const fs::path& project, const BuildTarget& target) {
  StepState state{step.run, step.needs, {}, target, "", {}};
  for (const std::string& input : step.inputs) {
    for (const std::string& file : files_of(input, project))
      state.inputs[file] = content_hash_of_file(project / file);
  }
  return state;
}

Strings all_inputs(const std::vector<manifest::Step>& steps, const fs::path& project) {
  std::set<std::string> all;
  for (const manifest::Step& step : steps) {
    for (const std::string& input : step.inputs) {
      for (const fs::path match : matches_of(input, project))
        all.insert(match.lexically_normal().lexically_relative(project));
    }
  }
  return {all.begin(), all.end()};
}

std::map<std::string, std::string> stale_steps(const std::vector<manifest::Step>& steps,
                                               const fs::path& project, const BuildTarget& target,
                                               const fs::path& generation, bool force,
                                               std::map<std::string, std::string> stale) {
  for (const manifest::Step& step : steps) {
    const auto before = generation.empty() ? std::nullopt : read_state(generation, step.name);
    StepState now = present_state(step, project, target);
    // An environment outlives its manifest's folder, for as long as nothing must be built.
    if (before && !present(project)) now.inputs = before->inputs;
    std::string why = before ? difference(*before, now) : "it has not run before";
    if (why.empty()) why = value_of(stale, step.name);
    for (const std::string& need : step.needs) {
      if (why.empty() && stale.contains(need)) why = fmt::format("it needs {}, which runs again", need);
    }
    if (why.empty() && force) why = "a rebuild was asked for";
    if (why.empty()) continue;
    stale[step.name] = why;
    require_inputs(step, project);
  }
  return stale;
}

}  // namespace envforge::build
