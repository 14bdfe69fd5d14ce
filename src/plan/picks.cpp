#include "plan/picks.h"

namespace envforge::plan {
namespace {

using manifest::Request;

/// The version to try when a spec asks for more than the tables have; empty when it does not.
Version beyond(const VersionSpec& spec, const Version& newest) {
  Version asked = spec.lowest();
  if (asked.empty() || newest.first(asked.size()) >= asked || !spec.admits(asked)) return {};
  return asked.size() == 1 ? Version(asked.text() + ".0") : asked;
}

/// A patch release of a known series, newer than the tables' last.
bool is_later_patch(const VersionSpec& spec, const Version& last) {
  return spec.lowest().size() > 2 && spec.lowest().starts_with(last.first(2)) && !beyond(spec, last).empty();
}

/// The newest release of the row that the request allows, and that was out on its `as_of`. If none was out
/// yet, it is the last patch of the first series. It is empty if the request allows none.
Version release_pick(const Matrix& matrix, const LibraryRow& row, const Request& request, VersionSpec spec) {
  if (request.preferred.contains(row.name)) {
    VersionSpec preferred = spec;
    preferred.narrow(VersionSpec(request.preferred.at(row.name)));
    if (std::ranges::any_of(row.releases, [&](const Version& each) { return preferred.admits(each); }))
      spec = preferred;
  }
  Version pick;
  for (const Version& release : row.releases) {
    if (!spec.admits(release)) continue;
    const bool is_patch_of_late = request.as_of && !matrix.facts().was_out(row.name, pick, *request.as_of) &&
                                  release.starts_with(pick.first(2));
    if (pick.empty() || !request.as_of || is_patch_of_late ||
        matrix.facts().was_out(row.name, release, *request.as_of))
      pick = release;
  }
  return pick;
}

/// The Pythons in order of preference. With `as_of`, the newest that packages then had wheels for comes
/// first, and those that did not yet exist come last, oldest first.
std::vector<Version> pythons_by_date(const Matrix& matrix, const Request& request) {
  std::vector<Version> pythons = matrix.pythons;
  if (!request.as_of) return pythons;
  const auto later = std::stable_partition(pythons.begin(), pythons.end(), [&](const Version& series) {
    return matrix.facts().was_out("python", series, *request.as_of - std::chrono::days(365));
  });
  std::sort(later, pythons.end());
  return pythons;
}

std::vector<Version> preferred_pythons(const Matrix& matrix, const Request& request) {
  std::vector<Version> pythons = pythons_by_date(matrix, request);
  if (request.preferred.contains("python"))
    std::stable_partition(pythons.begin(), pythons.end(), [&](const Version& series) {
      return request.preferred.at("python").starts_with(series);
    });
  return pythons;
}

}  // namespace

std::vector<Pick<CudaRow>> cuda_picks(const Matrix& matrix, const VersionSpec& spec) {
  std::vector<Pick<CudaRow>> picks;
  for (const CudaRow& row : matrix.cuda) {
    // The plan is only as exact as the manifest: sources package CUDA by minor version.
    Version version = spec.precision() <= 2 && spec.admits(row.version) ? row.version : Version();
    for (const auto& release : row.releases) {
      if (spec.precision() > 2 && spec.admits(release.first)) version = release.first;
    }
    // Patch numbers are small; 11.8.89 is the version of a component, not of a release.
    if (version.empty() && is_later_patch(spec, row.releases.rbegin()->first) && spec.lowest()[2] < 10)
      version = spec.lowest();
    if (!version.empty()) picks.push_back({&row, version});
  }
  const Version newer = beyond(spec, matrix.cuda.back().version);
  if (picks.empty() && newer.first(2) > matrix.cuda.back().version)
    picks.push_back({&matrix.cuda.back(), newer});
  return picks;
}

std::vector<Pick<CudnnRow>> cudnn_picks(const Matrix& matrix, const Request& request) {
  if (request.without_cudnn) return {{nullptr, {}}};
  const VersionSpec& spec = request.cudnn;
  const Version asked = spec.lowest();
  std::vector<Pick<CudnnRow>> picks;
  const CudnnRow* same_series = nullptr;
  for (const CudnnRow& row : matrix.cudnn) {
    if (spec.overlaps(row.version))
      picks.push_back(
          {&row, asked.size() > row.version.size() && asked.starts_with(row.version) ? asked : row.version});
    if (asked.size() > 2 && row.version.starts_with(asked.first(2))) same_series = &row;
  }
  if (!picks.empty()) return picks;
  if (same_series != nullptr && spec.admits(asked)) return {{same_series, asked}};
  const Version newer = beyond(spec, matrix.cudnn.back().version);
  if (!newer.empty()) picks.push_back({&matrix.cudnn.back(), newer});
  return picks;
}

std::vector<Pick<LibraryRow>> framework_picks(const Matrix& matrix, const Request& request,
                                              const manifest::Framework& framework, bool every_release) {
  const VersionSpec& spec = framework.version;
  std::vector<Pick<LibraryRow>> known;
  std::vector<Pick<LibraryRow>> guessed;
  const Version newest = matrix.newest(framework.id);
  for (const LibraryRow& row :
       request.without_cuda ? matrix.cpu_rows_of(framework.id) : matrix.rows_of(framework.id)) {
    if (request.without_cuda && row.build.empty()) continue;
    const Version best = release_pick(matrix, row, request, spec);
    for (const Version& release : row.releases) {
      if (release == best || (every_release && spec.admits(release))) known.push_back({&row, release});
    }
    if (row.releases.back() == newest && !beyond(spec, newest).empty()) {
      guessed.push_back({&row, beyond(spec, newest)});
    } else if (std::ranges::any_of(row.releases, [&](const Version& v) { return is_later_patch(spec, v); })) {
      guessed.push_back({&row, spec.lowest()});
    }
  }
  return known.empty() ? guessed : known;
}

Version python_pick(const Matrix& matrix, const Request& request, const VersionSpec& supported) {
  const VersionSpec& spec = request.python;
  const Version asked = spec.lowest();
  for (const Version& series : preferred_pythons(matrix, request)) {
    if (!spec.overlaps(series) || !supported.admits(series)) continue;
    const bool exact =
        asked.size() > 2 && spec.clauses().size() == 1 && spec.clauses()[0].op == VersionSpec::Op::equal;
    return exact ? asked : series;
  }
  const Version newer = beyond(spec, *std::ranges::max_element(matrix.pythons));
  return supported.admits(newer) ? newer : Version();
}

}  // namespace envforge::plan
