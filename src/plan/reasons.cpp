#include "plan/reasons.h"

#include <fmt/format.h>

#include <functional>

#include "plan/candidates.h"
#include "plan/forward_compat.h"
#include "plan/gpu_requirements.h"
#include "plan/ranking.h"

namespace envforge::plan {
namespace {

using manifest::Request;

/// Gives one version of a stack.
using StackPart = const Version& (*)(const Stack&);

const Version& framework_version(const Stack& stack) {
  return stack.framework().version;
}

const Version& cuda_version(const Stack& stack) {
  return stack.cuda;
}

const Version& cudnn_version(const Stack& stack) {
  return stack.cudnn;
}

bool is_asked_for(const VersionSpec& spec, const Version& version) {
  return spec.clauses().size() == 1 && spec.clauses()[0].op == VersionSpec::Op::equal &&
         spec.precision() >= version.size();
}

/// Such as "3.9 to 3.13".
std::string pythons_of(const LibraryRow& row, const Matrix& matrix) {
  std::vector<Version> pythons = matrix.pythons;
  std::erase_if(pythons, [&](const Version& series) { return !row.python.admits(series); });
  if (pythons.size() < 2) return row.python.text();
  return fmt::format("{} to {}", std::ranges::min(pythons).text(), std::ranges::max(pythons).text());
}

/// Explains a choice by what is wrong with its rivals.
class ChoiceExplainer {
 public:
  ChoiceExplainer(const Candidate& chosen, const std::vector<Candidate>& candidates, const Request& request,
                  const host::Host& host)
      : chosen_(chosen), candidates_(candidates), request_(request), host_(host) {}

  [[nodiscard]] std::string framework(bool has_index) const {
    const Stack& stack = chosen_.stack;
    std::string why =
        newest(framework_version, request_.framework_version, [](const Stack&) { return true; });
    if (const auto preferred = request_.preferred.find(stack.framework().id);
        preferred != request_.preferred.end() &&
        !is_asked_for(request_.framework_version, stack.framework().version))
      why = stack.framework().version.starts_with(preferred->second)
                ? "the manifest prefers it"
                : "the nearest to the preferred " + preferred->second.text() + " that fits";
    else if (request_.as_of && !is_asked_for(request_.framework_version, stack.framework().version))
      why = fmt::format("the {} {} that fits this machine",
                        chosen_.is_after_date ? "first release after" : "newest release on",
                        format_date(*request_.as_of));
    if (has_index && !stack.cuda.empty() && !chosen_.framework()->on_pypi)
      why += fmt::format("; it comes from {}'s index, because PyPI's build {}", stack.framework().title,
                         host_.platform.is_windows() ? "for Windows has no CUDA" : "does not fit");
    return why;
  }

  [[nodiscard]] std::string cuda() const {
    return library(cuda_version, request_.cuda, &LibraryRow::tested_cuda, [&](const Stack& other) {
      return other.framework().version == chosen_.stack.framework().version;
    });
  }

  [[nodiscard]] std::string cudnn() const {
    return library(cudnn_version, request_.cudnn, &LibraryRow::tested_cudnn, [&](const Stack& other) {
      return other.framework().version == chosen_.stack.framework().version &&
             other.cuda == chosen_.stack.cuda;
    });
  }

 private:
  using Filter = std::function<bool(const Stack&)>;

  /// The rival that comes closest to fitting.
  [[nodiscard]] const Candidate* best(const Filter& wanted) const {
    const Candidate* found = nullptr;
    std::pair<int, Rank> least;
    for (const Candidate& other : candidates_) {
      if (!wanted(other.stack)) continue;
      const std::pair score{assess(other, host_, request_.allow_jit).faults(), rank(other, request_, host_)};
      if (found == nullptr || score < least) {
        found = &other;
        least = score;
      }
    }
    return found;
  }

  [[nodiscard]] std::string drawback(const Candidate& rival) const {
    const Findings findings = explain_fit(rival, host_, request_.allow_jit, Detail::brief);
    const Findings own = explain_fit(chosen_, host_, request_.allow_jit, Detail::brief);
    const auto error = std::ranges::find(findings, Severity::error, &Finding::severity);
    if (error != findings.end()) return error->message;
    if (assess(rival, host_, request_.allow_jit).has_known_problem &&
        !assess(chosen_, host_, request_.allow_jit).has_known_problem)
      return "it has a known fault on this GPU";
    if (rank(rival, request_, host_) < rank(chosen_, request_, host_))
      return "these machines would then need one more stack";
    if (!rival.stack.forward_compat.empty() && chosen_.stack.forward_compat.empty())
      return "it would need forward compatibility";
    if (!is_obtainable(rival, request_.source)) return "its source may not have it";
    for (std::size_t i = 0; i < rival.packages.size(); ++i) {
      if (rival.packages[i].newer_builds > chosen_.packages[i].newer_builds)
        return fmt::format("it goes only with an older {}", rival.packages[i].name);
    }
    if (is_from_preferred_source(chosen_, request_) && !is_from_preferred_source(rival, request_))
      return "NVIDIA has no wheels for it";
    if (rival.framework() != nullptr && !rival.framework()->on_pypi && chosen_.framework()->on_pypi)
      return fmt::format(
          "its build for this machine is not on PyPI (name that version to get it from {}'s index)",
          rival.stack.framework().title);
    for (const Finding& finding : findings) {
      if (finding.cause == Cause::harmless && rival.stack.cuda != chosen_.stack.cuda)
        return fmt::format("CUDA {} is fully supported only from driver {} on", rival.stack.cuda.text(),
                           own_driver(rival).on(host_).text());
      if (finding.cause != Cause::harmless && std::ranges::find(own, finding) == own.end())
        return finding.message;
    }
    if (rival.cudnn != nullptr && !rival.cudnn->caution.empty()) return "it " + rival.cudnn->caution;
    return "it is not a tested combination";
  }

