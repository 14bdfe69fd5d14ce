#include "resolve/override_moves.h"

#include <fmt/format.h>

#include "plan/gpu_requirements.h"

namespace envforge {

namespace {

using manifest::Requirement;

/// With more, the packages are simply not meant for each other.
constexpr std::size_t most_overrides = 6;

/// What is released for a framework or a GPU, each with the versions that go with the stack.
manifest::Requirements tied_to_stack(const plan::Matrix& matrix, const plan::Candidate& candidate) {
  manifest::Requirements tied;
  for (const StackLibrary& library : candidate.stack.libraries) {
    tied.push_back({candidate.row_of(library.id)->package, {}, "==" + library.version.text()});
    for (const plan::Companion& companion : matrix.facts().companions) {
      if (companion.library == library.id && companion.by_library_release.contains(library.version))
        tied.push_back({companion.name, {}, "==" + companion.by_library_release.at(library.version).text()});
    }
  }
  for (const plan::PackageFamily& family : matrix.gpu_packages().all()) {
    const auto need = plan::gpu_requirement_for(matrix, {family.name});
    if (need && family.has_package(family.name) && !need->builds_for(candidate).empty() &&
        std::ranges::count(tied, family.name, &Requirement::name) == 0)
      tied.push_back({family.name, {}, need->requirement_for(candidate).versions});
  }
  return tied;
}

/// A package on which two sides disagree, with the side that is to win. Overriding a pin that nothing else
/// contests would only hide that its release does not exist.
std::optional<Requirement> contested(const PipProblem& problem, const UvFailure& failure) {
  for (const auto& [name, dependents] : failure.dependents()) {
    if (std::ranges::count(problem.overrides, name, &Requirement::name) > 0) continue;
    for (const manifest::Requirements& list : {problem.wanted, problem.constraints}) {
      const auto own = std::ranges::find(list, name, &Requirement::name);
      if (own != list.end() && !own->exact_version().empty()) return Requirement{name, {}, own->versions};
    }
    if (dependents.size() > 1)
      return manifest::parse_requirement(failure.requirement_on(name)).value_or(Requirement{name});
  }
  return std::nullopt;
}

}  // namespace

std::vector<PinMove> find_override_moves(const PipSolve& solve, const plan::Matrix& matrix,
                                         const plan::Candidate& candidate, PipProblem problem,
                                         UvFailure failure) {
  const manifest::Requirements tied = tied_to_stack(matrix, candidate);
  std::vector<PinMove> moves;
  const auto add = [&](const Requirement& pin, const std::string& reason) {
    if (std::ranges::count(problem.overrides, pin.name, &Requirement::name) > 0) return;
    problem.overrides.push_back(pin);
    moves.push_back({PinMove::Kind::override, pin.name, "", reason});
  };
  for (;;) {
    const std::size_t before = moves.size();
    for (const Requirement& pin : tied) {
      if (const std::string dependent = failure.dependent_of(pin.name); !dependent.empty())
        add(pin, fmt::format("{} asks for a version of {} that does not go with {}",
                             manifest::package_name(dependent), pin.name,
                             candidate.stack.libraries.empty() ? candidate.stack.summary()
                                                               : candidate.stack.framework().label()));
    }
    if (const auto pin =
            moves.size() == before && before < most_overrides ? contested(problem, failure) : std::nullopt)
      add({pin->name, {}, pin->versions}, failure.first_cause().empty()
                                              ? "two packages ask for different versions of it"
                                              : failure.first_cause());
    if (moves.size() == before) return {};
    // A package that pins the framework mostly pins its companions too, and those would then be for another
    // release.
    PipProblem trial = problem;
    for (const Requirement& pin : tied) trial.holds.push_back(pin.text());
    const PipAnswer answer = solve(trial);
    failure = answer.failure;
    if (!answer.packages) continue;
    for (PinMove& move : moves) {
      const auto taken = std::ranges::find(*answer.packages, move.name, &Package::name);
      if (taken != answer.packages->end()) move.version = split(taken->version, '+')[0];
    }
    std::erase_if(moves, [](const PinMove& move) { return move.version.empty(); });
    return moves;
  }
}

}  // namespace envforge
