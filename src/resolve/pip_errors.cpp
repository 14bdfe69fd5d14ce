#include "resolve/pip_errors.h"

#include <fmt/format.h>

#include <algorithm>

#include "resolve/releases.h"

namespace envforge {

namespace {

std::string with_asker(const UvFailure& failure, const std::string& name) {
  const std::string dependent = failure.dependent_of(name);
  return fmt::format("`{}`, which {} asks for,", failure.requirement_on(name),
                     dependent.empty() ? "the manifest" : dependent);
}

std::string if_public(const std::string& name) {
  return fmt::format(
      "if the {0} on PyPI is really the package that you mean, add `from_pypi: [{0}]` to the manifest", name);
}

/// A long explanation ends with what matters, and a failed build with its error.
std::string shortened(const UvFailure& failure) {
  return last_lines(failure.text, 25);
}

}  // namespace

Stop explain_by_glibc(Solver& solver, PipProblem problem, const UvFailure& failure) {
  if (failure.without_wheel.empty()) return std::nullopt;
  const Version assumed = problem.platform.glibc;
  const auto works_with = [&](const Version& glibc) {
    problem.platform.glibc = glibc;
    return problem.platform.glibc > assumed && solver.solve_pip(problem).packages.has_value();
  };
  // Asking for the last one first saves the rest in most cases.
  if (!works_with(wheel_glibcs().back())) return std::nullopt;
  std::ignore = std::ranges::find_if(wheel_glibcs(), works_with);
  Refusal refusal = no_solution(
      fmt::format("the wheels of {} need glibc {}, which is newer than the {} that was given or assumed",
                  join(failure.without_wheel, ", "), problem.platform.glibc.text(), assumed.text()),
      fmt::format(
          "if `ldd --version` shows {0} or later on them, lock there, or give a host file with `glibc: {0}`; "
          "otherwise ask for an older release, or add --allow-build to build from source",
          problem.platform.glibc.text()));
  refusal.needs[0].version = problem.platform.glibc;
  return refusal;
}

Stop require_builds_for_cpu(const Packages& packages, const Stack& stack, const Libraries& libraries) {
  const auto is_cuda = [](const Package& package) { return package.name.starts_with("nvidia-cudnn"); };
  if (std::ranges::none_of(packages, is_cuda)) return {};
  for (const Package& package : packages) {
    const Library* library = libraries.in_package(package.name);
    if (library != nullptr && library->fixes_cuda && stack.find(library->id) == nullptr &&
        !package.version.ends_with("+cpu"))
      return does_not_fit(
          fmt::format("the packages under `pip` would bring {} {} with CUDA, although the manifest "
                      "says `cuda: none`",
                      library->title, package.version),
          fmt::format("write `framework: {}`, which takes its build for the CPU", library->id));
  }
  return {};
}

Refusal missing_index_build(const LibraryIndex& index, const UvFailure& failure) {
  const bool is_down = failure.kind == UvFailure::Kind::library_index_down;
  return {{is_down ? ErrorKind::failed : ErrorKind::no_stack,
           fmt::format("the {} build of {} is not on PyPI, and its own index did not supply it:\n{}",
                       index.build, index.library->title, shortened(failure)),
           fmt::format("set {} to a copy of that index that has it", index.library->index->variable)},
          {{Need::Kind::pypi_build}}};
}

Refusal explain_failure(const Solver& solver, const PipProblem& problem, const UvFailure& failure) {
  const auto error = [&](const std::string& message, const std::string& fix) {
    return (failure.without_wheel.empty() ? does_not_fit : no_solution)(message + ":\n" + shortened(failure),
                                                                        fix);
  };
  if (failure.kind == UvFailure::Kind::library_index_down)
    return missing_index_build(problem.indexes.library.value(), failure);
  if (failure.lacks_network)
    return error("uv's cache is not enough to resolve the packages", "drop --offline");
  if (!failure.not_found.empty()) {
    std::string asked = with_asker(failure, failure.not_found[0]);
    asked.pop_back();
    const std::string& name = failure.not_found[0];
    if (problem.indexes.index_of.contains(name) || problem.indexes.without_pypi)
      return error(fmt::format("the manifest's own indexes lack {}, and PyPI was not asked", asked),
                   if_public(name));
    if (const std::string& mirror = solver.locations().mirror; !mirror.empty())
      return error(fmt::format("the mirror {} lacks {}", redact(mirror), asked),
                   "correct its name; or have it added to the mirror, or add `--mirror none` to ask PyPI");
    return error("no index has " + asked,
                 "correct its name or take it out; if it is on another index, add that to `indexes`; if only "
                 "conda has it, move it to `conda`");
  }
  for (const std::string& name : failure.lacking()) {
    const bool is_kept_private = has(failure.on_one_index, name) || problem.indexes.index_of.contains(name);
    if (is_kept_private && !problem.indexes.lets_fall_through(name))
      return error(fmt::format("envforge takes {} only from the first index or folder that has that name, "
                               "and no release there fits",
                               with_asker(failure, name)),
                   "ask for a version that is there. Or, " + if_public(name));
  }
  if (failure.kind == UvFailure::Kind::build_failed) {
    const auto wanted = std::ranges::find(problem.wanted, failure.failed_build, &manifest::Requirement::name);
    const std::string place = wanted == problem.wanted.end() ? "" : wanted->location;
    Refusal refusal =
        error(fmt::format("{} does not build",
                          failure.failed_build.empty() ? "a source package" : failure.failed_build),
              place.empty() ? "ask for a version that has a wheel; or install what its error asks for"
                            : "correct what its error names, or install what it asks for");
    refusal.error.blame(place.empty() ? failure.failed_build : place, Fault::build);
    return refusal;
  }
  Strings blamed;
  std::string of_override;
  for (const manifest::Requirements* list : {&problem.wanted, &problem.constraints}) {
    for (const manifest::Requirement& each : *list) {
      if (!failure.mentions(each.name) || each.versions.empty()) continue;
      blamed.push_back("`" + each.text() + "`");
      const auto override = std::ranges::find(problem.overrides, each.name, &manifest::Requirement::name);
      of_override = override == problem.overrides.end()
                        ? of_override
                        : fmt::format("change `{}` under `overrides`, which --relax never moves; or ",
                                      override->text());
    }
  }
  if (failure.without_wheel.size() == 1 && failure.with_source.empty())
    return error(
        fmt::format("{} has no wheel for Python {} on {}", with_asker(failure, failure.without_wheel[0]),
                    problem.python.first(2).text(), problem.platform.name()),
        of_override + "change its version or `python`; if it is only for another system, take it out");
  Refusal conflict =
      error(blamed.empty() ? "the Python packages do not fit together"
                           : "the manifest's " + join(blamed, ", ") + " cannot be installed with the rest",
            of_override +
                "change `pip`; if a package asks for the wrong version of another, say which to take "
                "under `overrides`");
  for (const manifest::Requirement& each : problem.wanted) {
    if (!each.location.empty() && failure.mentions(each.name))
      conflict.error.blame(each.location, Fault::other);
  }
  return conflict;
}

}  // namespace envforge