  [[nodiscard]] std::string newest(StackPart part, const VersionSpec& spec, const Filter& comparable) const {
    const Version& version = part(chosen_.stack);
    if (is_asked_for(spec, version)) return "the manifest asks for it";
    const std::string scope = spec.any() ? "" : " within " + spec.text();
    const Candidate* rival =
        best([&](const Stack& other) { return part(other) > version && comparable(other); });
    // Other platforms lack the GPU builds of many releases.
    if (rival == nullptr && part == framework_version && !chosen_.stack.cuda.empty() &&
        !host_.platform.is_same_kind(Platform()))
      return fmt::format("the newest release{} with a GPU build for {}", scope, host_.platform.name());
    if (rival == nullptr)
      return "the newest release" +
             (spec.any() && part != framework_version ? " that goes with the rest of the stack" : scope);
    return fmt::format("the best fit{} for this machine; {} is newer, but {}", scope,
                       part(rival->stack).text(), drawback(*rival));
  }

  [[nodiscard]] std::string library(StackPart part, const VersionSpec& spec, Version LibraryRow::*tested_part,
                                    const Filter& comparable) const {
    const Stack& stack = chosen_.stack;
    const Version tested = chosen_.framework() == nullptr ? Version() : chosen_.framework()->*tested_part;
    if (tested.empty()) return newest(part, spec, comparable);
    if (part(stack).starts_with(tested)) {
      return fmt::format("{} {}", stack.framework().label(),
                         stack.own_wheels && chosen_.framework()->wheels == LibraryRow::Wheels::fixed
                             ? "comes with it"
                             : "was tested with it");
    }
    const Candidate* usual =
        best([&](const Stack& other) { return part(other).starts_with(tested) && comparable(other); });
    const std::string history =
        fmt::format("{} was tested with {}", stack.framework().label(), tested.text());
    if (usual == nullptr) return newest(part, spec, comparable) + "; " + history;
    return fmt::format("the best fit for this machine; {}, but {}", history, drawback(*usual));
  }

  const Candidate& chosen_;
  const std::vector<Candidate>& candidates_;
  const Request& request_;
  const host::Host& host_;
};

}  // namespace

std::vector<Reason> reasons_for(const Matrix& matrix, const Candidate& chosen,
                                const std::vector<Candidate>& candidates, const Request& request,
                                const host::Host& host) {
  const Stack& stack = chosen.stack;
  const ChoiceExplainer explainer(chosen, candidates, request, host);
  std::vector<Reason> reasons;
  if (chosen.framework() != nullptr)
    reasons.push_back({"framework", stack.framework().label(),
                       explainer.framework(matrix.libraries.at(stack.framework().id).index.has_value())});
  for (const manifest::Framework& further : request.further_frameworks) {
    const StackLibrary& library = *stack.find(further.id);
    reasons.push_back({"framework", library.label(),
                       is_asked_for(further.version, library.version)
                           ? "the manifest asks for it"
                           : "the newest release that goes with the rest of the stack"});
  }
  if (!stack.python.empty()) {
    std::string why =
        is_asked_for(request.python, stack.python)
            ? "the manifest asks for it"
            : (request.as_of ? "the nearest to the Python that was common on " + format_date(*request.as_of)
                             : "the newest that most packages have wheels for");
    if (chosen.framework() != nullptr)
      why += fmt::format("; {} runs on {}", stack.framework().title, pythons_of(*chosen.framework(), matrix));
    reasons.push_back({"python", "Python " + stack.python.text(), why});
  }
  reasons.push_back(stack.cuda.empty() ? Reason{"cuda", "No CUDA", "the manifest asks for it"}
                                       : Reason{"cuda", "CUDA " + stack.cuda.text(), explainer.cuda()});
  if (chosen.cudnn != nullptr) reasons.push_back({"cudnn", "cuDNN " + stack.cudnn.text(), explainer.cudnn()});
  if (chosen.forward_compat != nullptr)
    reasons.push_back({"forward_compat", "Forward compatibility " + stack.forward_compat.text(),
                       uses_forward_compat(chosen, host)
                           ? "the manifest allows it, and the driver alone cannot run this stack"
                           : "other hosts need it; this one uses its own driver"});
  for (const GpuRequirement& need : gpu_requirements_in(matrix, request)) {
    const PackageBuild build = need.builds_for(chosen).back();
    if (build.cuda.any() && build.library.any()) continue;
    std::string why = "the newest release that goes with this stack";
    if (!build.cudnn.admits(stack.cudnn))
      why += fmt::format("; it needs cuDNN {}, which is installed too", build.cudnn.text());
    reasons.push_back({"package", need.requirement_for(chosen).text(), why});
  }
  return reasons;
}

}  // namespace envforge::plan
