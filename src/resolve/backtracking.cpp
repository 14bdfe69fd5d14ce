#include "resolve/backtracking.h"

#include <fmt/format.h>

#include "plan/gpu_requirements.h"
#include "resolve/pip_problem.h"

namespace envforge {

namespace {

using manifest::Requirement;

/// Each takes several solves, and a project that has more has one cause for most of them.
constexpr std::size_t most_examined = 10;

const Package* package_named(const Packages& packages, const std::string& name) {
  const auto found = std::ranges::find(packages, name, &Package::name);
  return found == packages.end() ? nullptr : &*found;
}

std::string past(const Package& taken) {
  return taken.name + ">" + Version::leading(taken.version).text() + ".post99";
}

}  // namespace

bool keep_locked_releases(const PipSolve& search, const Packages& solution, PipProblem& problem) {
  const auto is_lost_source = [&](const Package& locked) {
    return locked.is_source() && !locked.is_direct() && !has(problem.left_out, locked.name) &&
           package_named(solution, locked.name) == nullptr;
  };
  bool has_changed = false;
  for (const Package& then :
       std::ranges::any_of(problem.preferred, is_lost_source) ? problem.preferred : Packages()) {
    const Package* taken = package_named(solution, then.name);
    if (taken == nullptr || Version::leading(taken->version) >= Version::leading(then.version)) continue;
    PipProblem held = problem;
    held.holds.push_back(then.name + ">=" + then.version);
    if (has(problem.holds, held.holds.back()) || !search(held).packages || held.as_of != problem.as_of ||
        held.python != problem.python)
      continue;
    problem = held;
    has_changed = true;
  }
  return has_changed;
}

void find_sources_of_newest(Solver& solver, const PipSolve& search, const Strings& names,
                            PipProblem& problem) {
  Strings open = names;
  std::erase_if(open, [&](const std::string& name) {
    const auto is_pin = [&](const Requirement& each) {
      return each.name == name && !each.exact_version().empty();
    };
    return has(problem.not_isolated, name) || std::ranges::any_of(problem.wanted, is_pin) ||
           std::ranges::count(problem.wanted, name, &Requirement::name) == 0;
  });
  PipProblem held = problem;
  for (const auto& [name, newest] : newest_alone(solver, problem, open, true)) {
    const Package* locked = package_named(problem.preferred, name);
    held.holds.push_back(name + "==" + (locked != nullptr ? locked->version : newest.version));
  }
  if (held.holds == problem.holds || !search(held).packages) return;
  problem.left_out = held.left_out;
}

std::vector<Backtracking::Behind> Backtracking::find_behind(const Packages& solution,
                                                            const PipProblem& problem) const {
  Strings names;
  for (const Requirement& each : problem.wanted) {
    const Package* taken = package_named(solution, each.name);
    const Package* locked = package_named(problem.preferred, each.name);
    const plan::PackageFamily* family = matrix_.gpu_packages().find(each.name);
    const bool follows_framework =
        matrix_.libraries.has_package(each.name) ||
        (family != nullptr && (family->on_library_index || family->comes_with_library));
    if (taken != nullptr && !taken->is_direct() && each.exact_version().empty() && !follows_framework &&
        (locked == nullptr || Version::leading(locked->version) > Version::leading(taken->version)) &&
        std::ranges::count(problem.overrides, each.name, &Requirement::name) == 0 &&
        !has({"pip", "setuptools", "wheel"}, each.name) && !has(names, each.name))
      names.push_back(each.name);
  }
  Releases newest = newest_anywhere(solver_, matrix_, problem, names);
  std::erase_if(names, [&](const std::string& name) {
    return Version::leading(newest[name].version) <= Version::leading(package_named(solution, name)->version);
  });

  PipProblem as_taken = problem;
  for (const std::string& name : names)
    as_taken.constraints.push_back({name, {}, "==" + package_named(solution, name)->version});
  Releases taken = newest_alone(solver_, as_taken, names, true);
  std::erase_if(names, [&](const std::string& name) { return !is_far_behind(taken[name], newest[name]); });
  Releases alone = newest_alone(solver_, problem, names, false);
  std::vector<Behind> behind;
  for (const std::string& name : names)
    behind.push_back({*package_named(solution, name), newest[name], alone[name]});
  return behind;
}

/// Lifting a package that another one holds down would only push that one back.
std::string Backtracking::dependent_that_holds(const Behind& package, const Packages& solution,
                                               PipProblem problem) const {
  for (const Package& other : solution) {
    if (other.name != package.taken.name && !other.is_direct())
      problem.holds.push_back(other.name + "==" + other.version);
  }
  problem.holds.push_back(
      package.taken.name + "==" +
      (package.lacks_wheel() || package.alone.version.empty() ? package.newest : package.alone).version);
  return solver_.solve_pip(problem).failure.dependent_of(package.taken.name);
}

std::optional<Packages> Backtracking::lifted_by(const PipSolve& search, const Behind& package,
                                                PipProblem& problem) const {
  const PipProblem before = problem;
  const std::string& name = package.taken.name;
  PipAnswer answer;
  // The newest comes first, since uv would otherwise also report what is wrong with each release in between.
  for (const std::string& hold :
       {name + ">=" + Version::leading(package.newest.version).text(), past(package.taken)}) {
    problem = before;
    problem.holds.push_back(hold);
    answer = search(problem);
    // A release from after the project's day is no better than one from long before it.
    const bool leaves_its_day = problem.as_of != before.as_of ||
                                problem.dates.contains(name) != before.dates.contains(name) ||
                                (problem.python != before.python && problem.dates != before.dates);
    if (leaves_its_day) answer.packages.reset();
    if (answer.packages) break;
  }
  if (!answer.packages) return std::nullopt;
  problem.holds.back() = past(package.taken);
  // An older wheel is better than building what has wheels for other systems.
  Strings to_build = problem.left_out;
  std::erase_if(to_build, [&](const std::string& each) { return has(before.left_out, each); });
  for (const auto& each : newest_anywhere(solver_, matrix_, before, to_build)) {
    if (each.second.has_wheel) return std::nullopt;
  }
  const Package* taken = package_named(*answer.packages, name);
  if (taken == nullptr) return answer.packages;
  const Release release{taken->version, answer.published.contains(name)
                                            ? std::optional(answer.published.at(name))
                                            : std::nullopt};
  return is_far_behind(release, package.newest) ? std::nullopt : answer.packages;
}

Stop Backtracking::ask_for_glibc(const Behind& package, PipProblem problem) const {
  const Version assumed = problem.platform.glibc;
  const auto lifts = [&](const Version& glibc) {
    problem.platform.glibc = glibc;
    PipProblem held = problem;
    return lifted_by(search_, package, held).has_value();
  };
  if (conditions_.hosts.glibc <= assumed || !lifts(conditions_.hosts.glibc)) return {};
  const auto lowest = std::ranges::find_if(wheel_glibcs(), [&](const Version& glibc) {
    return glibc > assumed && glibc < conditions_.hosts.glibc && lifts(glibc);
  });
  const Version needed = lowest == wheel_glibcs().end() ? conditions_.hosts.glibc : *lowest;
  return asking_for(
      {Need::Kind::glibc, package.taken.name, needed},
      fmt::format("the recent releases of {} need glibc {}", package.taken.name, needed.text()));
}

Stop Backtracking::ask_for_framework(const Behind& package, const PipProblem& problem) const {
  if (candidate_.libraries.size() != 1 || candidate_.framework() == nullptr || conditions_.keep_framework)
    return {};
  const StackLibrary& planned = candidate_.stack.framework();
  PipProblem open = with_open_framework(problem, candidate_);
  const Packages packages = lifted_by(search_any_python_, package, open).value_or(Packages());
  const Package* framework = package_named(packages, candidate_.framework()->package);
  const Version version = framework == nullptr ? Version() : Version::leading(framework->version);
  // The plan has the newest release that fits the hosts, so only an earlier one can be had.
  if (version.empty() || version >= planned.version || !conditions_.request.framework_version.admits(version))
    return {};
  return asking_for({Need::Kind::framework, planned.id, version},
                    fmt::format("the recent releases of {} go with {} {}", package.taken.name, planned.title,
                                version.text()));
}

Result<bool> Backtracking::lift(const Packages& solution, PipProblem& problem) {
  for (const Behind& package : find_behind(solution, problem)) {
    const std::string& name = package.taken.name;
    const bool is_held_by_tables = std::ranges::count(problem.holds, name, manifest::package_name) > 0;
    if (has(tried_, name) || is_held_by_tables || tried_.size() == most_examined) continue;
    tried_.push_back(name);
    if (!dependent_that_holds(package, solution, problem).empty()) continue;
    if (PipProblem held = problem; lifted_by(search_, package, held)) return problem = held, true;
    if (Stop stop = ask_for_glibc(package, problem)) return *stop;
    if (Stop stop = package.lacks_wheel() ? Stop() : ask_for_framework(package, problem)) return *stop;
  }
  return false;
}

std::string Backtracking::blame_system(const Behind& package, PipProblem problem, const Strings& all) const {
  const Version glibc = problem.platform.glibc;
  if (!problem.platform.is_windows()) problem.platform.glibc = wheel_glibcs().back();
  const Release with_glibc = newest_alone(solver_, problem, all, false)[package.taken.name];
  if (!with_glibc.version.empty() && !is_far_behind(with_glibc, package.newest))
    return fmt::format(
        "later releases have no wheel for glibc {}; a machine with a newer glibc could install them",
        glibc.text());
  return fmt::format(
      "later releases have no wheel for Python {}; choose another `python`, if the framework supports it",
      problem.python.first(2).text());
}

/// Lets go of whatever uv blames, until the newest release can be had.
std::string Backtracking::blame_pins(const Behind& package, PipProblem problem) const {
  const std::string& name = package.taken.name;
  const std::string hold = name + "==" + package.newest.version;
  const std::string framework = candidate_.framework() == nullptr ? "" : candidate_.framework()->package;
  StringMap blamed;
  std::string cause;
  std::erase_if(problem.holds, [&](const std::string& each) { return manifest::package_name(each) == name; });
  for (std::size_t before = 1; before != blamed.size() || cause.empty();) {
    before = blamed.size();
    PipProblem held = problem;
    held.holds.push_back(hold);
    const PipAnswer answer = (blamed.contains(framework) ? search_any_python_ : search_)(held);
    if (answer.packages && blamed.empty())
      return "later releases, or packages that they need, would have to be built here; ask for " + hold +
             " to do that";
    if (answer.packages) {
      Strings holders;
      Strings lifts;
      for (const auto& [holder, shown] : blamed) {
        holders.push_back(shown);
        if (const Package* other = package_named(*answer.packages, holder))
          lifts.push_back(holder + " " + other->version);
      }
      return fmt::format("held back by {}; {} would allow the newest", join(holders, " and "),
                         lifts.empty() ? "taking that out" : join(lifts, " with "));
    }
    if (cause.empty())
      cause = answer.failure.first_cause().empty() ? last_lines(answer.failure.text, 1) + " "
                                                   : answer.failure.first_cause();
    if (!framework.empty() && answer.failure.mentions(framework) &&
        blamed.emplace(framework, candidate_.stack.framework().label()).second)
      problem = with_open_framework(problem, candidate_);
    for (manifest::Requirements* list : {&problem.wanted, &problem.constraints}) {
      for (Requirement& pin : *list) {
        if (pin.name == name || pin.versions.empty() || !answer.failure.mentions(pin.name)) continue;
        blamed.emplace(pin.name, "`" + pin.text() + "`");
        pin.versions.clear();
      }
    }
    // The tables may hold a package that the newest release needs to the builds for this framework.
    const auto follows_framework = [&](const std::string& each) {
      return answer.failure.mentions(manifest::package_name(each));
    };
    if (!framework.empty() && before == blamed.size() &&
        std::ranges::any_of(problem.holds, follows_framework) &&
        blamed.emplace(framework, candidate_.stack.framework().label()).second)
      problem = with_open_framework(problem, candidate_);
  }
  return fmt::format("the newest does not fit, because {}; ask for {} to see all of the conflict", cause,
                     hold);
}

Stop Backtracking::report(const Packages& solution, const PipProblem& problem) const {
  const std::vector<Behind> behind = find_behind(solution, problem);
  Strings without_wheel;
  for (const Behind& package : behind) {
    if (package.lacks_wheel()) without_wheel.push_back(package.taken.name);
  }
  std::map<std::string, Strings> by_reason;
  std::size_t examined = 0;
  for (const Behind& package : behind) {
    const std::string& name = package.taken.name;
    const auto is_its_hold = [&](const plan::Breakage& each) {
      return each.hold.name == name && has(problem.holds, each.hold.text());
    };
    const auto is_below = [&](const std::string& hold) { return hold.starts_with(name + "<"); };
    const bool is_of_framework =
        candidate_.framework() != nullptr && std::ranges::any_of(candidate_.framework()->pins, is_below);
    // A note has said why envforge itself has stepped back.
    if (std::ranges::any_of(matrix_.facts().breakages, is_its_hold) ||
        (matrix_.gpu_packages().find(name) == nullptr && !is_of_framework &&
         std::ranges::any_of(problem.holds, is_below)))
      continue;
    const auto build = plan::gpu_requirement_for(
        matrix_, {name, {}, "==" + Version::leading(package.newest.version).text()});
    std::string reason = "ask for the newest release to see why it does not fit";
    if (build && build->builds_for(candidate_).empty()) {
      reason = build->explain_misfit(candidate_) + ", which this stack does not have";
    } else if (package.lacks_wheel()) {
      reason = blame_system(package, problem, without_wheel);
    } else if (++examined <= most_examined) {
      const std::string dependent = dependent_that_holds(package, solution, problem);
      reason = dependent.empty() ? blame_pins(package, problem)
                                 : fmt::format(
                                       "held back by {}; to get the newest, upgrade that package, or name "
                                       "the version under `overrides`",
                                       dependent);
    }
    const std::string label =
        fmt::format("{} {} (the newest is {})", name, package.taken.version, package.newest.version);
    const bool is_tiny = !package.taken.is_source() && package.taken.size() < 4000;
    if (Release{.size = package.taken.size()}.is_stand_in_for(package.newest) && !package.taken.is_source())
      return does_not_fit(
          fmt::format(
              "the only release that fits is {}. It is so much smaller that it may be only a placeholder",
              label),
          fmt::format("{}. If you mean that old release, ask for `{}=={}`", reason, name,
                      package.taken.version));
    if (is_tiny && (package.taken.version.starts_with("0.0") ||
                    solver_.read_wheels(problem, {package.taken}, conditions_.devices)[name].is_empty))
      return does_not_fit(
          fmt::format("the only release that fits is {}, which is an empty placeholder", label), reason);
    by_reason[reason].push_back(label);
  }
  std::string text;
  for (const auto& [reason, labels] : by_reason)
    text += fmt::format("\n  {}: {}", join(labels, ", "), reason);
  if (!text.empty()) solver_.warn("these packages are far behind their newest releases:" + text);
  return {};
}

}  // namespace envforge
