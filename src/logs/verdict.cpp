#include "logs/verdict.h"

#include <fmt/format.h>

#include "logs/weighing.h"

namespace envforge::logs {
namespace {

constexpr int weight_of_coming_first = 20;
/// A cause that leads the next by this much is more than the best of several guesses.
constexpr int clear_lead = 20;

struct Ranked {
  Finding finding;
  int weight;
  std::string explanation;  ///< the same for two findings that differ only in the line that shows them
  bool is_of_host = false;
  bool is_clear = false;
  Role role = Role::cause;
  std::uint64_t first_line = 0;
  bool is_decided = true;
  std::string support{};

  [[nodiscard]] bool is_error() const { return finding.severity == Severity::error; }
};

std::string line_text(const QuotedLine& line) {
  return fmt::format("line {}: {}", line.number, line.text);
}

Ranked rank(const Weighed& cause, const std::string& opening, const QuotedLine& line,
            const Circumstances& facts, const KnownFacts& known) {
  const auto& [each, evidence, support, better_fix, is_proven] = cause;
  std::string explanation = opening + fill_in(each.says, facts.values(), known.commands);
  std::string fix = fill_in(each.fix, facts.values(), known.commands);
  if (!evidence.says.empty()) {
    explanation += (evidence.rules_out ? "\nbut: " : "\nevidence: ") + evidence.says;
  } else if (!support.empty()) {
    explanation += "\nsupported by: " + support;
  }
  const std::string& first_fix = evidence.fix.empty() ? better_fix : evidence.fix;
  if (!first_fix.empty())
    fix = evidence.fix_is_exact || fix.empty() ? first_fix : first_fix + ". Otherwise: " + fix;
  const bool has_line = !line.text.empty();
  return {.finding = {each.cause,
                      each.severity,
                      explanation + (has_line ? "\n" + line_text(line) : ""),
                      fix,
                      {},
                      explanation + (has_line ? "\n" + line.text : "")},
          .weight = each.weight,
          .explanation = explanation,
          .is_of_host = each.is_of_host,
          .is_clear = each.weight >= specific_from_weight,
          .first_line = line.number,
          .support = support};
}

bool is_decided(const std::vector<Weighed>& causes, Role role) {
  const Weighed& first = causes[0];
  if (first.evidence.rules_out) return false;
  if (first.is_proven || first.explanation.severity != Severity::error) return true;
  const bool is_specific = first.explanation.weight >= specific_from_weight;
  if (causes.size() == 1) return is_specific || (role != Role::echo && role != Role::guess);
  return is_specific && first.explanation.weight - causes[1].explanation.weight >= clear_lead;
}

/// One finding for each cause that a line may have. Only the likeliest keeps the rule's severity.
std::vector<Ranked> explain(const Sighting& sighting, const Circumstances& facts, const LogContents& log,
                            const KnownFacts& known) {
  const std::vector<Weighed> causes = weigh(sighting, facts, log.raisers, known);
  std::vector<Ranked> ranked;
  for (const Weighed& cause : causes) {
    const bool is_lesser = !ranked.empty() && cause.explanation.cause != Cause::harmless;
    const bool decided = is_decided(causes, sighting.symptom.role);
    const char* doubt = causes.size() > 1 ? "This is the most likely of several causes. " : "Not certain. ";
    Ranked each =
        rank(cause, is_lesser ? "Less likely. " : (decided ? "" : doubt), sighting.line, facts, known);
    const Role role = sighting.symptom.role;
    const bool may_be_fine = role == Role::guess || (role == Role::fallback && facts.host().gpus.empty());
    if (is_lesser || (may_be_fine && !cause.is_proven))
      each.finding.severity = std::max(each.finding.severity, Severity::warning);
    each.is_clear = each.is_clear || causes.size() == 1;
    each.is_decided = decided;
    each.role = role;
    each.first_line = sighting.first_line;
    ranked.push_back(std::move(each));
  }
  return ranked;
}

/// Adds the faults that the facts prove and no finding has mentioned. One is an error if it explains a line
/// that no rule knows, or if it keeps the GPU from working and nothing else is wrong.
void add_proven_faults(std::vector<Ranked>& ranked, const LogContents& log, const Circumstances& facts,
                       const KnownFacts& known) {
  const bool has_error = std::ranges::any_of(ranked, &Ranked::is_error);
  const bool shows_trouble = has_error || !log.unrecognised.empty();
  for (const Proof& proof : find_proofs(facts, known.commands)) {
    if ((!proof.is_certain && (shows_trouble || proof.topic != "gpu")) ||
        std::ranges::count(ranked, proof.says, &Ranked::support) > 0)
      continue;
    const auto line = std::ranges::find_if(log.unrecognised, [&](const QuotedLine& each) {
      return !(each.raised && each.raised->is_own_mistake) && can_cause(proof, each.text, log.raisers);
    });
    const bool explains = !has_error && proof.is_certain && line != log.unrecognised.end();
    const bool is_error = explains || (!shows_trouble && proof.is_certain && proof.topic == "gpu" &&
                                       facts.host().gpus.size() < 2);
    Ranked each = rank({as_explanation(proof), {}, proof.says, proof.fix},
                       shows_trouble && !explains ? "Also, apart from that error: " : "",
                       explains ? *line : QuotedLine{0, ""}, facts, known);
    if (!is_error) each.finding.severity = Severity::warning;
    if (!is_error) each.weight = 0;
    ranked.push_back(std::move(each));
  }
}

/// Keeps the guesses about one line, and only if nothing better is at hand, such as the environment itself.
void drop_needless_guesses(std::vector<Ranked>& ranked, bool has_better_source) {
  const auto is_better = [](const Ranked& each) { return each.role != Role::guess && each.is_error(); };
  const bool is_explained = has_better_source || std::ranges::any_of(ranked, is_better);
  const auto first = std::ranges::min_element(
      ranked, {}, [](const Ranked& each) { return std::pair(each.role != Role::guess, -each.weight); });
  const std::uint64_t line = first == ranked.end() ? 0 : first->first_line;
  std::erase_if(ranked, [&](const Ranked& each) {
    return each.role == Role::guess && (is_explained || each.first_line != line);
  });
}

StringMap facts_to_show(const LogContents& log, const Circumstances& facts) {
  StringMap shown;
  for (const char* name : {"driver", "nvcc", "gcc", "python", "system"})
    shown[name] = value_of(log.facts.values, name);
  shown["gpu"] = gpus_in(log.facts, facts.matrix().gpus).empty() ? "" : facts.values().at("gpu");
  shown["framework"] = value_of(facts.values(), "framework");
  shown["cuda"] = log.facts.values.contains("cuda") ? log.facts.values.at("cuda")
                                                    : value_of(facts.values(), "stated_cuda");
  shown["cudnn"] = value_of(log.facts.values, "stated_cudnn");
  std::erase_if(shown, [](const auto& each) { return each.second.empty(); });
  return shown;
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
    for (Ranked& each : explain(sighting, Circumstances(matrix, log, known, sighting.values), log, known)) {
      const auto says_the_same = [&](const Ranked& other) {
        return other.explanation == each.explanation ||
               (!each.support.empty() && other.support == each.support && other.is_error());
      };
      if (std::ranges::none_of(ranked, says_the_same)) ranked.push_back(std::move(each));
    }
  }
  drop_needless_guesses(ranked, known.has_environment || own_mistake_in(log));
  put_first_cause_first(ranked, log);
  const Circumstances facts(matrix, log, known);
  if (log.facts.values.size() + log.facts.packages.size() + log.facts.gpus.size() > 0)
    add_proven_faults(ranked, log, facts, known);
  const std::optional<Ranked> own = own_mistake_in(log);
  if (own) ranked.push_back(*own);
  std::ranges::stable_sort(ranked, {}, [](const Ranked& each) {
    return std::tuple(each.finding.severity, -each.weight, each.first_line);
  });
  LogVerdict verdict;
  verdict.blames_host = !ranked.empty() && ranked[0].is_of_host;
  verdict.is_clear = !ranked.empty() && ranked[0].is_clear;
  verdict.facts = facts_to_show(log, facts);
  const auto says_something = [](const Ranked& each) { return each.is_error() || each.role == Role::guess; };
  const bool is_unexplained =
      !own && std::ranges::none_of(ranked, says_something) && !log.unrecognised.empty();
  if (!known.has_environment && (is_unexplained || (!ranked.empty() && !ranked[0].is_decided)))
    verdict.next_command = command_to_decide(ranked.empty() ? Cause::crash : ranked[0].finding.cause, facts);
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
