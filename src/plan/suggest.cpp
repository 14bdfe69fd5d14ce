#include "plan/suggest.h"

#include <fmt/format.h>

#include <bit>
#include <set>

#include "plan/candidates.h"
#include "plan/forward_compat.h"
#include "plan/gpu_requirements.h"
#include "plan/ranking.h"

namespace envforge::plan {
namespace {

using manifest::Request;

/// The manifest's keys that a suggestion may change, as bits.
enum Key : unsigned {
  framework = 1,
  cuda = 2,
  cudnn = 4,
  python = 8,
  source = 16,
  driver = 32,
  further_frameworks = 64,
  every_key = 127
};

unsigned keys_set_in(const Request& request) {
  const auto bit = [](bool set, Key key) { return set ? key : 0U; };
  const bool pins_further = std::ranges::any_of(
      request.further_frameworks, [](const manifest::Framework& each) { return !each.version.any(); });
  return bit(pins_further, further_frameworks) | bit(!request.framework_version.any(), framework) |
         bit(!request.cuda.any(), cuda) | bit(!request.cudnn.any() || request.without_cudnn, cudnn) |
         bit(!request.python.any(), python) | bit(request.source != manifest::Source::automatic, source) |
         bit(!request.driver.any(), driver);
}

/// `request` with `keys` set to the versions of `stack`, or left open where it has none.
Request changed(Request request, unsigned keys, const Stack& stack) {
  const auto spec = [](const Version& version) {
    return version.empty() ? VersionSpec() : VersionSpec(version);
  };
  if ((keys & framework) != 0) request.framework_version = spec(stack.framework().version);
  for (manifest::Framework& further : request.further_frameworks) {
    const StackLibrary* planned = stack.find(further.id);
    if ((keys & further_frameworks) != 0)
      further.version = spec(planned == nullptr ? Version() : planned->version);
  }
  if ((keys & cuda) != 0) request.cuda = spec(stack.cuda);
  if ((keys & cudnn) != 0) {
    request.cudnn = spec(stack.cudnn);
    request.without_cudnn = false;
  }
  if ((keys & python) != 0) request.python = spec(stack.python);
  if ((keys & source) != 0) request.source = manifest::Source::automatic;
  if ((keys & driver) != 0) request.driver = {};
  return request;
}

std::optional<Stack> best_stack(const Matrix& matrix, const Request& request,
                                const std::vector<Candidate>& candidates, const host::Host& host) {
  if (!host_errors(matrix, request, host).empty()) return std::nullopt;
  const std::vector<std::size_t> order = fitting(candidates, request, host);
  return order.empty() ? std::nullopt : std::optional(candidates[order[0]].stack);
}

/// The sound stack nearest to what was asked, once `keys` are left open.
std::optional<Stack> nearest_stack(const Matrix& matrix, const Request& asked, unsigned keys,
                                   const host::Host& host) {
  const Request open = changed(asked, keys, {});
  if (!host_errors(matrix, open, host).empty()) return std::nullopt;
  const std::vector<Candidate> candidates = candidates_for(matrix, open).stacks;
  std::vector<std::size_t> order = fitting(candidates, open, host);
  std::erase_if(order, [&](std::size_t i) { return !is_obtainable(candidates[i], open.source); });
  if (order.empty()) return std::nullopt;
  const auto gap = [](const VersionSpec& spec, const Version& version) {
    return spec.lowest().empty() ? 0 : std::abs(ordinal(spec.lowest()) - ordinal(version));
  };
  const auto distance = [&](std::size_t i) {
    const Stack& stack = candidates[i].stack;
    // With a framework, its tested libraries beat ones that are merely close to the old request.
    const bool alone = stack.framework().id.empty();
    return std::tuple(assess(candidates[i], host, open.allow_jit).cuda,
                      gap(asked.framework_version, stack.framework().version),
                      alone ? gap(asked.cuda, stack.cuda) : 0, alone ? gap(asked.cudnn, stack.cudnn) : 0);
  };
  const Candidate& nearest = candidates[*std::ranges::min_element(order, {}, distance)];
  Stack stack = nearest.stack;
  if ((keys & python) == 0) return stack;
  for (const Version& other : other_pythons(matrix, nearest, open)) {
    if (gap(asked.python, other) < gap(asked.python, stack.python)) stack.python = other;
  }
  return stack;
}

Suggestion describe(unsigned keys, const Stack& stack, const host::Host& host) {
  Suggestion suggestion{{}, {}, stack};
  if ((keys & (framework | further_frameworks)) != 0)
    suggestion.keys.emplace_back("framework", framework_value(stack));
  if ((keys & python) != 0) suggestion.keys.emplace_back("python", stack.python.text());
  if ((keys & cuda) != 0) suggestion.keys.emplace_back("cuda", stack.cuda.text());
  if ((keys & cudnn) != 0) suggestion.keys.emplace_back("cudnn", stack.cudnn.text());
  if ((keys & source) != 0) suggestion.keys.emplace_back("source", "auto");
  if ((keys & driver) != 0) suggestion.keys.emplace_back("driver", host.driver.text());
  return suggestion;
}

/// The request's pinned companions that do not go with the stack's framework, at the versions that do.
Strings moved_companions(const Matrix& matrix, const Request& request, const StackLibrary& library) {
  Strings moved;
  for (const manifest::Requirement& asked : manifest::parse_requirements(request.pip)) {
    for (const Companion& companion : matrix.facts().companions) {
      const auto release = companion.by_library_release.find(library.version);
      if (companion.name == asked.name && companion.library == library.id &&
          release != companion.by_library_release.end() &&
          (!asked.spec().admits(release->second) || contains(asked.versions, "+")))
        moved.push_back(asked.name + "==" + release->second.text());
    }
  }
  return moved;
}

struct Change {
  Suggestion suggestion;
  Request request;
};

std::vector<Change> manifest_changes(const Matrix& matrix, const Request& request, const host::Host& host) {
  std::vector<Change> changes;
  std::vector<unsigned> enough;
  const unsigned set = keys_set_in(request);
  for (int size = 1; size <= std::popcount(set); ++size) {
    for (unsigned keys = 1; keys <= every_key; ++keys) {
      const bool contains_another =
          std::ranges::any_of(enough, [&](unsigned smaller) { return (keys & smaller) == smaller; });
      if (std::popcount(keys) != size || (keys & ~set) != 0 || contains_another) continue;
      const auto near = nearest_stack(matrix, request, keys, host);
      if (!near) continue;
      const Request pinned = changed(request, keys, *near);
      if (const auto stack = best_stack(matrix, pinned, candidates_for(matrix, pinned).stacks, host)) {
        changes.push_back({describe(keys, *stack, host), pinned});
        changes.back().suggestion.packages = moved_companions(matrix, request, stack->framework());
        enough.push_back(keys);
      }
    }
  }
  return changes;
}

/// The same, where pinned packages that are built for one release of the framework have to move with it.
std::vector<Change> changes_with_packages(const Matrix& matrix, const Request& request,
                                          const host::Host& host) {
  Request open = request;
  Strings tied;
  for (std::string& item : open.pip) {
    const manifest::Requirement asked = manifest::parse_requirements({item})[0];
    const PackageFamily* family = matrix.gpu_packages().find(asked.name);
    const auto is_for_one_release = [](const PackageBuild& build) { return !build.library.any(); };
    if (family == nullptr || asked.versions.empty() || !asked.location.empty() ||
        std::ranges::none_of(family->builds, is_for_one_release) ||
        std::ranges::count(matrix.facts().companions, asked.name, &Companion::name) > 0)
      continue;
    tied.push_back(item = asked.name);
  }
  std::vector<Change> changes = tied.empty() ? std::vector<Change>() : manifest_changes(matrix, open, host);
  for (Change& change : changes) {
    for (const GpuRequirement& need : gpu_requirements_in(matrix, open)) {
      if (has(tied, need.asked.name))
        change.suggestion.packages.push_back(
            need.requirement_for(look_up(matrix, change.suggestion.stack)).text());
    }
  }
  return changes;
}

/// All the packages that have a CUDA in their names move to one other CUDA together.
std::vector<Suggestion> variant_changes(const Matrix& matrix, const Request& request,
                                        const host::Host& host) {
  for (unsigned major = matrix.cuda.back().version[0]; major >= 11; --major) {
    Request other = request;
    Suggestion suggestion;
    for (std::string& item : other.pip) {
      manifest::Requirement asked = manifest::parse_requirements({item})[0];
      const PackageFamily* family = matrix.gpu_packages().find(asked.name);
      if (family == nullptr || !asked.location.empty() || cuda_major_in(asked.name) == 0 ||
          cuda_major_in(asked.name) == major)
        continue;
      const auto build =
          std::find_if(family->builds.rbegin(), family->builds.rend(), [&](const PackageBuild& each) {
            return cuda_major_in(each.package) == major &&
                   (asked.exact_version().empty() || each.holds(asked.spec().lowest()));
          });
      if (build == family->builds.rend()) continue;
      asked.name = build->package;
      suggestion.packages.push_back(asked.text() + " in place of " + item);
      suggestion.variants[item] = asked.text();
      item = asked.text();
    }
    if (const auto stack = suggestion.variants.empty()
                               ? std::nullopt
                               : best_stack(matrix, other, candidates_for(matrix, other).stacks, host)) {
      suggestion.stack = *stack;
      return {suggestion};
    }
  }
  return {};
}

/// For each GPU package whose name or version rules every stack out, the build that would fit in its place.
std::vector<Suggestion> package_changes(const Matrix& matrix, const Request& request,
                                        const host::Host& host) {
  std::vector<Suggestion> suggestions;
  for (const GpuRequirement& need : gpu_requirements_in(matrix, request)) {
    const manifest::Requirement any_build{need.family.name};
    if (any_build.name.empty() || any_build == need.asked) continue;
    Request open = request;
    std::erase_if(open.pip,
                  [&](const std::string& item) { return manifest::package_name(item) == need.asked.name; });
    open.pip.push_back(any_build.name);
    const auto stack = best_stack(matrix, open, candidates_for(matrix, open).stacks, host);
    const auto other = gpu_requirement_for(matrix, any_build);
    if (stack && other && !other->builds_for(look_up(matrix, *stack)).empty())
      suggestions.push_back(
          {{},
           {},
           *stack,
           {other->requirement_for(look_up(matrix, *stack)).text() + " in place of " + need.asked.text()}});
  }
  return suggestions;
}

/// Every driver at which some answer changes: later ones from the nearest up, then earlier ones down.
std::vector<Version> other_drivers(const Matrix& matrix, const Request& request, const host::Host& host) {
  std::set<Version> all{request.driver.lowest()};
  for (const CudaRow& row : matrix.cuda) {
    all.insert(row.floor.on(host));
    for (const auto& release : row.releases) all.insert(release.second.on(host));
  }
  all.erase(Version());
  std::vector<Version> drivers(all.upper_bound(host.driver), all.end());
  drivers.insert(drivers.end(), std::make_reverse_iterator(all.lower_bound(host.driver)), all.rend());
  return drivers;
}

std::optional<Suggestion> driver_change(const Matrix& matrix, const Request& request, host::Host host) {
  if (host.driver.empty()) return std::nullopt;
  const std::vector<Candidate> candidates = candidates_for(matrix, request).stacks;
  for (const Version& driver : other_drivers(matrix, request, host)) {
    host.driver = driver;
    if (const auto stack = best_stack(matrix, request, candidates, host))
      return Suggestion{{}, driver, *stack};
  }
  return std::nullopt;
}

}  // namespace

std::string framework_value(const Stack& stack) {
  Strings items;
  for (const StackLibrary& library : stack.libraries)
    items.push_back(library.id + " " + library.version.text());
  return items.size() == 1 ? items[0] : "[" + join(items, ", ") + "]";
}

bool Suggestion::only_moves_versions() const {
  return driver.empty() && !keys.empty() && std::ranges::all_of(keys, [](const auto& key) {
           return has({"framework", "python", "cuda", "cudnn"}, key.first);
         });
}

std::string Suggestion::text() const {
  Strings settings;
  for (const auto& [key, value] : keys) settings.push_back(fmt::format("`{}: {}`", key, value));
  Strings steps;
  if (!settings.empty()) steps.push_back("set " + join(settings, ", "));
  if (!packages.empty()) steps.push_back("ask for " + join(packages, ", "));
  if (!driver.empty()) steps.push_back("install driver " + driver.text());
  return join(steps, " and ");
}

std::vector<Suggestion> suggest_changes(const Matrix& matrix, const Request& request,
                                        const host::Host& host) {
  std::vector<Suggestion> suggestions;
  if (Request for_all = request; !request.gpu.any()) {
    for_all.gpu = {};
    if (host_errors(matrix, for_all, host).size() < host_errors(matrix, request, host).size()) {
      Strings own;
      for (const Capability gpu : host.capabilities()) own.push_back(capability_text(gpu));
      Strings all = request.gpu.texts();
      append(all, own);
      if (const auto stack = best_stack(matrix, for_all, candidates_for(matrix, for_all).stacks, host))
        suggestions.push_back({{{"gpu", yaml::flow_list(all)}}, {}, *stack});
      return suggestions;
    }
  }
  suggestions = variant_changes(matrix, request, host);
  const bool has_variant = !suggestions.empty();
  for (const Change& change : manifest_changes(matrix, request, host))
    suggestions.push_back(change.suggestion);
  if (!has_variant)
    std::ranges::copy(package_changes(matrix, request, host), std::back_inserter(suggestions));
  if (const auto change = driver_change(matrix, request, host)) suggestions.push_back(*change);
  for (const Change& change :
       suggestions.empty() ? changes_with_packages(matrix, request, host) : std::vector<Change>())
    suggestions.push_back(change.suggestion);
  if (suggestions.empty()) {
    host::Host any_driver = host;
    any_driver.driver = {};
    for (const Change& change : manifest_changes(matrix, request, any_driver)) {
      if (auto both = driver_change(matrix, change.request, host)) {
        both->keys = change.suggestion.keys;
        suggestions.push_back(*both);
      }
    }
  }
  Request plain = request;
  plain.toolchain = false;
  if (const auto stack = request.toolchain
                             ? best_stack(matrix, plain, candidates_for(matrix, plain).stacks, host)
                             : std::nullopt)
    suggestions.push_back({{{"toolchain", "false"}}, {}, *stack});
  Request lenient = request;
  lenient.allow_jit = true;
  if (const auto stack = best_stack(matrix, lenient, candidates_for(matrix, lenient).stacks, host))
    suggestions.push_back({{{"jit", "allow"}}, {}, *stack});
  // It keeps every version that was asked for, and needs no administrator, so it comes first.
  Request forward = request;
  forward.allow_forward_compat = true;
  if (const auto stack = request.allow_forward_compat || forward_compat_for(matrix, host) == nullptr
                             ? std::nullopt
                             : best_stack(matrix, forward, candidates_for(matrix, forward).stacks, host))
    suggestions.insert(suggestions.begin(), {{{"forward_compat", "allow"}}, {}, *stack});
  return suggestions;
}

void drop_relax_advice(Findings& findings) {
  for (Finding& finding : findings) {
    if (std::erase(finding.alternatives, relax_advice) > 0) finding.fix = join(finding.alternatives, "; or ");
  }
}

}  // namespace envforge::plan
