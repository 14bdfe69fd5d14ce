#include "plan/candidates.h"

#include <fmt/format.h>

#include "manifest/marker.h"
#include "manifest/requirement.h"
#include "plan/forward_compat.h"
#include "plan/gpu_requirements.h"
#include "plan/implied.h"
#include "plan/picks.h"
#include "plan/ranking.h"

namespace envforge::plan {
namespace {

using manifest::Request;
using manifest::Source;
using Wheels = LibraryRow::Wheels;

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
        cudnns_(cudnn_picks(matrix, request)) {
    for (const manifest::Framework& framework : frameworks_) {
      // Such a package may need an earlier patch release than the newest.
      const bool is_tied = std::ranges::any_of(gpu_needs_, [&](const GpuRequirement& need) {
        return need.family.library == framework.id &&
               std::ranges::any_of(need.family.builds,
                                   [](const PackageBuild& build) { return build.library.precision() > 2; });
      });
      newest_[framework.id] = matrix.newest(framework.id);
      picks_.push_back(framework_picks(matrix, request, framework, is_tied));
    }
  }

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
    } else {
      Candidate candidate;
      add_frameworks(candidate);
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

  [[nodiscard]] std::string unknown_release(const manifest::Framework& framework) const {
    const Library& library = matrix_.libraries.at(framework.id);
    const auto& rows = matrix_.rows_of(library.id);
    if (request_.without_cuda && matrix_.cpu_rows_of(library.id).empty())
      return fmt::format("the tables have no build of {} for `cuda: none`", library.title);
    if (const MissingBuilds* missing = matrix_.missing_builds(library.id);
        missing != nullptr && !request_.without_cuda)
      return fmt::format("there is no GPU build of {} for {}: {}",
                         trim(library.title + " " + framework.version.text()), matrix_.platform().name(),
                         missing->reason);
    const bool is_older = !rows.empty() && framework.version.lowest() < rows.front().releases.front();
    return fmt::format("the tables have no {} {}; {}", library.title, framework.version.text(),
                       is_older && !library.older_releases.empty()
                           ? library.older_releases
                           : fmt::format("`envforge matrix {}` lists the releases", library.id));
  }

  /// Tries each release of the next framework that the candidate lacks, newest first.
  void add_frameworks(Candidate& candidate) {
    const std::size_t next = candidate.libraries.size();
    if (next == frameworks_.size()) return add_python(candidate);
    const std::string& id = frameworks_[next].id;
    if (picks_[next].empty()) note_conflict(0, [&] { return unknown_release(frameworks_[next]); });
    for (auto pick = picks_[next].rbegin(); pick != picks_[next].rend(); ++pick) {
      Candidate more = candidate;
      more.libraries.push_back(pick->row);
      more.stack.libraries.push_back({id, matrix_.libraries.at(id).title, pick->version, pick->row->build});
      if (next == 0)
        more.is_after_date = request_.as_of && !matrix_.facts().was_out(id, pick->version, *request_.as_of);
      add_frameworks(more);
    }
  }

  /// Of a release that is newer than the tables, the manifest knows more than they do.
  [[nodiscard]] bool is_newer_than_matrix(const StackLibrary& library) const {
    return library.version.first(2) > newest_.at(library.id).first(2);
  }

  /// What the frameworks together allow for one part of the stack, given what the manifest asks for it.
  [[nodiscard]] VersionSpec supported(const Candidate& candidate, VersionSpec LibraryRow::*part,
                                      const VersionSpec& asked) const {
    VersionSpec all;
    for (std::size_t i = 0; i < candidate.libraries.size(); ++i) {
      if (asked.any() || !is_newer_than_matrix(candidate.stack.libraries[i]))
        all.narrow(candidate.libraries[i]->*part);
    }
    return all;
  }

  /// Such as "NAME 2.8 needs CUDA 12.8, not 11".
  static std::string needs(const Candidate& candidate, VersionSpec LibraryRow::*part, const char* title,
                           const std::string& asked) {
    Strings each;
    for (std::size_t i = 0; i < candidate.libraries.size(); ++i)
      each.push_back(fmt::format("{} needs {} {}", candidate.stack.libraries[i].label(), title,
                                 (candidate.libraries[i]->*part).text()));
    if (each.size() < 2)
      return fmt::format("{}, not {}", each.empty() ? "envforge needs Python >=3.6" : each[0], asked);
    if (!asked.empty()) each.push_back("the manifest asks for " + asked);
    return join(each, ", and ");
  }

  void add_python(Candidate& candidate) {
    Stack& stack = candidate.stack;
    if (request_.wants_python())
      stack.python =
          python_pick(matrix_, request_, supported(candidate, &LibraryRow::python, request_.python));
    if (request_.wants_python() && stack.python.empty())
      return note_conflict(
          1, [&] { return needs(candidate, &LibraryRow::python, "Python", request_.python.text()); });
    if (!request_.without_cuda) return add_cuda(candidate);
    candidate.cuda = &matrix_.cuda.front();
    keep_if_pip_agrees(candidate);
  }

  void add_cuda(Candidate& candidate) {
    const VersionSpec cudas = supported(candidate, &LibraryRow::cuda, request_.cuda);
    const VersionSpec cudnns = supported(candidate, &LibraryRow::cudnn, request_.cudnn);
    for (auto cuda = cudas_.rbegin(); cuda != cudas_.rend(); ++cuda) {
      candidate.cuda = cuda->row;
      candidate.stack.cuda = cuda->version;
      if (!cudas.admits(cuda->version)) {
        note_conflict(2, [&] { return needs(candidate, &LibraryRow::cuda, "CUDA", request_.cuda.text()); });
        continue;
      }
      for (auto cudnn = cudnns_.rbegin(); cudnn != cudnns_.rend(); ++cudnn)
        add_cudnn(candidate, *cudnn, cudnns);
    }
  }

  void add_cudnn(Candidate& candidate, const Pick<CudnnRow>& cudnn, const VersionSpec& allowed) {
    Stack& stack = candidate.stack;
    candidate.cudnn = cudnn.row;
    stack.cudnn = cudnn.version;
    if (!candidate.libraries.empty() && (cudnn.row == nullptr || !allowed.admits(stack.cudnn))) {
      note_conflict(3, [&] {
        return needs(candidate, &LibraryRow::cudnn, "cuDNN",
                     cudnn.row == nullptr ? "none" : request_.cudnn.text());
      });
    } else if (cudnn.row != nullptr && !has_build_for(matrix_, cudnn, stack.cuda)) {
      note_conflict(4, [&] {
        return fmt::format("cuDNN {} has no build for CUDA {}", stack.cudnn.text(), stack.cuda.text());
      });
    } else if (choose_provider(candidate) && source_has(candidate) && has_components(stack)) {
      keep_if_pip_agrees(candidate);
    }
  }

  void keep_if_pip_agrees(Candidate& candidate) {
    if (!pip_agrees(candidate)) return;
    const GpuRequirement* misfit = choose_builds(gpu_needs_, candidate);
    if (misfit == nullptr) return result_.stacks.push_back(candidate);
    note_conflict(9 + static_cast<int>(candidate.packages.size()), [&] {
      // If the platform lacks the package, no other part of the manifest is to blame.
      if (!misfit->family.lacks.empty()) return misfit->explain_misfit(candidate);
      Strings others;
      for (const PlannedPackage& package : candidate.packages) others.push_back(package.name);
      return fmt::format("{}, and the rest of the manifest{} leads to {}", misfit->explain_misfit(candidate),
                         others.empty() ? "" : " (with " + join(others, ", ") + ")",
                         candidate.stack.summary());
    });
  }

  bool choose_provider(Candidate& candidate) {
    Stack& stack = candidate.stack;
    const auto& rows = candidate.libraries;
    if (rows.empty()) return true;
    stack.own_wheels = request_.source == Source::automatic || request_.source == Source::wheels;
    const auto pinning = candidate.pinning_library();
    if (pinning) {
      stack.own_wheels = is_newer_than_matrix(stack.libraries[*pinning]) ||
                         (stack.cuda.starts_with(rows[*pinning]->tested_cuda) &&
                          stack.cudnn.starts_with(rows[*pinning]->tested_cudnn));
    } else if (!std::ranges::all_of(rows,
                                    [](const LibraryRow* row) { return row->wheels == Wheels::open; })) {
      stack.own_wheels = false;
    }
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const bool has_its_wheels = stack.own_wheels && (rows[i]->wheels == Wheels::open || pinning == i);
      // Naming a source must not be what takes a project back to an old release, whose wheel holds its own
      // CUDA anyway.
      const bool only_for_source = matrix_.libraries.at(frameworks_[i].id).fixes_cuda &&
                                   !matrix_.prefers_wheels && request_.source != Source::automatic &&
                                   frameworks_[i].version.any();
      if (has_its_wheels || (!rows[i]->bare.empty() && !only_for_source)) continue;
      note_conflict(5, [&] {
        return fmt::format(
            "{} brings its own CUDA as wheels, so it cannot take CUDA from {}", stack.libraries[i].label(),
            request_.source == Source::automatic ? "elsewhere, as the rest needs" : name_of(request_.source));
      });
      return false;
    }
    return true;
  }

