#include "plan/reasons.h"

#include <fmt/format.h>

#include <functional>

#include "plan/candidates.h"
#include "plan/ranking.h"

namespace envforge::plan {
namespace {

using manifest::Request;

bool is_asked_for(const VersionSpec& spec, const Version& version) {
  return spec.clauses().size() == 1 && spec.clauses()[0].op == VersionSpec::Op::equal &&
         spec.precision() >= version.size();
}

/// Explains a choice by what is wrong with its rivals.
class ChoiceExplainer {
 public:
  ChoiceExplainer(const Candidate& chosen, const std::vector<Candidate>& candidates, const Request& request,
                  const host::Host& host)
      : chosen_(chosen), candidates_(candidates), request_(request), host_(host) {}

  [[nodiscard]] std::string framework() const {
    const Stack& stack = chosen_.stack;
    std::string why =
        newest(&Stack::framework_version, request_.framework_version, [](const Stack&) { return true; });
    if (stack.framework == "pytorch")
      why += chosen_.framework->on_pypi ? "; PyPI's own build"
                                        : "; from PyTorch's index, as PyPI's build is ruled out";
    return why;
  }

  [[nodiscard]] std::string cuda() const {
    return library(&Stack::cuda, request_.cuda, &FrameworkRow::tested_cuda, [&](const Stack& other) {
      return other.framework_version == chosen_.stack.framework_version;
    });
  }

  [[nodiscard]] std::string cudnn() const {
    return library(&Stack::cudnn, request_.cudnn, &FrameworkRow::tested_cudnn, [&](const Stack& other) {
      return other.framework_version == chosen_.stack.framework_version && other.cuda == chosen_.stack.cuda;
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
    const Findings findings = explain_fit(rival, host_, request_.allow_jit);
    const Findings own = explain_fit(chosen_, host_, request_.allow_jit);
    const auto brief = [](const Finding& finding) {
      return finding.message.substr(0, finding.message.find(": its machine code"));
    };
    const auto error = std::ranges::find(findings, Severity::error, &Finding::severity);
    if (error != findings.end()) return brief(*error);
    if (rank(rival, request_, host_) < rank(chosen_, request_, host_))
      return "it would give the lab one more stack";
    if (!is_obtainable(rival, request_.source)) return "the source is not known to have it";
    if (rival.framework != nullptr && !rival.framework->on_pypi)
      return fmt::format("{} fits too, from PyTorch's index: ask for that version to get it",
                         rival.stack.framework_label());
    for (const Finding& finding : findings) {
      if (finding.cause == Cause::harmless && rival.stack.cuda != chosen_.stack.cuda)
        return fmt::format("CUDA {} came with driver {}", rival.stack.cuda.text(),
                           own_driver(rival).on(host_).text());
      if (finding.cause != Cause::harmless && std::ranges::find(own, finding) == own.end())
        return brief(finding);
    }
    if (rival.cudnn != nullptr && !rival.cudnn->caution.empty()) return "it " + rival.cudnn->caution;
    return "it is not a tested combination";
  }

  [[nodiscard]] std::string newest(Version Stack::*part, const VersionSpec& spec,
                                   const Filter& comparable) const {
    const Version& version = chosen_.stack.*part;
    if (is_asked_for(spec, version)) return "the manifest asks for it";
    const std::string scope = spec.any() ? "" : " of " + spec.text();
    const Candidate* rival =
        best([&](const Stack& other) { return other.*part > version && comparable(other); });
    if (rival == nullptr)
      return "the newest" +
             (spec.any() && part != &Stack::framework_version ? " that goes with the rest" : scope);
    return fmt::format("the newest{} that suits this host (not {}: {})", scope, (rival->stack.*part).text(),
                       drawback(*rival));
  }

  [[nodiscard]] std::string library(Version Stack::*part, const VersionSpec& spec,
                                    Version FrameworkRow::*tested_part, const Filter& comparable) const {
    const Stack& stack = chosen_.stack;
    const Version tested = chosen_.framework == nullptr ? Version() : chosen_.framework->*tested_part;
    if (tested.empty()) return newest(part, spec, comparable);
    if ((stack.*part).starts_with(tested)) {
      return fmt::format("{} {}", stack.framework_label(),
                         stack.own_wheels && chosen_.framework->wheels == FrameworkRow::Wheels::fixed
                             ? "brings it as wheels"
                             : "was tested with it");
    }
    const Candidate* usual =
        best([&](const Stack& other) { return (other.*part).starts_with(tested) && comparable(other); });
    return fmt::format("{}; {} was tested with {}{}", newest(part, spec, comparable), stack.framework_label(),
                       tested.text(), usual == nullptr ? "" : ", but " + drawback(*usual));
  }

  const Candidate& chosen_;
  const std::vector<Candidate>& candidates_;
  const Request& request_;
  const host::Host& host_;
};

}  // namespace

std::vector<Reason> reasons_for(const Candidate& chosen, const std::vector<Candidate>& candidates,
                                const Request& request, const host::Host& host) {
  const Stack& stack = chosen.stack;
  const ChoiceExplainer rivals(chosen, candidates, request, host);
  std::vector<Reason> reasons;
  if (chosen.framework != nullptr)
    reasons.push_back({"framework", stack.framework_label(), rivals.framework()});
  if (!stack.python.empty()) {
    std::string why = is_asked_for(request.python, stack.python)
                          ? "the manifest asks for it"
                          : "the newest well-established release allowed";
    if (chosen.framework != nullptr) why += "; the framework takes " + chosen.framework->python.text();
    reasons.push_back({"python", "Python " + stack.python.text(), why});
  }
  reasons.push_back({"cuda", "CUDA " + stack.cuda.text(), rivals.cuda()});
  if (chosen.cudnn != nullptr) reasons.push_back({"cudnn", "cuDNN " + stack.cudnn.text(), rivals.cudnn()});
  return reasons;
}

}  // namespace envforge::plan
