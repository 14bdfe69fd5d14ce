#include "resolve/named_wheels.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "resolve/providers.h"
#include "resolve/releases.h"

namespace envforge {

namespace {

using manifest::Requirement;

struct Part {
  std::string extra;
  std::string package;
};

/// The package NAME-SOMETHING that one of these extras of NAME would add. It is absent if the solution has
/// one.
std::optional<Part> missing_part(const Requirement& asked, const Strings& extras,
                                 const plan::WheelContents& contents, const Packages& packages) {
  std::optional<Part> part;
  for (const Requirement& each : manifest::parse_requirements(contents.requirements)) {
    std::string extra;
    if (!each.name.starts_with(asked.name + "-") ||
        !RE2::PartialMatch(each.marker, R"(extra *== *["']([^"']+))", &extra) ||
        !has(extras, manifest::package_name(extra)))
      continue;
    if (std::ranges::count(packages, each.name, &Package::name) > 0) return std::nullopt;
    if (!part) part = {manifest::package_name(extra), each.name};
  }
  return part;
}

}  // namespace

/// An earlier lock with the same wheel, and with nothing that reading it could have added, has the answer.
bool NamedWheels::is_settled(const Package& package) const {
  const lock::Entry* previous = conditions_.previous;
  return previous != nullptr && previous->choice.stack == conditions_.choice.stack &&
         previous->toolchain.empty() && std::ranges::count(previous->python, package) > 0 &&
         std::ranges::none_of(previous->python,
                              [&](const Package& each) { return each.name.starts_with(package.name + "-"); });
}

std::map<std::string, plan::WheelContents> NamedWheels::read(const PipProblem& problem,
                                                             const Packages& packages) const {
  if (conditions_.choice.stack.cuda.empty()) return {};
  Packages wheels = packages;
  std::erase_if(wheels, [&](const Package& each) {
    const bool is_in_tables = has(matrix_.facts().without_cuda, each.name) ||
                              matrix_.libraries.has_package(each.name) ||
                              matrix_.gpu_packages().find(each.name) != nullptr;
    return std::ranges::count(problem.wanted, each.name, &Requirement::name) == 0 || each.is_source() ||
           is_cuda_wheel(each) || is_in_tables || is_settled(each);
  });
  return solver_.read_wheels(problem, wheels, conditions_.devices);
}

bool NamedWheels::add_parts_for_framework(const PipSolve& search, PipProblem& problem,
                                          const Packages& packages) const {
  Strings extras;
  for (const StackLibrary& planned : conditions_.choice.stack.libraries)
    append(extras, {planned.id, matrix_.libraries.at(planned.id).module});
  std::map<std::string, plan::WheelContents> wheels = read(problem, packages);
  bool has_changed = false;
  for (std::size_t i = 0; i < problem.wanted.size(); ++i) {
    const Requirement asked = problem.wanted[i];
    const std::optional<Part> part = missing_part(asked, extras, wheels[asked.name], packages);
    if (!part || !asked.extras.empty()) continue;
    PipProblem whole = problem;
    whole.wanted[i].extras = {part->extra};
    const std::string with_extra = fmt::format("{}[{}]", asked.name, part->extra);
    if (!search(whole).packages) {
      solver_.warn(
          fmt::format("{} is installed without {}, its support for the framework, because that does not fit; "
                      "ask for {} to see why",
                      asked.name, part->package, with_extra));
      continue;
    }
    solver_.note(
        fmt::format("Taking {}, because {} is its support for the framework", with_extra, part->package));
    problem = whole;
    has_changed = true;
  }
  return has_changed;
}

Stop NamedWheels::require_cuda_extras(const PipProblem& problem, const Packages& packages) const {
  std::map<std::string, plan::WheelContents> wheels = read(problem, packages);
  for (const Requirement& asked : problem.wanted) {
    const auto is_lacking = [&](const std::string& extra) {
      return manifest::is_cuda_extra(extra) &&
             !contains(replace_all(join(wheels[asked.name].requirements, " "), "_", "-"), extra);
    };
    const auto extra =
        wheels.contains(asked.name) ? std::ranges::find_if(asked.extras, is_lacking) : asked.extras.end();
    if (extra == asked.extras.end() || wheels[asked.name].uses_gpu()) continue;
    const Package& taken = *std::ranges::find(packages, asked.name, &Package::name);
    PipProblem later = problem;
    for (const Version& glibc : wheel_glibcs()) {
      later.platform.glibc = glibc;
      if (glibc > problem.platform.glibc && glibc <= conditions_.hosts.glibc &&
          Version::leading(newest_alone(solver_, later, {asked.name}, false)[asked.name].version) >
              Version::leading(taken.version))
        return asking_for({Need::Kind::glibc, asked.name, glibc},
                          fmt::format("the releases of {} that may have the extra `{}` need glibc {}",
                                      asked.name, *extra, glibc.text()));
    }
    solver_.warn(fmt::format(
        "{} {} has no extra `{}`, so nothing is installed for it. Check its name, or ask for a later release",
        asked.name, taken.version, *extra));
  }
  return {};
}

void NamedWheels::name_parts_for_cuda(const PipProblem& problem, const Packages& packages) const {
  std::map<std::string, plan::WheelContents> wheels = read(problem, packages);
  for (const Requirement& asked :
       wheels.empty() ? manifest::Requirements() : manifest::parse_requirements(conditions_.request.pip)) {
    const std::string major = conditions_.choice.stack.cuda.first(1).text();
    const Strings extras{"cuda" + major, "cuda" + major + "x", "cuda-" + major,
                         "cu" + major,   "core-cu" + major,    "cuda",
                         "gpu"};
    const std::optional<Part> part = missing_part(asked, extras, wheels[asked.name], packages);
    if (part && asked.extras.empty() && !wheels[asked.name].uses_gpu())
      solver_.warn(
          fmt::format("the GPU code of {0} is in {1}, which is not asked for; write `{0}[{2}]` under `pip` "
                      "to use the GPU",
                      asked.name, part->package, part->extra));
  }
}

}  // namespace envforge
