#include "activate/forwarding.h"

#include "activate/launch.h"
#include "activate/redirect_folder.h"
#include "os/conventions.h"
#include "os/process_tree.h"

namespace envforge::activate {
namespace {

constexpr std::string_view environment_heading = "envforge-environment 1\n";

}  // namespace

fs::path environment_record(const fs::path& generation) {
  return generation / records_folder / "environment";
}

std::string format_environment_record(const fs::path& stable_path) {
  return std::string(environment_heading) + stable_path.string();
}

fs::path read_environment_record(const fs::path& file) {
  const std::string record = try_read_file(file).value_or("");
  return record.starts_with(environment_heading) ? record.substr(environment_heading.size()) : "";
}

fs::path stable_path_of(const fs::path& stack) {
  const fs::path generation = generation_of(stack);
  const fs::path stable = read_environment_record(environment_record(generation));
  return stable.empty() ? stack
                        : fs::path(stable.string() + stack.string().substr(generation.string().size()));
}

bool is_inside(const Environ& env, const fs::path& generation) {
  const fs::path active = value_of(env, "ENVFORGE_PREFIX");
  return !active.empty() && is_same_file(generation_of(active), generation);
}

fs::path python_to_forward_to(const fs::path& generation, const Environ& env) {
  const fs::path stable = stable_path_of(generation);
  // A generation that is still being built has no generation.yaml.
  if (is_inside(env, generation) || !present(generation / records_folder / "generation.yaml")) return {};
  const fs::path current = on_windows ? generation_behind(stable) : real_path(stable);
  if (current.filename() == generation.filename() ||
      !is_same_file(current.parent_path(), generation.parent_path()) || !is_file(python_of_venv(current)))
    return {};
  // A job may start a program with none of its own variables.
  const auto is_job = [&](unsigned pid) { return is_inside(variables_of_process(pid), generation); };
  return std::ranges::any_of(own_ancestors(), is_job) ? fs::path() : python_of_venv(current);
}

}  // namespace envforge::activate
