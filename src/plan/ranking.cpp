#include "plan/ranking.h"

#include <set>

#include "plan/candidates.h"

namespace envforge::plan {

std::int64_t ordinal(const Version& version) {
  std::int64_t value = 0;
  for (std::size_t i = 0; i < 3; ++i) value = value * 1000 + version[i];
  return value;
}

bool is_from_preferred_source(const Candidate& candidate, const manifest::Request& request) {
  return request.source == manifest::Source::automatic && candidate.cuda->is_preferred &&
         is_obtainable(candidate, manifest::Source::wheels);
}

namespace {

/// The preferred version is best, then the nearest later series, and then the nearest earlier one.
std::int64_t distance_from_preferred(const manifest::Request& request, const std::string& part,
                                     const Version& version) {
  const auto preferred = request.preferred.find(part);
  if (preferred == request.preferred.end() || preferred->second.empty() ||
      version.starts_with(preferred->second))
    return 0;
  constexpr std::int64_t any_later = 1'000'000'000;
  const std::int64_t later = ordinal(version.first(2)) - ordinal(preferred->second.first(2));
  return later >= 0 ? later + 1 : any_later - later;
}

/// The entries of a rank that come before the one for the framework's own index.
constexpr std::ptrdiff_t entries_before_source = 7;

bool has_same_releases(const Candidate& a, const Candidate& b) {
  return std::ranges::equal(a.stack.libraries, b.stack.libraries, {}, &StackLibrary::version,
                            &StackLibrary::version) &&
         std::ranges::equal(a.packages, b.packages, {}, &PlannedPackage::newer_builds,
                            &PlannedPackage::newer_builds);
}

}  // namespace

Rank rank(const Candidate& candidate, const manifest::Request& request, const host::Host& host,
          const Stack* previous) {
  const Stack& stack = candidate.stack;
  const LibraryRow* framework = candidate.framework();
  const Fit fit = assess(candidate, host, request.allow_jit);
  const auto penalty = [](bool bad) { return static_cast<std::int64_t>(bad); };
  const auto changed = [&](Version Stack::*part) {
    return penalty(previous != nullptr && previous->*part != stack.*part);
  };
  std::int64_t from_index = 0;
  std::int64_t further_versions = 0;
  bool library_moves = false;
  for (std::size_t i = 0; i < stack.libraries.size(); ++i) {
    const StackLibrary& library = stack.libraries[i];
    from_index += penalty(candidate.libraries[i] != nullptr && !candidate.libraries[i]->on_pypi);
    if (i > 0) further_versions += ordinal(library.version);
    if (previous != nullptr &&
        (previous->find(library.id) == nullptr || previous->find(library.id)->version != library.version))
      library_moves = true;
  }
  std::int64_t second_cudnns = 0;
  std::int64_t newer_builds = 0;
  for (const PlannedPackage& package : candidate.packages) {
    second_cudnns += penalty(!package.second_cudnn.empty());
    if (!request.as_of) newer_builds += package.newer_builds;
  }
  return {
      penalty(fit.cuda != Support::native),
      penalty(!is_obtainable(candidate, request.source)),
      penalty(library_moves),
      changed(&Stack::python),
      changed(&Stack::cuda),
      changed(&Stack::cudnn),
      penalty(fit.libraries > Support::partly_native),
      from_index,
      second_cudnns,
      newer_builds,
      distance_from_preferred(request, stack.framework().id, stack.framework().version),
      // If the framework must be later than `as_of`, the nearest series is best.
      candidate.is_after_date ? ordinal(stack.framework().version.first(2)) : 0,
      -ordinal(stack.framework().version),
      -further_versions,
      changed(&Stack::forward_compat),
      // The package is worth a newer framework, but not a newer CUDA.
      penalty(!stack.forward_compat.empty()),
      distance_from_preferred(request, "cuda", stack.cuda),
      penalty(candidate.cudnn != nullptr && !candidate.cudnn->caution.empty()),
      penalty(!is_from_preferred_source(candidate, request)),
      penalty(framework != nullptr && !stack.cuda.starts_with(framework->tested_cuda)),
      penalty(fit.driver != Fit::Driver::enough),
      // Past the driver's own CUDA, the nearest one asks least of compatibility.
      fit.driver == Fit::Driver::enough ? -ordinal(stack.cuda) : ordinal(stack.cuda),
      penalty(framework != nullptr && !stack.cudnn.starts_with(framework->tested_cudnn)),
      penalty(cudnn_wants_newer_driver(candidate, host)),
      penalty(!stack.own_wheels),
      -ordinal(stack.cudnn),
      // An earlier release works with more of the drivers that the host may get next. If none has the stack's
      // CUDA, the nearest is best.
      fit.driver == Fit::Driver::enough ? ordinal(stack.forward_compat) : -ordinal(stack.forward_compat),
  };
}

std::vector<std::size_t> fitting(const std::vector<Candidate>& candidates, const manifest::Request& request,
                                 const host::Host& host, const Stack* previous) {
  std::vector<std::pair<Rank, std::size_t>> ranked;
  std::set<std::size_t> with_problem;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    const Fit fit = assess(candidates[i], host, request.allow_jit);
    if (fit.faults() == 0) ranked.emplace_back(rank(candidates[i], request, host, previous), i);
    if (fit.has_known_problem) with_problem.insert(i);
  }
  std::ranges::sort(ranked);
  // Nor is it worth taking the same releases from a handier source.
  const auto plain = std::ranges::find_if(
      ranked, [&](const auto& entry) { return candidates[entry.second].stack.forward_compat.empty(); });
  if (plain != ranked.end() && previous == nullptr &&
      has_same_releases(candidates[plain->second], candidates[ranked[0].second]) &&
      std::equal(plain->first.begin(), plain->first.begin() + entries_before_source, ranked[0].first.begin()))
    std::rotate(ranked.begin(), plain, plain + 1);

  // A known problem is worth a newer CUDA, even from another index, but not another release of the framework.
  if (!ranked.empty() && with_problem.contains(ranked[0].second) &&
      (previous == nullptr || previous->cuda != candidates[ranked[0].second].stack.cuda)) {
    const Stack& best = candidates[ranked[0].second].stack;
    const auto better = std::ranges::find_if(ranked, [&](const auto& entry) {
      const Stack& other = candidates[entry.second].stack;
      return !with_problem.contains(entry.second) && other.cuda > best.cuda &&
             other.forward_compat == best.forward_compat &&
             is_obtainable(candidates[entry.second], request.source) &&
             std::ranges::equal(other.libraries, best.libraries, {}, &StackLibrary::version,
                                &StackLibrary::version);
    });
    if (better != ranked.end()) std::rotate(ranked.begin(), better, better + 1);
  }
  std::vector<std::size_t> indexes;
  indexes.reserve(ranked.size());
  for (const auto& entry : ranked) indexes.push_back(entry.second);
  return indexes;
}

}  // namespace envforge::plan
