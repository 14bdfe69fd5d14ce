#include "logs/releases.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "plan/rules.h"

namespace envforge::logs {

namespace {

plan::Candidate stack_of(const plan::Matrix& matrix, const Library& library, const plan::LibraryRow& row,
                         const Version& release) {
  Stack stack{{{library.id, library.title, release, row.build}},
              false,
              {},
              cuda_of_build(row.build),
              row.tested_cudnn};
  if (stack.cuda.empty()) stack.cuda = row.tested_cuda.empty() ? row.cuda.lowest() : row.tested_cuda;
  plan::Candidate candidate = plan::look_up(matrix, stack);
  candidate.libraries = {&row};
  return candidate;
}

/// From the oldest release to the newest. Of one release, PyPI's build comes first.
std::vector<plan::Candidate> builds_in(const std::vector<plan::LibraryRow>& rows, const plan::Matrix& matrix,
                                       const Library& library) {
  std::vector<plan::Candidate> builds;
  for (const plan::LibraryRow& row : rows) {
    for (const Version& release : row.releases) builds.push_back(stack_of(matrix, library, row, release));
  }
  std::ranges::stable_sort(builds, {}, [](const plan::Candidate& each) {
    return std::pair(each.stack.framework().version, !each.framework()->on_pypi);
  });
  return builds;
}

const Version& release_of(const plan::Candidate& stack) {
  return stack.stack.framework().version;
}

std::string how_to_install(const Library& library, const plan::Candidate& build) {
  const std::string release = release_of(build).text();
  const plan::LibraryRow& row = *build.framework();
  std::string own = fmt::format("`envforge init --framework \"{} {}\" && envforge create` installs it",
                                library.id, release);
  if (row.on_pypi) return own;
  return fmt::format("{}; with pip, take `{}=={}+{}` from {}'s own index", own, row.package, release,
                     row.build, library.title);
}

}  // namespace

Version cuda_of_build(const std::string& build) {
  unsigned number = 0;
  if (!RE2::PartialMatch(build, R"(cu(\d{2,3})(?:\D|$))", &number) || (number < 75)) return {};
  return Version(fmt::format("{}.{}", number / 10, number % 10));
}

std::vector<plan::Candidate> builds_of(const plan::Matrix& matrix, const Library& library,
                                       const Version& release) {
  std::vector<plan::Candidate> builds = builds_in(matrix.usual_rows_of(library.id), matrix, library);
  // The tables lack some patch releases, which were built like the others of their series. Before version 1,
  // that does not hold.
  const bool has_it =
      std::ranges::any_of(builds, [&](const auto& each) { return release_of(each).starts_with(release); });
  const Version wanted = has_it || release[0] == 0 ? release : release.first(2);
  std::erase_if(builds, [&](const plan::Candidate& each) { return !release_of(each).starts_with(wanted); });
  const Version newest = builds.empty() ? Version() : release_of(builds.back());
  std::erase_if(builds, [&](const plan::Candidate& each) { return release_of(each) != newest; });
  return builds;
}

bool is_made_for(const plan::Matrix& matrix, const plan::Candidate& stack, const host::Host& host) {
  const plan::Fit fit = plan::assess(stack, host, false);
  const auto is_known = [&](const host::Gpu& gpu) {
    const host::GpuFamily* family = matrix.gpus.family(gpu.capability);
    return family == nullptr || stack.cuda->version >= family->first_cuda;
  };
  return fit.faults() == 0 && fit.cuda == Support::native && fit.libraries <= Support::partly_native &&
         std::ranges::all_of(host.gpus, is_known);
}

std::string cuda_and_cudnn(const plan::Candidate& stack) {
  const Version& cudnn = stack.stack.cudnn;
  return "CUDA " + stack.stack.cuda.first(2).text() +
         (cudnn.empty() ? "" : " and cuDNN " + cudnn.first(2).text());
}

std::string releases_that_fit(const plan::Matrix& matrix, const Library* library, const Version& release,
                              const host::Host& host) {
  if (host.gpus.empty() && host.driver.empty()) return {};
  const Library& shown = library != nullptr ? *library : matrix.libraries.default_library();
  // Advice may name only the builds that exist for this platform.
  std::vector<plan::Candidate> builds = builds_in(matrix.rows_of(shown.id), matrix, shown);
  std::erase_if(builds, [&](const plan::Candidate& each) { return !is_made_for(matrix, each, host); });
  if (builds.empty()) return {};
  const auto first_from = [&](const Version& version) {
    return std::ranges::find_if(builds,
                                [&](const plan::Candidate& each) { return release_of(each) >= version; });
  };
  const auto newest = first_from(release_of(builds.back()));
  const auto nearest = release.empty() || first_from(release) == builds.end() ? newest : first_from(release);
  const auto describe = [](const plan::Candidate& each) {
    return fmt::format("{} with CUDA {}", each.stack.framework().label(), each.stack.cuda.first(2).text());
  };
  const std::string range = release.empty() && !host.gpus.empty()
                                ? ", and the oldest is " + describe(builds.front())
                            : nearest != newest ? ", and the newest is " + describe(*newest)
                                                : "";
  return fmt::format("{}the {} release that fits is {}{}. For {}, {}",
                     library == nullptr ? "for example, " : "", release.empty() ? "newest" : "nearest",
                     describe(*nearest), range, release_of(*nearest).text(), how_to_install(shown, *nearest));
}

std::string releases_built_with(const plan::Matrix& matrix, const Library& library, const Version& cuda) {
  std::vector<plan::Candidate> builds = builds_in(matrix.usual_rows_of(library.id), matrix, library);
  std::erase_if(builds, [&](const plan::Candidate& each) { return !each.stack.cuda.starts_with(cuda); });
  if (builds.empty()) return {};
  const std::string first = release_of(builds.front()).text();
  const std::string last = release_of(builds.back()).text();
  return library.title + " " + (first == last ? first : first + " to " + last);
}

}  // namespace envforge::logs