  /// What conda-forge has changes by the day, so only the other two sources can rule a stack out here.
  bool source_has(const Candidate& candidate) {
    const Source source = request_.source;
    if (candidate.cuda->from.empty() && candidate.cuda->version < matrix_.cuda.back().version) {
      note_conflict(6, [&] {
        const std::string user = candidate.framework() == nullptr
                                     ? ""
                                     : ", which " + candidate.stack.framework().label() + " needs";
        return fmt::format("no source has CUDA {}{}{}", candidate.stack.cuda.text(),
                           matrix_.platform().suffix().empty() ? "" : " for " + matrix_.platform().name(),
                           user);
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
    if (const auto lacking = std::ranges::find_first_of(request_.components, matrix_.lacking_components);
        lacking != request_.components.end()) {
      note_conflict(7, [&] {
        return fmt::format("component {} does not exist for {}", *lacking, matrix_.platform().name());
      });
      return false;
    }
    return std::ranges::all_of(matrix_.components, [&](const Component& part) {
      if (stack.cuda >= part.since || !has(request_.components, part.name)) return true;
      note_conflict(7, [&] {
        return fmt::format("component {} needs CUDA {} or later, not {}", part.name, part.since.text(),
                           stack.cuda.text());
      });
      return false;
    });
  }

  [[nodiscard]] bool is_planned_release(const Candidate& candidate, const std::string& package,
                                        const VersionSpec& versions) const {
    const std::string& id = matrix_.libraries.in_package(package)->id;
    const LibraryRow* row = candidate.row_of(id);
    return row != nullptr && row->package == package && versions.admits(candidate.stack.find(id)->version);
  }

  bool pip_agrees(const Candidate& candidate) {
    const Stack& stack = candidate.stack;
    return std::ranges::all_of(planned_in_pip_, [&](const PlannedInPip& pip) {
      const bool cudnn = pip.name.starts_with("nvidia-cudnn-cu");
      if (cudnn ? !stack.cudnn.empty() && pip.name.ends_with(std::to_string(stack.cuda[0])) &&
                      pip.versions.overlaps(stack.cudnn)
                : is_planned_release(candidate, pip.name, pip.versions)) {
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
      if (!manifest::marker_holds(item.marker, {matrix_.platform()}).value_or(true)) continue;
      const Library* library = matrix_.libraries.in_package(item.name);
      if (item.name.starts_with("nvidia-cudnn-cu") ||
          (library != nullptr && (request_.has_framework(library->id) || !is_cpu_build(matrix_, item))))
        found.push_back({redact(item.text()), item.name, item.spec()});
    }
    return found;
  }

  const Matrix& matrix_;
  const Request& request_;
  std::vector<Pick<CudaRow>> cudas_;
  std::vector<Pick<CudnnRow>> cudnns_;
  std::vector<PlannedInPip> planned_in_pip_ = planned_in_pip(request_.pip);
  std::vector<GpuRequirement> gpu_needs_ = gpu_requirements_in(matrix_, request_);
  std::vector<manifest::Framework> frameworks_ = request_.frameworks();
  std::vector<std::vector<Pick<LibraryRow>>> picks_;  ///< for each of `frameworks_`
  std::map<std::string, Version> newest_;             ///< the last release of each that the tables have
  int stage_ = -1;
  std::string conflict_;
  Candidates result_;
};

}  // namespace

Candidates candidates_for(const Matrix& matrix, const Request& request) {
  Candidates candidates = CandidateSearch(matrix, request).run();
  if (request.allow_forward_compat) add_forward_compat(matrix, candidates.stacks);
  if (!request.toolchain || candidates.stacks.empty()) return candidates;
  if (!matrix.lacks_compiler.empty())
    return {
        {},
        {{Cause::toolchain, Severity::error,
          fmt::format("there is no toolchain for {}: {}", matrix.platform().name(), matrix.lacks_compiler),
          compile_under_wsl2}}};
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
  if (candidate.stack.cuda.empty()) return true;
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
  for (const GpuRequirement& need : gpu_requirements_in(matrix, request)) {
    if (const PackageBuild& build = need.family.builds.back(); !build.caution.empty())
      findings.push_back({Cause::version_conflict, Severity::warning,
                          fmt::format("`{}` {}", need.asked.text(), build.caution),
                          fmt::format("ask for {}<{}", build.package, build.from.text())});
  }
  if (candidate.cudnn != nullptr && !candidate.cudnn->caution.empty()) {
    findings.push_back({Cause::version_conflict, Severity::warning,
                        fmt::format("cuDNN {} {}", stack.cudnn.text(), candidate.cudnn->caution),
                        "choose another release of cuDNN"});
  }
  if (!is_obtainable(candidate, request.source)) {
    findings.push_back(
        {Cause::beyond_matrix, Severity::warning,
         fmt::format("{} may not have all of {}, so locking may fail",
                     request.source == Source::automatic ? "any source" : name_of(request.source),
                     stack.summary()),
         "leave `source` and `cudnn` out, to have them chosen"});
  }
  return findings;
}

}  // namespace envforge::plan
