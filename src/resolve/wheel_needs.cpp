#include "resolve/wheel_needs.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "manifest/switches.h"
#include "plan/gpu_requirements.h"
#include "plan/sonames.h"
#include "resolve/providers.h"
#include "resolve/releases.h"
#include "util/url.h"

namespace envforge {

namespace {

std::string label_of(const Package& package) {
  return package.name + " " + package.version;
}

std::string wheel_name(const Package& wheel) {
  const auto* remote = std::get_if<UrlFile>(&wheel.origin);
  const std::string place =
      !wheel.is_direct() ? wheel.file_name() : (remote != nullptr ? remote->url : wheel.name_or_path());
  return percent_decode(fs::path(place.substr(0, place.find('?'))).filename().string());
}

/// Some wheels say that they run anywhere although they hold compiled code. Those are large, or are for one
/// Python.
bool is_pure(const Package& wheel) {
  return wheel_name(wheel).ends_with("py3-none-any.whl") && wheel.size() < 20'000'000;
}

/// A wheel that holds only its own metadata is smaller than this.
bool may_be_placeholder(const Package& package) {
  constexpr std::uint64_t largest = 4000;
  return !package.is_source() && !package.is_direct() && package.size() < largest &&
         package.version.starts_with("0.0");
}

}  // namespace

bool WheelNeeds::is_worth_reading(const Package& package) const {
  if (package.is_source() || is_cuda_wheel(package) || matrix_.libraries.has_package(package.name))
    return false;
  if (may_be_placeholder(package) ||
      manifest::asks_for_cuda(manifest::switches_for(conditions_.request, package)).value_or(false))
    return true;
  const plan::PackageFamily* family = matrix_.gpu_packages().find(package.name);
  const bool is_known =
      family != nullptr && !family->takes_second_cuda && package.is_from_usual_indexes() &&
      plan::gpu_requirement_for(matrix_, {package.name, {}, "==" + Version::leading(package.version).text()})
          .has_value();
  const bool is_in_tables = package.is_from_usual_indexes() &&
                            (has(matrix_.facts().without_cuda, package.name) ||
                             (!stack_.cuda.empty() && plan::cuda_major_in(package.name) == stack_.cuda[0]));
  if (is_in_tables || is_pure(package) || package.is_from(Registry::library_index) || is_known ||
      (stack_.cuda.empty() && !conditions_.request.has_cuda_only_if_needed()))
    return false;
  // What it needs of this stack has been met already, unless that took further libraries.
  const lock::Entry* previous = conditions_.previous;
  return previous == nullptr || previous->choice.stack != stack_ ||
         std::ranges::find(previous->python, package) == previous->python.end() ||
         std::ranges::any_of(previous->cuda, [&](const Package& each) { return previous->is_second(each); });
}

std::map<std::string, plan::WheelContents> WheelNeeds::read(const PipProblem& problem,
                                                            Packages packages) const {
  std::erase_if(packages, [&](const Package& each) { return !is_worth_reading(each); });
  return solver_.read_wheels(problem, packages, conditions_.devices);
}

std::optional<StackLibrary> WheelNeeds::other_framework(const Package& wheel) const {
  const std::string file = wheel.is_source() ? "" : wheel_name(wheel);
  for (const Library& library : matrix_.libraries.all()) {
    std::string major;
    std::string minor;
    if (library.build_labels.empty() || !contains(file, "+") ||
        !RE2::PartialMatch(file, R"(\+[^-]*?(?:)" + join(library.build_labels, "|") + R"()\.?(\d)\.?(\d\d?))",
                           &major, &minor))
      continue;
    const Version series(major + "." + minor);
    // 240 may stand for 2.4.0.
    const bool exists = std::ranges::any_of(
        matrix_.usual_rows_of(library.id),
        [&](const plan::LibraryRow& row) { return row.releases.back().first(2) >= series; });
    const StackLibrary* planned = stack_.find(library.id);
    if (exists && (planned == nullptr || !planned->version.starts_with(series)))
      return StackLibrary{library.id, library.title, series};
  }
  return std::nullopt;
}

std::string WheelNeeds::hold_against(const Package& wheel, const plan::WheelContents& contents,
                                     bool is_first) const {
  if (wheel.is_direct()) return {};
  if (contents.is_empty || other_framework(wheel)) return wheel.name + "!=" + wheel.version;
  if (stack_.cuda.empty()) return {};
  const bool shares_later_cuda = stack_.find(contents.framework) != nullptr && contents.cuda > stack_.cuda[0];

  // Neither another stack nor a second CUDA could be had for it.
  const auto is_out_of_reach = [&](const plan::Soname& library) {
    return library.cuda(matrix_)[0] > stack_.cuda[0] &&
           !has(conditions_.learnt.second_libraries, library.name) &&
           !has(conditions_.components, library.name);
  };
  const bool is_in_vain =
      conditions_.keep_stack &&
      std::ranges::any_of(plan::lacking_in(matrix_, stack_, contents.libraries), is_out_of_reach);
  if (!is_in_vain && !contents.is_too_new && !shares_later_cuda) return {};
  // A change of CUDA mostly comes with a new series, so after the first step the rest of each is passed over.
  return wheel.name + "<" + (is_first ? wheel.version : Version::leading(wheel.version).first(2).text());
}

void WheelNeeds::take_other_wheel(const Package& first, PipProblem& problem, Packages& packages) const {
  const plan::WheelContents at_first = read(problem, {first})[first.name];
  PipProblem held = problem;
  std::string hold = hold_against(first, at_first, true);
  // A name tells without a download, so many of those can be tried.
  for (int left = other_framework(first) ? 20 : 5; left > 0 && !hold.empty(); --left) {
    held.holds.push_back(hold);
    const PipAnswer answer = search_(held);
    if (!answer.packages || !held.left_out.empty()) return;
    const auto next = std::ranges::find(*answer.packages, first.name, &Package::name);
    if (next == answer.packages->end()) return;
    const plan::WheelContents contents =
        other_framework(*next) ? plan::WheelContents() : read(held, {*next})[first.name];
    hold = hold_against(*next, contents, false);
    if (!hold.empty()) continue;
    if (!contents.misfit.empty() || (at_first.uses_gpu() && !contents.uses_gpu() && !other_framework(first)))
      return;
    if (!other_framework(first) && !at_first.is_empty)
      solver_.note(fmt::format("Taking {}, because {}", label_of(*next),
                               at_first.misfit.empty()
                                   ? label_of(first) + " was built for a later CUDA than the stack can have"
                                   : at_first.misfit));
    problem = held;
    packages = *answer.packages;
  }
}

void WheelNeeds::choose_wheels(PipProblem& problem, Packages& packages) const {
  // One download for all of them is quicker.
  std::ignore = read(problem, packages);
  for (const Package& wheel : Packages(packages)) {
    if (std::ranges::find(packages, wheel) == packages.end() || wheel.is_source()) continue;
    take_other_wheel(wheel, problem, packages);
    // pip would take such a wheel and ignore the switch.
    if (!wheel.is_direct() &&
        manifest::asks_for_cuda(manifest::switches_for(conditions_.request, wheel)).value_or(false) &&
        !read(problem, {wheel})[wheel.name].uses_gpu())
      problem.left_out.push_back(wheel.name);
  }
}

Stop WheelNeeds::require_framework(const Package& wheel, const plan::WheelContents& contents) const {
  if (const std::optional<StackLibrary> other = other_framework(wheel)) {
    Refusal refusal = does_not_fit(
        fmt::format("{} was built for {} {}, and the stack is {}", label_of(wheel), other->title,
                    other->version.text(), stack_.summary()),
        fmt::format("write `framework: {} {}`, or take that package's wheel for the stack's release",
                    other->id, other->version.text()));
    const bool is_open =
        !conditions_.request.has_framework(other->id) ||
        manifest::Request(conditions_.request).version_of(other->id).overlaps(other->version);
    if (is_open && !conditions_.keep_framework)
      refusal.needs.push_back({Need::Kind::framework, other->id, other->version});
    return refusal;
  }
  if (contents.framework.empty() || stack_.find(contents.framework) != nullptr || conditions_.keep_framework)
    return {};
  return asking_for({Need::Kind::framework, contents.framework},
                    label_of(wheel) + " links " + matrix_.libraries.at(contents.framework).title);
}

/// The newest release of the library that the wheel can have been built for, by its date and by its C++
/// interface.
Version WheelNeeds::latest_framework_for(const Package& wheel, const plan::WheelContents& contents,
                                         PipProblem problem) const {
  const Library& library = matrix_.libraries.at(contents.framework);
  if (!matrix_.facts().released.contains(library.id)) return {};
  problem.constraints.push_back({wheel.name, {}, "==" + wheel.version});
  problem.as_of.reset();
  const std::optional<Date> published =
      wheel.is_direct() ? std::nullopt
                        : newest_alone(solver_, problem, {wheel.name}, false)[wheel.name].published;
  // Some are built against a candidate, just before the release.
  const Date last_day = published.value_or(Date()) + std::chrono::days(7);
  // A wheel with both kinds of string holds builds for several releases, so only its date tells the newest.
  const bool has_older_strings =
      contents.has_older_strings && !contents.has_newer_strings && !library.new_strings_since.empty();
  Version series;
  for (const auto& [release, date] : matrix_.facts().released.at(library.id)) {
    const bool was_out = published ? date <= last_day : has_older_strings;
    if (was_out && (!has_older_strings || release < library.new_strings_since)) series = release.first(2);
  }
  return series;
}

/// A framework's C++ interface changes with each release, and a wheel's metadata often does not say so.
Stop WheelNeeds::require_framework_of_its_day(const Package& wheel, const plan::WheelContents& contents,
                                              const PipProblem& problem) const {
  const StackLibrary* planned = stack_.find(contents.framework);
  if (planned == nullptr || !contents.is_tied_to_release || contains(wheel.version, "+") ||
      has(contents.framework_releases, planned->version.text()))
    return {};
  Version release;
  for (const std::string& each : contents.framework_releases)
    release = std::max(release, Version::leading(each));
  const bool is_certain = !release.empty();
  if (!is_certain) release = latest_framework_for(wheel, contents, problem);
  if (release.empty() || planned->version.starts_with(release)) return {};
  const std::string message = fmt::format("{} is compiled against {} {}{}", label_of(wheel), planned->title,
                                          release.text(), is_certain ? "" : " or an earlier release");
  const bool is_too_late = planned->version > release;
  if (is_too_late && !conditions_.keep_framework &&
      manifest::Request(conditions_.request).version_of(planned->id).overlaps(release))
    return asking_for({Need::Kind::framework, planned->id, release}, message);
  solver_.warn(fmt::format(
      "{}, and {} with {}. Write `framework: {} {}`, or give its source under `pip` to have it built",
      message, is_too_late || is_certain ? "is unlikely to load" : "may not load", planned->label(),
      planned->id, release.text()));
  return {};
}

Stop WheelNeeds::require_libraries(const Package& wheel, const plan::WheelContents& contents) const {
  const bool shares_cuda = stack_.find(contents.framework) != nullptr;
  if (shares_cuda && contents.cuda != 0 && !stack_.cuda.empty() && contents.cuda != stack_.cuda[0])
    return Refusal{
        {ErrorKind::no_stack,
         fmt::format("{} was built for CUDA {}, and must share it with {}", label_of(wheel), contents.cuda,
                     stack_.summary()),
         fmt::format(
             "write `cuda: {}` and a `framework` that has it, or take that package's build for CUDA {}",
             contents.cuda, stack_.cuda[0])},
        {{Need::Kind::cuda, label_of(wheel), Version(std::to_string(contents.cuda))}}};
  std::vector<plan::Soname> lacking = plan::lacking_in(matrix_, stack_, contents.libraries);
  // The choice of a CUDA comes before that of its cuDNN.
  std::ranges::stable_sort(lacking, {}, &plan::Soname::is_cudnn);
  for (const plan::Soname& library : lacking) {
    if (has(conditions_.learnt.second_libraries, library.name) || has(conditions_.components, library.name) ||
        (library.is_cudnn() && conditions_.request.without_cudnn))
      continue;
    const bool tells_its_cuda = contents.cuda >= 11 && library.is_of_cuda(contents.cuda);
    const Version version = library.is_cudnn() || tells_its_cuda
                                ? Version(std::to_string(tells_its_cuda ? contents.cuda : library.number))
                                : library.cuda(matrix_);
    const Need move{library.is_cudnn() ? Need::Kind::cudnn : Need::Kind::cuda, label_of(wheel), version};
    const Need beside{Need::Kind::second_library, library.name};
    Refusal refusal = does_not_fit(
        fmt::format(
            "{} needs {}, which is a part of {} {}, and no stack with that fits the manifest and the hosts",
            label_of(wheel), library.name, library.is_cudnn() ? "cuDNN" : "CUDA", version.text()),
        fmt::format("ask for a release of {} that goes with {}; `envforge plan` with `cuda: {}` says why "
                    "that CUDA does not fit",
                    wheel.name, stack_.summary(), version.text()));
    // Moving a framework to another CUDA would cost its newest releases, and those of the packages that go
    // with it.
    refusal.needs = stack_.libraries.empty() && !conditions_.keep_stack ? std::vector{move, beside}
                                                                        : std::vector{beside, move};
    if (version.empty()) refusal.needs.clear();
    refusal.needs.push_back({Need::Kind::older_packages});
    return refusal;
  }
  return {};
}

Stop WheelNeeds::require_needs(const PipProblem& problem, const Packages& packages) const {
  std::map<std::string, plan::WheelContents> all = read(problem, packages);
  for (const Package& wheel : packages) {
    const plan::WheelContents& contents = all[wheel.name];
    if (contents.is_empty && may_be_placeholder(wheel) &&
        std::ranges::count(problem.wanted, wheel.name, &manifest::Requirement::name) > 0)
      return does_not_fit(
          fmt::format("{} is an empty placeholder, and no other release fits", label_of(wheel)),
          "add the index or the repository that its authors name to the manifest, or take it out");
    if (Stop stop = require_framework(wheel, contents)) return stop;
    if (Stop stop = require_framework_of_its_day(wheel, contents, problem)) return stop;
    if (Stop stop = require_libraries(wheel, contents)) return stop;
  }
  for (const auto& [name, contents] : all) {
    if (!contents.misfit.empty() && !stack_.cuda.empty())
      solver_.warn(
          fmt::format("{}, so it will fail its check. Take another release of {}, or build it from source",
                      contents.misfit, name));
  }
  return {};
}

}  // namespace envforge
