#include "logs/symptoms.h"

#include <re2/re2.h>
#include <re2/set.h>

#include "logs/patterns.h"
#include "manifest/requirement.h"
#include "util/yaml_tables.h"

namespace envforge::logs {
namespace {

constexpr const char* rules_folder = "manifests/doctor/";

RE2::Options matching_options() {
  RE2::Options options(RE2::Latin1);
  options.set_case_sensitive(false);
  options.set_log_errors(false);
  options.set_max_mem(std::int64_t{32} << 20U);
  return options;
}

/// Lines are joined with nothing between them, so any space may be gone, and with it a word's boundary.
std::string pattern_of(const std::string& sign, std::string_view gap) {
  std::string pattern;
  bool in_class = false;
  for (std::size_t i = 0; i < sign.size(); ++i) {
    if (i == 0 || sign[i - 1] != '\\') in_class = sign[i] == '[' || (in_class && sign[i] != ']');
    pattern += sign[i] == ' ' && !in_class ? "(?: ?)" : std::string(1, sign[i]);
  }
  return replace_all(pattern, "…", gap);
}

/// A sign that starts with ^ is held against each line on its own, so its spaces are all there.
bool is_for_one_line(const std::string& sign) {
  return sign.starts_with('^');
}

/// Counted gaps multiply the states of an automaton. Open ones may only let too much through.
std::string screening_pattern(const std::string& sign) {
  std::string pattern = pattern_of(sign, ".*");
  if (is_for_one_line(sign)) {
    pattern = replace_all(sign.substr(sign.starts_with("^…") ? std::string_view("^…").size() : 1), "…", ".*");
    pattern = replace_all(replace_all(pattern, "$", ""), "\\b", "");
  }
  RE2::GlobalReplace(&pattern, R"(\{0,\d\d+\})", "*");
  return pattern;
}

Explanation read_explanation(const yaml::Node& node, const yaml::Node& advice) {
  node.allow_keys(
      {"cause", "severity", "weight", "says", "fix", "host", "escapes_audit", "likelier_with", "only_if"});
  const auto cause = parse_cause(node.required("cause").text());
  if (!cause) throw node.error("unknown cause", "see docs/commands.md");
  if (*cause == Cause::harmless)
    return {*cause, Severity::info, 0, node.required("says").text(), "nothing to do"};
  return {*cause,
          node["severity"].text() == "warning" ? Severity::warning : Severity::error,
          static_cast<int>(node.required("weight").number()),
          node.required("says").text(),
          with_terms(node.required("fix").text(), advice),
          is_of_host(*cause) || node["host"].flag(),
          node["escapes_audit"].flag(),
          node["likelier_with"].texts(),
          node["only_if"].texts()};
}

Role read_role(const yaml::Node& node) {
  const std::map<std::string, Role> roles{
      {"", Role::cause},    {"fallback", Role::fallback}, {"survivable", Role::survivable},
      {"echo", Role::echo}, {"last", Role::last},         {"guess", Role::guess}};
  if (!roles.contains(node.text())) throw node.error("unknown role", "see docs/contributing.md");
  return roles.at(node.text());
}

/// Every match of `pattern` in a part of `text`.
std::vector<Match> matches_between(const RE2& pattern, std::string_view text, std::size_t from,
                                   std::size_t to) {
  std::vector<Match> found;
  for (PatternMatch& each : matches_of(pattern, text.substr(from, to - from)))
    found.push_back({0, from + each.start, from + each.end, std::move(each.values)});
  return found;
}

/// The rule for errors that show which releases of a package the code was written for.
Symptom symptom_of_interface(const yaml::Node& row, const yaml::Node& texts) {
  row.allow_keys({"needs", "errors", "or"});
  const std::string& needs = row.required("needs").text();
  const std::string package = manifest::package_name(needs);
  const std::string other_way = row["or"].empty() ? "" : ". Or " + row["or"].text();
  const auto filled = [&](const std::string& text) { return replace_all(text, "NEEDS", needs); };
  const std::string fix = filled(texts[package == "python" ? "fix_for_python" : "fix"].text()) + other_way;
  return {Role::cause,
          {{Cause::python_package, Severity::error, static_cast<int>(texts["weight"].number()),
            filled(texts["says"].text()), fix}},
          {package}};
}

}  // namespace

struct Symptoms::Patterns {
  struct Sign {
    std::size_t symptom;
    std::string text;
    std::unique_ptr<RE2> compiled;  ///< at first use: most never are

