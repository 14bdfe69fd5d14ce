#include "plan/candidates.h"

#include <fmt/format.h>

#include "manifest/marker.h"
#include "manifest/requirement.h"
#include "plan/ranking.h"

namespace envforge::plan {
namespace {

using manifest::Request;
using manifest::Source;
using Wheels = LibraryRow::Wheels;

template <class Row>
struct Pick {
  const Row* row;
  Version version;
};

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

/// The newest release of the row that the request allows, and that was out on its `as_of`. If none was out
/// yet, it is the last patch of the first series. It is empty if the request allows none.
Version release_pick(const Matrix& matrix, const LibraryRow& row, const Request& request) {
  Version pick;
  for (const Version& release : row.releases) {
    if (!request.framework_version.admits(release)) continue;
    const bool is_patch_of_late = request.as_of && !matrix.facts().was_out(row.name, pick, *request.as_of) &&
                                  release.starts_with(pick.first(2));
    if (pick.empty() || !request.as_of || is_patch_of_late ||
        matrix.facts().was_out(row.name, release, *request.as_of))
      pick = release;
  }
  return pick;
}

std::vector<Pick<LibraryRow>> framework_picks(const Matrix& matrix, const Request& request) {
  const VersionSpec& spec = request.framework_version;
  std::vector<Pick<LibraryRow>> known;
  std::vector<Pick<LibraryRow>> guessed;
  const Version newest = matrix.newest(request.framework);
  for (const LibraryRow& row : matrix.rows_of(request.framework)) {
    if (const Version release = release_pick(matrix, row, request); !release.empty())
      known.push_back({&row, release});
    if (row.releases.back() == newest && !beyond(spec, newest).empty()) {
      guessed.push_back({&row, beyond(spec, newest)});
    } else if (std::ranges::any_of(row.releases, [&](const Version& v) { return is_later_patch(spec, v); })) {
      guessed.push_back({&row, spec.lowest()});
    }
  }
  return known.empty() ? guessed : known;
}

/// The Pythons in order of preference. With `as_of`, the newest that packages then had wheels for comes
/// first, and those that did not yet exist come last, oldest first.
std::vector<Version> preferred_pythons(const Matrix& matrix, const Request& request) {
  std::vector<Version> pythons = matrix.pythons;
  if (!request.as_of) return pythons;
  const auto later = std::stable_partition(pythons.begin(), pythons.end(), [&](const Version& series) {
    return matrix.facts().was_out("python", series, *request.as_of - std::chrono::days(365));
  });
  std::sort(later, pythons.end());
  return pythons;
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

bool has_build_for(const Matrix& matrix, const Pick<CudnnRow>& cudnn, const Version& cuda) {
  // No table says which builds exist for a CUDA major version beyond it; the newest cuDNN is the best guess.
  if (cuda[0] > matrix.cuda.back().version[0]) return cudnn.row == &matrix.cudnn.back();
  return std::ranges::any_of(cudnn.row->cuda, [&](const Version& build) { return cuda.starts_with(build); });
}

/// Tries every combination. If none works, it reports the conflict of the one that passed the most checks.
class CandidateSearch {
 public:
  CandidateSearch(const Matrix& matrix, const Request& request)
      : matrix_(matrix),
        request_(request),
        cudas_(cuda_picks(matrix, request.cuda)),
        cudnns_(cudnn_picks(matrix, request)) {}

  Candidates run() {
    if (cudas_.empty()) {
      note_conflict(0, [&] {
        return fmt::format("there is no CUDA {}; `envforge matrix cuda` lists the releases",
                           request_.cuda.text());
      });
    } else if (cudnns_.empty()) {
      note_conflict(0, [&] {
        return fmt::format("there is no cuDNN {}; `envforge matrix cudnn` lists the releases",
                           request_.cudnn.text());
      });
    } else if (request_.framework.empty()) {
      add_framework({nullptr, {}});
    } else {
      const auto picks = framework_picks(matrix_, request_);
      if (picks.empty()) {
        note_conflict(0, [&] { return unknown_release(); });
      }
      for (auto pick = picks.rbegin(); pick != picks.rend(); ++pick) add_framework(*pick);
    }
    if (result_.stacks.empty())
      result_.conflict = {{Cause::version_conflict, Severity::error, conflict_, ""}};
    return std::move(result_);
  }

 private:
  template <class Message>
  void note_conflict(int stage, const Message& message) {
    if (stage <= stage_) return;
    stage_ = stage;
    conflict_ = message();
  }

  [[nodiscard]] std::string unknown_release() const {
    const Library& library = matrix_.libraries.at(request_.framework);
    const auto& rows = matrix_.rows_of(library.id);
    const bool is_older =
        !rows.empty() && request_.framework_version.lowest() < rows.front().releases.front();
    return fmt::format("the tables have no {} {}; {}", library.title, request_.framework_version.text(),
                       is_older && !library.older_releases.empty()
                           ? library.older_releases
                           : fmt::format("`envforge matrix {}` lists the releases", library.id));
  }

  void add_framework(const Pick<LibraryRow>& pick) {
    Candidate candidate;
    Stack& stack = candidate.stack;
    if (pick.row != nullptr) {
      candidate.libraries = {pick.row};
      candidate.is_after_date =
          request_.as_of && !matrix_.facts().was_out(request_.framework, pick.version, *request_.as_of);
      stack.libraries = {{request_.framework, matrix_.libraries.at(request_.framework).title, pick.version,
                          pick.row->build}};
    }
    // Of a release newer than the tables, the manifest knows more than they do.
    newer_than_matrix_ =
        pick.row != nullptr && pick.version.first(2) > matrix_.newest(stack.framework().id).first(2);
    const VersionSpec supported = pick.row == nullptr || (newer_than_matrix_ && !request_.python.any())
                                      ? VersionSpec()
                                      : pick.row->python;
    if (request_.wants_python()) stack.python = python_pick(matrix_, request_, supported);
    if (request_.wants_python() && stack.python.empty()) {
      note_conflict(1, [&] {
        return fmt::format("{} needs Python {}, not {}",
                           pick.row == nullptr ? "envforge" : stack.framework().label(),
                           pick.row == nullptr ? ">=3.6" : supported.text(), request_.python.text());
      });
      return;
    }
    for (auto cuda = cudas_.rbegin(); cuda != cudas_.rend(); ++cuda) {
      candidate.cuda = cuda->row;
      stack.cuda = cuda->version;
      if (pick.row != nullptr && !pick.row->cuda.admits(stack.cuda) &&
          !(newer_than_matrix_ && !request_.cuda.any())) {
        note_conflict(2, [&] {
          return fmt::format("{} needs CUDA {}, not {}", stack.framework().label(), pick.row->cuda.text(),
                             request_.cuda.text());
        });
        continue;
      }
      for (auto cudnn = cudnns_.rbegin(); cudnn != cudnns_.rend(); ++cudnn) add_cudnn(candidate, *cudnn);
    }
  }

  void add_cudnn(Candidate& candidate, const Pick<CudnnRow>& cudnn) {
    Stack& stack = candidate.stack;
    const LibraryRow* framework = candidate.framework();
    candidate.cudnn = cudnn.row;
    stack.cudnn = cudnn.version;
    if (framework != nullptr && (cudnn.row == nullptr || (!framework->cudnn.admits(stack.cudnn) &&
                                                          !(newer_than_matrix_ && !request_.cudnn.any())))) {
      note_conflict(3, [&] {
        return fmt::format("{} needs cuDNN {}, not {}", stack.framework().label(), framework->cudnn.text(),
                           cudnn.row == nullptr ? "none" : request_.cudnn.text());
      });
    } else if (cudnn.row != nullptr && !has_build_for(matrix_, cudnn, stack.cuda)) {
      note_conflict(4, [&] {
        return fmt::format("cuDNN {} has no build for CUDA {}", stack.cudnn.text(), stack.cuda.text());
      });
    } else if (choose_provider(candidate) && source_has(candidate) && has_components(stack) &&
               pip_agrees(candidate)) {
      result_.stacks.push_back(candidate);
    }
  }

  bool choose_provider(Candidate& candidate) {
    const LibraryRow* framework = candidate.framework();
    if (framework == nullptr) return true;
    Stack& stack = candidate.stack;
    const bool as_pinned = newer_than_matrix_ || (stack.cuda.starts_with(framework->tested_cuda) &&
                                                  stack.cudnn.starts_with(framework->tested_cudnn));
    stack.own_wheels =
        (request_.source == Source::automatic || request_.source == Source::wheels) &&
        (framework->wheels == Wheels::open || (framework->wheels == Wheels::fixed && as_pinned));
    // Naming a source must not be what takes a project back to an old release, whose wheel holds its own CUDA
    // anyway.
    const bool only_for_source = matrix_.libraries.at(request_.framework).fixes_cuda &&
                                 request_.source != Source::automatic && request_.framework_version.any();
    if (stack.own_wheels || (!framework->bare.empty() && !only_for_source)) return true;
    note_conflict(5, [&] {
      return fmt::format("{} brings its own CUDA as wheels, so it cannot take CUDA from {}",
                         stack.framework().label(), name_of(request_.source));
    });
    return false;
  }

  /// What conda-forge has changes by the day, so only the other two sources can rule a stack out here.
  bool source_has(const Candidate& candidate) {
    const Source source = request_.source;
    if (candidate.cuda->from.empty() && candidate.cuda->version < matrix_.cuda.back().version) {
      note_conflict(6, [&] {
        const std::string user = candidate.framework() == nullptr
                                     ? ""
                                     : ", which " + candidate.stack.framework().label() + " needs";
        return fmt::format("no source has CUDA {}{}", candidate.stack.cuda.text(), user);
      });
      return false;
    }
    if (source == Source::automatic || source == Source::conda_forge || is_obtainable(candidate, source))
      return true;
    note_conflict(6, [&] {
      const bool cuda = !offers(candidate.cuda->from, name_of(source), 0);
      return fmt::format("source `{}` has no {}CUDA {}", name_of(source),
                         cuda ? "" : "cuDNN " + candidate.stack.cudnn.text() + " for ",
                         candidate.stack.cuda.text());
    });
    return false;
  }

  bool has_components(const Stack& stack) {
    return std::ranges::all_of(matrix_.components, [&](const Component& part) {
      if (stack.cuda >= part.since || !has(request_.components, part.name)) return true;
      note_conflict(7, [&] {
        return fmt::format("component {} needs CUDA {} or later, not {}", part.name, part.since.text(),
                           stack.cuda.text());
      });
      return false;
    });
  }

  bool pip_agrees(const Candidate& candidate) {
    const Stack& stack = candidate.stack;
    return std::ranges::all_of(planned_in_pip_, [&](const PlannedInPip& pip) {
      const bool cudnn = pip.name.starts_with("nvidia-cudnn-cu");
      if (cudnn ? !stack.cudnn.empty() && pip.name.ends_with(std::to_string(stack.cuda[0])) &&
                      pip.versions.overlaps(stack.cudnn)
                : candidate.framework() != nullptr && pip.name == candidate.framework()->package &&
                      pip.versions.admits(stack.framework().version)) {
        return true;
      }
      note_conflict(8, [&] {
        return fmt::format(
            "`{}` in `pip` would replace or bypass the planned {}; take it out of `pip` and say what you "
            "want with `{}`",
            pip.text, cudnn ? "cuDNN" : "framework", cudnn ? "cudnn" : "framework");
      });
      return false;
    });
  }

  /// A `pip:` item for something that the plan chooses too.
  struct PlannedInPip {
    std::string text;
    std::string name;
    VersionSpec versions;
  };

  [[nodiscard]] std::vector<PlannedInPip> planned_in_pip(const Strings& pip) const {
    std::vector<PlannedInPip> found;
    for (const manifest::Requirement& item : manifest::parse_requirements(pip)) {
      if (!manifest::marker_holds(item.marker, {}).value_or(true)) continue;
      if (item.name.starts_with("nvidia-cudnn-cu") || matrix_.libraries.in_package(item.name) != nullptr)
        found.push_back({redact(item.text()), item.name, item.spec()});
    }
    return found;
  }

  const Matrix& matrix_;
  const Request& request_;
  std::vector<Pick<CudaRow>> cudas_;
  std::vector<Pick<CudnnRow>> cudnns_;
  std::vector<PlannedInPip> planned_in_pip_ = planned_in_pip(request_.pip);
  bool newer_than_matrix_ = false;
  int stage_ = -1;
  std::string conflict_;
  Candidates result_;
};

}  // namespace

Candidates candidates_for(const Matrix& matrix, const Request& request) {
  Candidates candidates = CandidateSearch(matrix, request).run();
  if (!request.toolchain || candidates.stacks.empty()) return candidates;
  const Version newest = std::ranges::max_element(candidates.stacks, {}, [](const Candidate& c) {
                           return c.stack.cuda;
                         })->stack.cuda;
  std::erase_if(candidates.stacks, [](const Candidate& c) { return c.cuda->gcc.empty(); });
  const auto first = std::ranges::find_if(matrix.cuda, [](const CudaRow& row) { return !row.gcc.empty(); });
  if (candidates.stacks.empty())
    candidates.conflict = {
        {Cause::toolchain, Severity::error,
         fmt::format("no source has the nvcc of CUDA {}; the oldest on offer is that of CUDA {}",
                     newest.text(), first == matrix.cuda.end() ? "none" : first->version.text()),
         ""}};
  return candidates;
}

std::vector<Version> other_pythons(const Matrix& matrix, const Candidate& candidate, const Request& request) {
  const Version planned = candidate.stack.python.first(2);
  std::vector<Version> others;
  for (const Version& series : matrix.pythons) {
    const auto takes_it = [&](const LibraryRow* row) { return row == nullptr || row->python.admits(series); };
    if (series != planned && request.python.overlaps(series) &&
        std::ranges::all_of(candidate.libraries, takes_it))
      others.push_back(series);
  }
  std::ranges::sort(others, {}, [&](const Version& series) {
    return std::pair(series > planned, std::abs(ordinal(series) - ordinal(planned)));
  });
  return others;
}

bool is_obtainable(const Candidate& candidate, Source source) {
  const auto known = [&](const Strings& from) {
    const auto has_it = [&](Source each) { return offers(from, name_of(each), candidate.stack.cuda[0]); };
    return source == Source::automatic
               ? has_it(Source::conda_forge) || has_it(Source::wheels) || has_it(Source::nvidia)
               : has_it(source);
  };
  return known(candidate.cuda->from) && (candidate.cudnn == nullptr || known(candidate.cudnn->from));
}

Findings stack_warnings(const Matrix& matrix, const Candidate& candidate, const Request& request) {
  const Stack& stack = candidate.stack;
  Findings findings;
  const auto check_known = [&](std::string_view what, const Version& version, const Version& newest) {
    if (version.first(newest.size()) <= newest) return;
    findings.push_back({Cause::beyond_matrix, Severity::warning,
                        fmt::format("{} {} is newer than envforge's tables; it is planned as if it were {}",
                                    what, version.text(), newest.text()),
                        "upgrade envforge, or add a row to your site's matrix file"});
  };
  check_known("CUDA", stack.cuda, candidate.cuda->releases.rbegin()->first);
  check_known("cuDNN", stack.cudnn, matrix.cudnn.back().version);
  check_known("Python", stack.python, *std::ranges::max_element(matrix.pythons));
  for (std::size_t i = 0; i < stack.libraries.size(); ++i) {
    if (const LibraryRow* row = candidate.libraries[i])
      check_known(stack.libraries[i].title, stack.libraries[i].version, row->releases.back());
  }
  if (candidate.cudnn != nullptr && !candidate.cudnn->caution.empty()) {
    findings.push_back({Cause::version_conflict, Severity::warning,
                        fmt::format("cuDNN {} {}", stack.cudnn.text(), candidate.cudnn->caution),
                        "choose another release of cuDNN"});
  }
  if (!is_obtainable(candidate, request.source)) {
    findings.push_back(
        {Cause::beyond_matrix, Severity::warning,
         fmt::format("{} is not known to have all of {}; locking may fail",
                     request.source == Source::automatic ? "any source" : name_of(request.source),
                     stack.summary()),
         "leave `source` and `cudnn` out, to have them chosen"});
  }
  return findings;
}

}  // namespace envforge::plan
