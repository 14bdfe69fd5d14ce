#include "workspace/stack_users.h"

#include <fmt/format.h>

#include "generation/environment.h"
#include "lab/result.h"
#include "workspace/hosts.h"
#include "workspace/served_hosts.h"

namespace envforge {

namespace {

void add_generation(Workspace& workspace, const Environment& environment, const Generation& generation,
                    const fs::path& place, StackUsers& found) {
  const std::string name = fmt::format("{}@{}", environment.name(), generation.number());
  const std::optional<Generation> current = environment.current();
  const bool is_current = current && current->root() == generation.root();
  for (const plan::ServedStack& stack : stored_stacks(workspace, generation)) {
    const GenerationRecord record = generation.stack(stack.follows).record();
    StackUser user{fmt::format("{}{} ({})", place.empty() ? "" : place.string() + ": ",
                               is_current ? environment.name() : name,
                               is_current ? "for " + names_of(stack.hosts) : "kept for a rollback or a job"),
                   lock::digest(stack.entry),
                   stack.entry,
                   {},
                   place.empty() ? name : ""};
    for (const fs::path folder : record.shared) user.borrowed.insert(folder.filename());
    // A record that had to be worked out again does not know where its packages are.
    if (record.state != GenerationRecord::State::intact)
      user.borrowed.insert(record.store.begin(), record.store.end());
    found.users.push_back(std::move(user));
  }
}

void add_home(Workspace& workspace, const Home& home, const fs::path& place, StackUsers& found) {
  for (const std::string& name : names_in(home.generations())) {
    if (!manifest::is_valid_name(name)) continue;
    const Environment environment(home, name);
    if (!environment.is_reachable()) std::ignore = environment.require_current();
    if (!may_list(home.generations() / name)) throw failure(fmt::format("you may not read {}", name), "");
    for (const Generation& generation : environment.generations()) {
      if (!may_list(generation.records())) throw failure(fmt::format("you may not read {}", name), "");
      if (generation.is_complete()) add_generation(workspace, environment, generation, place, found);
    }
  }
}

/// Whether the path exists. A folder on the way that may not be read is no proof that it does not.
bool surely_has(fs::path folder, const fs::path& inside) {
  for (const std::string& part : split(inside.string(), '/')) {
    if (!may_list(folder)) throw failure("you may not read " + folder.string(), "");
    folder /= part;
    if (!is_folder(folder)) return false;
  }
  return true;
}

void add_result_files(const std::string& place, Reporter& reporter, StackUsers& found) {
  for (const lab::Result& result : lab::read_results({place})) {
    if (result.packages) {
      found.users.push_back({fmt::format("{}: {}", result.host, result.environment),
                             result.entry,
                             std::nullopt,
                             {result.from_shared_store.begin(), result.from_shared_store.end()}});
    } else {
      found.unread.push_back(result.host);
      reporter.warn(
          fmt::format("what {} uses is not known, since its result lists no packages", result.host));
    }
  }
}

void add_place(Workspace& workspace, const fs::path& place, StackUsers& found) {
  if (!is_folder(place)) return add_result_files(place, workspace.frontend(), found);
  if (const std::optional<Home> home = home_in(place)) {
    if (home->root() != workspace.home().root()) add_home(workspace, *home, place, found);
    return;
  }
  // A user who has never run envforge uses nothing. A home folder differs from one of results by its dot
  // files.
  const Strings names = names_in(place);
  if (!names.empty() && !names[0].starts_with('.') &&
      std::ranges::any_of(names, [](const std::string& name) { return name.ends_with(".json"); }))
    add_result_files(place, workspace.frontend(), found);
}

}  // namespace

std::optional<Home> home_in(const fs::path& place) {
  for (const char* below : {".", ".local/share/envforge"}) {
    if (surely_has(place, fs::path(below) / "generations"))
      return Home(Environ{{"ENVFORGE_HOME", absolute_path(place / below)}});
  }
  return std::nullopt;
}

bool StackUser::has_stack(const lock::Entry& other) const {
  return entry ? plan::is_same_stack(*entry, other) : digest == lock::digest(other);
}

StackUsers find_stack_users(Workspace& workspace, const Strings& places) {
  StackUsers found;
  const auto read = [&](const std::string& place, const std::function<void()>& add) {
    try {
      add();
    } catch (const Error& error) {
      found.unread.push_back(place);
      workspace.frontend().warn(fmt::format("what {} uses is not known: {}", place, error.what()));
    }
  };
  if (workspace.has_home())
    read(workspace.home().root(), [&] { add_home(workspace, workspace.home(), "", found); });
  for (const std::string& place : places) {
    if (!present(place))
      throw bad_input(place + " does not exist",
                      "give --users the users' home folders, or their results of `check --json`");
    read(place, [&] { add_place(workspace, place, found); });
  }
  return found;
}

}  // namespace envforge
