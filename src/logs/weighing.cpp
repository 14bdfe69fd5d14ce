#include "logs/weighing.h"

#include "util/yaml_tables.h"

namespace envforge::logs {

namespace {

constexpr int weight_of_proof = 40;
constexpr int weight_of_circumstance = 20;
constexpr int weight_of_objection = 25;
/// From here on a line names its cause in so many words. The facts may then be incomplete, but not right.
constexpr int outspoken_from_weight = 85;

/// A finding of the host or the environment that points the same way. It is null if there is none.
const Finding* finding_for(Cause cause, const Findings& findings) {
  const auto found = std::ranges::find_if(findings, [&](const Finding& each) {
    const bool is_untested_ptx = each.cause == Cause::ptx_jit && each.severity == Severity::error;
    return each.severity != Severity::info &&
           (each.cause == cause || (is_untested_ptx && cause == Cause::gpu_unsupported));
  });
  return found == findings.end() ? nullptr : &*found;
}

class Scales {
 public:
  Scales(const Sighting& sighting, const Circumstances& circumstances, Strings raisers,
         const KnownFacts& known)
      : sighting_(sighting),
        facts_(circumstances),
        known_(known),
        proofs_(find_proofs(circumstances, known.commands)),
        packages_(std::move(raisers)) {
    append(packages_, sighting.symptom.packages);
    packages_.push_back(value_of(circumstances.values(), "package"));
  }

  [[nodiscard]] Weighed weigh(const Explanation& each) const {
    Weighed weighed{each};
    if (each.cause == Cause::harmless) return weighed;
    const Judgement needed = facts_.judge(each.only_if);
    if (needed.holds == false) {
      weighed.evidence = {.says = "the facts in the text make it unlikely", .rules_out = true};
      return weighed;
    }
    int gain = find_support(needed, weighed);
    if (known_.evidence)
      weighed.evidence = known_.evidence({each.cause, facts_.values(), sighting_.symptom.packages});
    if (weighed.evidence.rules_out && (gain == weight_of_proof || each.escapes_audit)) weighed.evidence = {};
    if (!weighed.evidence.says.empty() && !weighed.evidence.rules_out) gain = weight_of_proof;
    weighed.is_proven = gain == weight_of_proof;
    const std::string objection = gain > 0 || each.escapes_audit ? "" : objection_to(each.cause, facts_);
    if (!objection.empty() && each.weight < specific_from_weight)
      weighed.evidence = {.says = objection, .rules_out = true};
    const bool is_doubted =
        !objection.empty() && each.weight < outspoken_from_weight && each.cause != Cause::driver_broken;
    weighed.explanation.weight += gain - (is_doubted ? weight_of_objection : 0);
    return weighed;
  }

  /// The first fault that the facts prove, and that can cause this error.
  [[nodiscard]] std::optional<Weighed> proven_cause() const {
    for (const Proof& proof : proofs_) {
      if (proof.is_certain && can_cause(proof, sighting_.line.text, packages_))
        return Weighed{as_explanation(proof), {}, proof.says, proof.fix, true};
    }
    return std::nullopt;
  }

 private:
  /// Returns the weight that it adds.
  int find_support(const Judgement& needed, Weighed& weighed) const {
    const Explanation& each = weighed.explanation;
    // What the build has code for says nothing of a feature that the GPU lacks.
    const auto proof = std::ranges::find_if(proofs_, [&](const Proof& one) {
      return one.cause == each.cause && (!each.escapes_audit || !one.packages.empty()) &&
             can_cause(one, sighting_.line.text, packages_);
    });
    if (proof != proofs_.end()) {
      weighed.support = proof->says;
      weighed.better_fix = proof->fix;
      if (proof->is_certain) return weight_of_proof;
    }
    const Finding* finding = finding_for(each.cause, known_.findings);
    if (finding != nullptr || needed.holds == true) {
      if (weighed.support.empty())
        weighed.support = finding != nullptr ? split(finding->message, '\n')[0] : needed.evidence;
      return weight_of_proof;
    }
    if (weighed.support.empty()) weighed.support = facts_.judge(each.likelier_with).evidence;
    return weighed.support.empty() ? 0 : weight_of_circumstance;
  }

  const Sighting& sighting_;
  const Circumstances& facts_;
  const KnownFacts& known_;
  std::vector<Proof> proofs_;
  Strings packages_;
};

}  // namespace

Explanation as_explanation(const Proof& proof) {
  const yaml::Node texts = yaml::builtin("manifests/doctor/known.yaml")["causes"][name_of(proof.cause)];
  return {proof.cause,
          Severity::error,
          specific_from_weight + weight_of_proof,
          texts[proof.is_certain || texts["if_uncertain"].empty() ? "says" : "if_uncertain"].text(),
          proof.fix.empty() ? texts["fix"].text() : "",
          is_of_host(proof.cause)};
}

std::vector<Weighed> weigh(const Sighting& sighting, const Circumstances& circumstances,
                           const Strings& raisers, const KnownFacts& known) {
  const Scales scales(sighting, circumstances, raisers, known);
  std::vector<Weighed> causes;
  for (const Explanation& each : sighting.symptom.causes) causes.push_back(scales.weigh(each));
  const auto is_settled = [&](const Weighed& each) {
    // A kernel's crash may follow from a fault of the stack, although its rule names no other cause.
    const bool is_only =
        causes.size() == 1 && sighting.symptom.role == Role::cause && each.explanation.cause != Cause::crash;
    const bool is_specific =
        is_only || (each.explanation.weight >= outspoken_from_weight && each.support.empty());
    return !each.evidence.rules_out && (each.is_proven || is_specific);
  };
  const bool is_error = !causes.empty() && causes[0].explanation.severity == Severity::error;
  if (is_error && std::ranges::none_of(causes, is_settled)) {
    if (std::optional<Weighed> proven = scales.proven_cause()) causes.push_back(std::move(*proven));
  }
  // The error did happen, so if nothing else explains it, the ruled-out cause stays, with the objection.
  const auto is_ruled_out = [](const Weighed& each) { return each.evidence.rules_out; };
  if (!std::ranges::all_of(causes, is_ruled_out)) std::erase_if(causes, is_ruled_out);
  std::ranges::stable_sort(causes, std::greater(), [](const Weighed& each) {
    return std::pair(each.is_proven, each.explanation.weight);
  });
  // Once the environment has shown what is wrong, guesses would only distract.
  if (!causes.empty() && causes[0].evidence.fix_is_exact) causes.resize(1);
  return causes;
}

}  // namespace envforge::logs
