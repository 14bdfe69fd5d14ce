#include "resolve/source_builds.h"

#include <fmt/format.h>

#include "clients/direct.h"
#include "resolve/interpreter.h"
#include "resolve/pip_errors.h"
#include "resolve/source_advice.h"
#include "util/url.h"

namespace envforge {

using manifest::Requirement;

Result<PipAnswer> SourceBuilds::search_with_builds(PipProblem& problem, const std::string& place) {
  Result<PipAnswer> answer = search_for_solution(solver_, matrix_.facts(), limits_, problem);
  if (!answer || answer->failure.kind != UvFailure::Kind::build_failed) return answer;
  const std::string package = place.empty() ? answer->failure.failed_build : place;
  if (!extensions_.is_known(package) && !has(problem.not_isolated, package) &&
      !has(problem.not_isolated, ":all:")) {
    if (Stop stop = extensions_.notice_failure(package, answer->failure)) return *stop;
    return answer;
  }
  const std::optional<BuildEnvironment>& environment = conditions_.learnt.build_environment;
  if (!environment)
    return asking_for({Need::Kind::build_environment, "", problem.python},
                      fmt::format("the build script of {} imports the framework", redact(package)));
  if (std::exchange(has_framework_, true)) return answer;
  limits_.other_pythons.clear();
  for (PipProblem* each : {&problem, &problem_}) {
    each->python = problem.python;
    each->interpreter = environment->python;
    each->build_env = environment->env;
  }
  return search_for_solution(solver_, matrix_.facts(), limits_, problem);
}

Stop SourceBuilds::prepare_to_build(PipProblem& problem) const {
  if (has_framework_) return {};
  Result<std::vector<CondaRecord>> records = interpreter_for(solver_, matrix_, conditions_, problem.python);
  if (!records) return records.refusal();
  problem.interpreter =
      solver_.python_for_building(CondaAnswer{*records}.packages(), problem.python, problem.platform);
  return {};
}

Stop SourceBuilds::require_consent(const Strings& scripts) const {
  if (std::ranges::all_of(scripts, [&](const std::string& each) { return has(conditions_.approved, each); }))
    return {};
  const std::string lines = join(scripts, "\n");
  return Refusal{bad_input(fmt::format("the build script of {} needs consent", join(scripts, ", ")),
                           "add --allow-build"),
                 {{Need::Kind::given_consent, lines}, {Need::Kind::glibc}, {Need::Kind::consent, lines}}};
}

Stop SourceBuilds::read_metadata(PipProblem& alone, Requirement& requirement) {
  Result<PipAnswer> answer = search_for_solution(solver_, matrix_.facts(), limits_, alone);
  if (answer && answer->failure.kind == UvFailure::Kind::needs_build) {
    if (Stop stop = require_consent({shown_place(solver_.locations(), requirement)})) return stop;
    alone.may_build_anything = true;
    if (Stop stop = prepare_to_build(alone)) return stop;
    answer = search_with_builds(alone, requirement.location);
  }
  if (!answer) return answer.refusal();
  if (!answer->packages || answer->packages->empty()) {
    Refusal refusal = explain_failure(solver_, alone, answer->failure);
    refusal.error.blame(requirement.location, refusal.error.fault());
    return refusal;
  }
  requirement.name = answer->packages->front().name;
  return {};
}

Stop SourceBuilds::name_direct_package(Requirement& requirement) {
  const bool is_wheel =
      requirement.location.substr(0, requirement.location.find_first_of("?#")).ends_with(".whl");
  if (Stop stop = is_wheel ? Stop() : extensions_.notice(requirement.name, requirement.location)) return stop;
  const bool is_extension =
      extensions_.is_known(requirement.location) || extensions_.is_known(requirement.name);
  PipProblem alone = problem_;
  if (is_extension) alone.not_isolated = {":all:"};
  alone.wanted = {requirement};
  alone.wanted[0].marker.clear();
  alone.planned.clear();
  alone.overrides.clear();
  alone.without_dependencies = true;
  if (Stop stop = read_metadata(alone, requirement)) return stop;
  // uv does not notice a change in a file that a folder's build script reads its requirements from.
  const lock::Entry* previous = conditions_.previous;
  if (!is_wheel && !has_scheme(requirement.location) &&
      (previous == nullptr || previous->folder_inputs() != conditions_.request.folders.digest)) {
    alone.refreshed = {alone.wanted[0].name = requirement.name};
    if (Stop stop = read_metadata(alone, requirement)) return stop;
  }
  if (is_extension && !has(problem_.not_isolated, requirement.name))
    problem_.not_isolated.push_back(requirement.name);
  if (!alone.may_build_anything) return {};
  problem_.buildable.push_back(requirement.name);
  problem_.build_constraints = alone.build_constraints;
  problem_.build_imports = alone.build_imports;
  problem_.interpreter = alone.interpreter;
  return {};
}

Stop SourceBuilds::require_consent_to_build(const Packages& packages) const {
  Stop for_glibc;
  for (const std::string& name : problem_.left_out) {
    if (Stop stop = refuse_download_stub(matrix_, name, {})) return stop;
    PipProblem with_wheel = problem_;
    std::erase(with_wheel.left_out, name);
    UvFailure failure;
    failure.without_wheel = {name};
    if (!for_glibc && !solver_.solve_pip(with_wheel).packages)
      for_glibc = explain_by_glibc(solver_, with_wheel, failure);
  }
  if (for_glibc && for_glibc->needs[0].version <= conditions_.hosts.glibc) return for_glibc;
  name_prebuilt_wheels(solver_, matrix_, conditions_, problem_, packages);
  Stop stop = require_consent(problem_.left_out);
  if (stop && for_glibc) return Refusal{for_glibc->error, {stop->needs[0]}};
  if (for_glibc) solver_.warn(fmt::format("{}, so it is built from source", for_glibc->error.what()));
  return stop;
}

Result<Strings> SourceBuilds::allow_left_out(const Packages& packages) {
  if (Stop stop = require_consent_to_build(packages)) return *stop;
  for (const std::string& name : problem_.left_out) {
    if (Stop stop = extensions_.notice(name, "")) return *stop;
  }
  const Strings allowed = std::exchange(problem_.left_out, {});
  append(problem_.buildable, allowed);
  limits_.other_pythons.clear();
  if (Stop stop = prepare_to_build(problem_)) return *stop;
  return allowed;
}

}  // namespace envforge
