#include "logs/verdict.h"

#include <fmt/format.h>

#include "plan/forward_compat.h"
#include "plan/rules.h"

namespace envforge::logs {
namespace {

constexpr int clear_from_weight = 75;
constexpr int weight_of_support = 40;
constexpr int weight_of_coming_first = 20;
constexpr int weight_of_circumstance = 20;

std::string releases_serving(const plan::Matrix& matrix, Capability capability) {
  Strings versions;
  for (const plan::CudaRow& row : matrix.cuda) {
    if (code_support(row.code, capability) == Support::native) versions.push_back(row.version.text());
  }
  return versions.empty() ? "" : versions.front() + " to " + versions.back();
}

std::string compilers_for(const plan::Matrix& matrix, Capability capability) {
  const host::GpuFamily* family = matrix.gpus.family(capability);
  if (family == nullptr || family->first_cuda.empty()) return {};
  return family->first_cuda.text() +
         (family->last_cuda.empty() ? " or later" : " to " + family->last_cuda.text());
}

/// What the tables say of the CUDA and the machine in a log.
class TableEvidence {
 public:
  TableEvidence(const plan::Matrix& matrix, const KnownFacts& known, Values values)
      : values_(std::move(values)), host_(known.host), elsewhere_(known.findings) {
    values_["name"] = known.commands.name.empty() ? "NAME" : known.commands.name;
    if (!known.commands.name.empty()) values_["env"] = known.commands.name;
    const auto capability = parse_capability(value_of(values_, "capability"));
    const auto named = values_.contains("gpu") ? matrix.gpus.find(values_["gpu"]) : std::nullopt;
    const auto is_it = [&](const host::Gpu& gpu) { return gpu.capability == capability; };
    if (named && (!capability || is_it(*named)))
      host_.gpus = {*named};
    else if (capability)
      host_.gpus = {{"", *capability}};
    if (values_.contains("driver")) host_.driver = Version::leading(values_["driver"]);
    if (!host_.gpus.empty()) {
      values_["capability"] = capability_text(host_.gpus[0].capability);
      const std::string serving = releases_serving(matrix, host_.gpus[0].capability);
      if (!serving.empty()) values_["serving"] = serving;
      const std::string compilers = compilers_for(matrix, host_.gpus[0].capability);
      if (!compilers.empty()) values_["compilers"] = compilers;
    }
    if (const plan::ForwardCompatRow* package = package_to_offer(matrix))
      values_["forward_compat"] = package->version.first(2).text();
    Stack stack;
    stack.cuda = values_.contains("cuda") ? Version::leading(values_["cuda"]) : known.cuda;
    if (stack.cuda.empty()) return;
    // Every CUDA 11 calls its runtime 11.0. A bare major stands for its newest release.
    if (stack.cuda == Version("11.0")) stack.cuda = stack.cuda.first(1);
    const plan::Candidate candidate = plan::look_up(matrix, stack);
    const Version& floor = candidate.cuda->floor.on(host_);
    values_["needs_driver"] =
        (stack.cuda.size() == 1 && !floor.empty() ? floor : plan::own_driver(candidate).on(host_)).text();
    by_matrix_ = plan::explain_fit(candidate, host_, false);
    native_ = !host_.gpus.empty() && plan::assess(candidate, host_, false).cuda == Support::native;
  }

  [[nodiscard]] const Values& values() const { return values_; }
  [[nodiscard]] bool has_gpu() const { return !host_.gpus.empty(); }

  /// A finding of the tables, the host or the environment that points the same way. Null if there is none.
  [[nodiscard]] const Finding* support_for(Cause cause) const {
    for (const Findings* findings : {&by_matrix_, &elsewhere_}) {
      for (const Finding& finding : *findings) {
        const bool untested_ptx = finding.cause == Cause::ptx_jit && finding.severity == Severity::error;
        if (finding.severity != Severity::info &&
            (finding.cause == cause || (untested_ptx && cause == Cause::gpu_unsupported)))
          return &finding;
      }
    }
    return nullptr;
  }

  [[nodiscard]] int weight_of(const Explanation& explanation) const {
    if (support_for(explanation.cause) != nullptr) return explanation.weight + weight_of_support;
    if (values_.contains(explanation.likelier_with)) return explanation.weight + weight_of_circumstance;
    const bool about_code =
        explanation.cause == Cause::gpu_unsupported || explanation.cause == Cause::ptx_jit;
    return explanation.weight - (about_code && native_ ? 25 : 0);
  }

