#include "logs/facts.h"

#include <re2/re2.h>
#include <re2/set.h>

#include <limits>
#include <memory>
#include <unordered_set>

#include "logs/lines.h"
#include "logs/patterns.h"
#include "manifest/requirement.h"
#include "util/yaml.h"
#include "util/yaml_tables.h"

namespace envforge::logs {

namespace {

constexpr std::size_t kept_at_each_end = std::size_t{1} << 20U;
constexpr std::size_t most_gpus = 16;
constexpr std::size_t most_packages = 2000;
constexpr std::size_t longest_heading = 70;

RE2::Options any_case() {
  RE2::Options options;
  options.set_case_sensitive(false);
  options.set_log_errors(false);
  return options;
}

/// Patterns of which each is compiled only when a line needs it.
class FactPatterns {
 public:
  struct Found {
    std::size_t place;  ///< of the pattern in its list
    Values values;
  };

  FactPatterns(const yaml::Node& list, const yaml::Node& terms) {
    for (const yaml::Node& item : list.items()) {
      const bool is_plain = item.kind == yaml::Node::Kind::text;
      Pattern pattern{with_terms((is_plain ? item : item.required("sign")).text(), terms)};
      if (!is_plain) {
        item.allow_keys({"sign", "in", "set"});
        pattern.line = item["in"].text();
        for (const yaml::Node& value : item["set"].entries()) pattern.set[value.key] = value.text();
      }
      std::string problem;
      if (all_.Add(pattern.line.empty() ? pattern.text : pattern.line, &problem) < 0)
        throw item.error(problem, "correct the pattern");
      patterns_.push_back(std::move(pattern));
    }
    if (!all_.Compile()) throw std::bad_alloc();
  }

  std::vector<Found> find(const std::string& line) {
    std::vector<int> places;
    all_.Match(line, &places);
    std::vector<Found> found;
    for (const int index : places) {
      const auto place = static_cast<std::size_t>(index);
      Pattern& pattern = patterns_[place];
      if (!pattern.compiled) pattern.compiled = std::make_unique<RE2>(pattern.text, any_case());
      for (PatternMatch& match : matches_of(*pattern.compiled, line)) {
        match.values.insert(pattern.set.begin(), pattern.set.end());
        found.push_back({place, std::move(match.values)});
      }
    }
    return found;
  }

 private:
  struct Pattern {
    std::string text;
    std::string line{};  ///< what the line must also have
    Values set{};
    std::unique_ptr<RE2> compiled{};
  };

  RE2::Set all_{any_case(), RE2::UNANCHORED};
  std::vector<Pattern> patterns_;
};

/// For each name, the value from the most reliable pattern.
class BestValues {
 public:
  static constexpr std::size_t prose = std::numeric_limits<std::size_t>::max();

  void offer(const std::string& name, const std::string& value, std::size_t place) {
    if (best_.size() >= most_packages && !best_.contains(name)) return;
    Best& best = best_.try_emplace(name, Best{value, place}).first->second;
    if (is_longer_form(value, best.value) || is_longer_form(best.value, value)) {
      best = {value.size() > best.value.size() ? value : best.value, std::min(place, best.place)};
    } else if (place < best.place) {
      best = {value, place};
    } else if (best.place == prose && value != best.value) {
      // Someone who names two versions has tried both, or says which one they should have.
      best.value.clear();
    }
  }

  [[nodiscard]] StringMap values() const {
    StringMap all;
    for (const auto& [name, best] : best_) {
      if (!best.value.empty()) all[name] = best.value;
    }
    return all;
  }

 private:
  struct Best {
    std::string value;
    std::size_t place;
  };

  static bool is_longer_form(const std::string& longer, const std::string& shorter) {
    return !shorter.empty() && (longer.starts_with(shorter + ".") || longer.starts_with(shorter + "+"));
  }

  std::map<std::string, Best> best_;
};

class FactReader {
 public:
  void read(std::string_view text) {
    if (text.empty() || text.starts_with("```")) return;
    const std::string line(text);
    // An issue's form has each answer under its heading.
    if (!heading_.empty()) read_line(heading_ + ": " + line);
    const bool is_heading = line.size() < longest_heading && RE2::FullMatch(line, is_heading_);
    heading_ = is_heading ? line : "";
    read_line(line);
  }

  [[nodiscard]] StatedFacts facts() const {
    return {values_.values(), gpus_.empty() ? gpus_in_prose_ : gpus_, packages_.values()};
  }

 private:
  void read_line(const std::string& line) {
    if (!seen_.insert(std::hash<std::string>()(line)).second) return;
    for (const FactPatterns::Found& found : outputs_.find(line)) take(found.values, found.place);
    for (const std::string& sentence : split(replace_all(line, ". ", "\n"), '\n')) {
      const std::vector<FactPatterns::Found> all = prose_.find(sentence);
      if (all.empty() || RE2::PartialMatch(sentence, not_facts_)) continue;
      for (const FactPatterns::Found& found : all) take(found.values, BestValues::prose);
    }
  }

  void take(const Values& found, std::size_t place) {
    for (const auto& [name, written] : found) {
      const std::string value = written.substr(0, written.find_last_not_of(". ") + 1);
      if (name == "gpu") {
        Strings& gpus = place == BestValues::prose ? gpus_in_prose_ : gpus_;
        if (gpus.size() < most_gpus && !has(gpus, value)) gpus.push_back(value);
      } else if (name == "version") {
        const std::string package = manifest::package_name(value_of(found, "package"));
        const std::string& other_name = table_["same_packages"][package].text();
        packages_.offer(other_name.empty() ? package : other_name, lower(value), place);
      } else if (name != "package") {
        values_.offer(name, dotted(name, value), place);
      }
    }
  }

  yaml::Node table_ = yaml::builtin("manifests/doctor/facts.yaml");
  FactPatterns outputs_{table_["outputs"], table_["terms"]};
  FactPatterns prose_{table_["prose"], table_["terms"]};
  RE2 not_facts_{table_["not_facts"].text(), any_case()};
  RE2 is_heading_{table_["heading"].text(), any_case()};
  std::unordered_set<std::size_t> seen_;
  std::string heading_;
  BestValues values_;
  BestValues packages_;
  Strings gpus_;
  Strings gpus_in_prose_;
};

}  // namespace

void FactCollector::add(std::string_view bytes) {
  const std::string_view early = bytes.substr(0, kept_at_each_end - head_.size());
  head_ += early;
  tail_ += bytes.substr(early.size());
  if (tail_.size() <= 2 * kept_at_each_end) return;
  tail_.erase(0, tail_.size() - kept_at_each_end);
  has_gap_ = true;
}

StatedFacts FactCollector::finish(const Strings& errors) const {
  FactReader facts;
  for (const std::string& part : has_gap_ ? Strings{head_, tail_} : Strings{head_ + tail_}) {
    LineReader lines([&](std::string_view line, std::uint64_t /*number*/) { facts.read(line); });
    lines.add(part);
    lines.finish();
  }
  for (const std::string& line : has_gap_ ? errors : Strings()) facts.read(line);
  return facts.facts();
}

}  // namespace envforge::logs