    std::vector<Match> matches_in(const Passage& passage) {
      if (!is_for_one_line(text)) {
        if (!compiled) compiled = std::make_unique<RE2>(pattern_of(text, ".{0,400}?"), matching_options());
        return matches_between(*compiled, passage.text, 0, passage.text.size());
      }
      // A gap at the start is not part of the match.
      const std::string pattern = text.starts_with("^…") ? text.substr(std::string_view("^…").size()) : text;
      if (!compiled) compiled = std::make_unique<RE2>(replace_all(pattern, "…", ".*?"), matching_options());
      std::vector<Match> found;
      for (std::size_t i = 0; i < passage.lines.size(); ++i)
        std::ranges::move(matches_between(*compiled, passage.text, passage.lines[i].start, passage.end_of(i)),
                          std::back_inserter(found));
      return found;
    }
  };
  RE2::Set all{matching_options(), RE2::UNANCHORED};
  std::vector<Sign> signs;
};

Symptoms::Symptoms() : patterns_(std::make_unique<Patterns>()) {
  const yaml::Node root = yaml::builtin(rules_folder + std::string("symptoms.yaml"));
  const auto add = [&](const yaml::Node& signs, Symptom symptom, bool is_literal = false) {
    for (const yaml::Node& item : signs.items()) {
      const std::string sign = is_literal ? replace_all(RE2::QuoteMeta(item.text()), "\\ ", " ")
                                          : with_terms(item.text(), root["terms"]);
      std::string problem;
      if (patterns_->all.Add(screening_pattern(sign), &problem) < 0)
        throw item.error(problem, "correct the pattern");
      patterns_->signs.push_back({symptoms_.size(), sign, nullptr});
    }
    symptoms_.push_back(std::move(symptom));
  };
  for (const std::string& file : root["files"].texts()) {
    const yaml::Node topic = yaml::builtin(rules_folder + file);
    for (const yaml::Node& row : topic["interfaces"].items())
      add(row.required("errors"), symptom_of_interface(row, topic), true);
    for (const yaml::Node& rule : topic["rules"].items()) {
      rule.allow_keys({"signs", "source", "sample", "role", "packages", "causes"});
      Symptom symptom{read_role(rule["role"]), {}, rule["packages"].texts()};
      for (const yaml::Node& cause :
           (symptom.role == Role::echo ? rule["causes"] : rule.required("causes")).items())
        symptom.causes.push_back(read_explanation(cause, root["advice"]));
      add(rule.required("signs"), std::move(symptom));
    }
  }
  add(root["errors"], {Role::unknown});
  for (const yaml::Node& module : root["packages"].entries()) packages_[module.key] = module.text();
  for (const std::string& module : root["own_modules"].texts()) packages_[module] = "";
  if (!patterns_->all.Compile()) throw std::bad_alloc();
}

Symptoms::~Symptoms() = default;

std::vector<int> Symptoms::screen(std::string_view text) const {
  std::vector<int> signs;
  patterns_->all.Match({text.data(), text.size()}, &signs);
  std::ranges::sort(signs);
  return signs;
}

std::vector<Match> Symptoms::locate(const Passage& passage, const std::vector<int>& signs) const {
  std::vector<Match> found;
  for (const int index : signs) {
    Patterns::Sign& sign = patterns_->signs.at(static_cast<std::size_t>(index));
    for (Match& match : sign.matches_in(passage)) {
      const auto overlaps = [&](const Match& other) {
        return other.start < match.end && match.start < other.end;
      };
      match.symptom = sign.symptom;
      if (std::ranges::none_of(found, overlaps)) found.push_back(std::move(match));
    }
  }
  return found;
}

std::string Symptoms::package_of(const std::string& module) const {
  if (packages_.contains(module)) return packages_.at(module);
  return module.starts_with('_') ? "" : replace_all(lower(module), "_", "-");
}

}  // namespace envforge::logs