 private:
  /// Some errors give the driver only as the CUDA that it serves. The package must then lead to a later one.
  [[nodiscard]] const plan::ForwardCompatRow* package_to_offer(const plan::Matrix& matrix) const {
    Stack served;
    served.cuda = Version::leading(value_of(values_, "level"));
    host::Host host = host_;
    if (!served.cuda.empty() && !values_.contains("driver"))
      host.driver = plan::own_driver(plan::look_up(matrix, served)).on(host);
    const plan::ForwardCompatRow* package = plan::forward_compat_for(matrix, host);
    return package != nullptr && package->version[0] > served.cuda[0] ? package : nullptr;
  }

  Values values_;
  host::Host host_;
  const Findings& elsewhere_;
  Findings by_matrix_;
  bool native_ = false;
};

struct Ranked {
  Finding finding;
  int weight;
  std::string explanation;  ///< the same for two findings that differ only in the line that shows them
  bool is_of_host = false;
  bool is_clear = false;
  Role role = Role::cause;
  std::uint64_t first_line = 0;

  [[nodiscard]] bool is_error() const { return finding.severity == Severity::error; }
};

struct Weighed {
  Explanation explanation;
  Evidence evidence;
};

/// The causes that a line may have, likeliest first, without those that the evidence rules out.
std::vector<Weighed> weigh(const Symptom& symptom, const TableEvidence& tables, const KnownFacts& known) {
  std::vector<Weighed> causes;
  for (const Explanation& each : symptom.causes) {
    const bool is_supported = tables.support_for(each.cause) != nullptr;
    Weighed weighed{each, {}};
    if (known.evidence && each.cause != Cause::harmless)
      weighed.evidence = known.evidence({each.cause, tables.values(), symptom.packages});
    if (weighed.evidence.rules_out && (is_supported || each.escapes_audit)) weighed.evidence = {};
    const bool confirms = !weighed.evidence.says.empty() && !weighed.evidence.rules_out;
    weighed.explanation.weight = confirms ? each.weight + weight_of_support : tables.weight_of(each);
    causes.push_back(std::move(weighed));
  }
  // The error did happen, so if nothing else explains it, the ruled-out cause stays, with the objection.
  const auto is_ruled_out = [](const Weighed& each) { return each.evidence.rules_out; };
  if (!std::ranges::all_of(causes, is_ruled_out)) std::erase_if(causes, is_ruled_out);
  std::ranges::stable_sort(causes, std::greater(),
                           [](const Weighed& each) { return each.explanation.weight; });
  // Once the environment has shown what is wrong, guesses would only distract.
  if (!causes.empty() && causes[0].evidence.fix_is_exact) causes.resize(1);
  return causes;
}

std::string line_text(const QuotedLine& line) {
  return fmt::format("line {}: {}", line.number, line.text);
}

/// One finding for each cause that a line may have. Only the likeliest keeps the rule's severity.
std::vector<Ranked> explain(const Sighting& sighting, const TableEvidence& tables, const KnownFacts& known) {
  const std::vector<Weighed> causes = weigh(sighting.symptom, tables, known);
  std::vector<Ranked> ranked;
  for (const auto& [each, evidence] : causes) {
    const bool lesser = !ranked.empty() && each.cause != Cause::harmless;
    const bool mild = lesser || (sighting.symptom.role == Role::fallback && !tables.has_gpu());
    const bool is_clear = causes.size() == 1 || each.weight >= clear_from_weight;
    const bool is_guess = !is_clear && each.severity == Severity::error;
    std::string explanation =
        (lesser ? "Less likely. " : (is_guess ? "The likeliest of several causes. " : "")) +
        fill_in(each.says, tables.values(), known.commands);
    std::string fix = fill_in(each.fix, tables.values(), known.commands);
    const Finding* support = each.cause == Cause::harmless ? nullptr : tables.support_for(each.cause);
    if (!evidence.says.empty()) {
      explanation += (evidence.rules_out ? "\nbut: " : "\nevidence: ") + evidence.says;
    } else if (support != nullptr) {
      explanation += "\nsupported by: " + split(support->message, '\n')[0];
    }
    if (!evidence.fix.empty())
      fix = evidence.fix_is_exact ? evidence.fix : evidence.fix + ". Otherwise: " + fix;
    ranked.push_back({{each.cause,
                       mild ? std::max(each.severity, Severity::warning) : each.severity,
                       explanation + "\n" + line_text(sighting.line),
                       fix,
                       {},
                       explanation + "\n" + sighting.line.text},
                      each.weight,
                      explanation,
                      each.is_of_host,
                      is_clear,
                      sighting.symptom.role,
                      sighting.first_line});
  }
  return ranked;
}

/// Only a warning, because the traceback's shape is all that speaks for it.
std::optional<Ranked> own_mistake_in(const LogContents& log) {
  for (const QuotedLine& line : log.unrecognised) {
    if (!line.raised || !line.raised->is_own_mistake) continue;
    const std::string says =
        fmt::format("This error was raised in the program's own code, at {}, and not by the installation",
                    line.raised->own_place);
    return Ranked{{Cause::crash, Severity::warning, says + "\n" + line_text(line),
                   "correct that line, or the data or arguments that reach it"},
                  1000,
                  says};
  }
  return std::nullopt;
}

/// Drops the echoes of an error that has been explained, and moves the error that came first ahead.
void put_first_cause_first(std::vector<Ranked>& ranked, const LogContents& log) {
  const auto stops_the_run = [](const Ranked& each) { return each.is_error() && each.role == Role::cause; };
  const bool has_cause = std::ranges::any_of(ranked, stops_the_run);
  if (has_cause) std::erase_if(ranked, [](const Ranked& each) { return each.role == Role::echo; });
  const auto exception =
      std::ranges::find_if(log.unrecognised, [](const QuotedLine& line) { return line.raised.has_value(); });
  const bool has_exception = exception != log.unrecognised.end();
  const bool is_own_mistake = own_mistake_in(log).has_value();
  Ranked* first = nullptr;
  for (Ranked& each : ranked) {
    const bool follows_exception =
        each.role == Role::echo && has_exception && exception->number < each.first_line;
    const bool was_survived = each.role == Role::survivable && (has_cause || is_own_mistake);
    if (each.is_error() && (follows_exception || was_survived)) each.finding.severity = Severity::warning;
    if (stops_the_run(each) && each.is_clear && (first == nullptr || each.first_line < first->first_line))
      first = &each;
  }
  if (first != nullptr) first->weight += weight_of_coming_first;
}

Strings unexplained_in(const LogContents& log, bool has_explanation) {
  std::vector<QuotedLine> lines = log.unrecognised;
  for (const Sighting& each : log.sightings) {
    if (each.symptom.causes.empty() && !has_explanation) lines.push_back(each.line);
  }
  std::ranges::stable_sort(lines, {}, &QuotedLine::number);
  Strings texts;
  std::ranges::transform(lines, std::back_inserter(texts), line_text);
  if (log.left_out > 0)
    texts.push_back(
        fmt::format("{} between the first and the last of these", counted(log.left_out, "more line")));
  return texts;
}

LogContents contents_of(std::string_view text) {
  LogExaminer examiner;
  examiner.add(text);
  return examiner.finish();
}

}  // namespace

LogVerdict conclude(const LogContents& log, const plan::Matrix& matrix, const KnownFacts& known) {
  std::vector<Ranked> ranked;
  for (const Sighting& sighting : log.sightings) {
    if (sighting.symptom.role == Role::last && !sighting.ends_the_log) continue;
    Values values = sighting.values;
    values.insert(log.notes.begin(), log.notes.end());
    for (Ranked& each : explain(sighting, TableEvidence(matrix, known, std::move(values)), known)) {
      if (std::ranges::find(ranked, each.explanation, &Ranked::explanation) == ranked.end())
        ranked.push_back(std::move(each));
    }
  }
  put_first_cause_first(ranked, log);
  const std::optional<Ranked> own = own_mistake_in(log);
  if (own) ranked.push_back(*own);
  std::ranges::stable_sort(ranked, {}, [](const Ranked& each) {
    return std::tuple(each.finding.severity, -each.weight, each.first_line);
  });
  LogVerdict verdict;
  verdict.blames_host = !ranked.empty() && ranked[0].is_of_host;
  verdict.is_clear = !ranked.empty() && ranked[0].is_clear;
  for (Ranked& each : ranked) verdict.findings.push_back(std::move(each.finding));
  verdict.unexplained = unexplained_in(log, own || has_error(verdict.findings));
  return verdict;
}

std::optional<ExplainedError> explain_error(const std::string& text, const plan::Matrix& matrix,
                                            const KnownFacts& known) {
  const LogVerdict verdict = examine_text(text, matrix, known);
  if (!has_error(verdict.findings)) return std::nullopt;
  Finding found = verdict.findings[0];
  // The text is no file that the user could look a line up in.
  if (!found.brief.empty()) found.message = found.brief;
  return ExplainedError{found, verdict.blames_host, verdict.is_clear};
}

LogVerdict examine_text(std::string_view text, const plan::Matrix& matrix, const KnownFacts& known) {
  return conclude(contents_of(text), matrix, known);
}

}  // namespace envforge::logs
