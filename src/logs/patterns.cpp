#include "logs/patterns.h"

#include <fmt/format.h>

#include "model/gpu_code.h"

namespace envforge::logs {

std::string with_terms(std::string text, const yaml::Node& terms) {
  for (const yaml::Node& term : terms.entries()) {
    // (?P<library> names a group, and is no use of the term.
    text = replace_all(text, "?P<", "?P\n");
    text = replace_all(replace_all(text, "<" + term.key + ">", term.text()), "?P\n", "?P<");
  }
  return text;
}

std::vector<PatternMatch> matches_of(const RE2& pattern, std::string_view text) {
  constexpr std::size_t longest_value = 1000;
  const re2::StringPiece whole(text.data(), text.size());
  std::vector<PatternMatch> found;
  std::vector<re2::StringPiece> groups(static_cast<std::size_t>(pattern.NumberOfCapturingGroups()) + 1);
  for (std::size_t at = 0; pattern.Match(whole, at, whole.size(), RE2::UNANCHORED, groups.data(),
                                         static_cast<int>(groups.size()));) {
    const auto start = static_cast<std::size_t>(groups[0].data() - text.data());
    at = start + groups[0].size();
    PatternMatch& match = found.emplace_back(PatternMatch{start, at, {}});
    for (const auto& [number, name] : pattern.CapturingGroupNames()) {
      const re2::StringPiece value = groups[static_cast<std::size_t>(number)];
      if (!value.empty())
        match.values[name] = std::string(value.data(), std::min(value.size(), longest_value));
    }
  }
  return found;
}

std::string dotted(const std::string& name, const std::string& value) {
  if (name == "capability") {
    const auto capability = parse_capability(replace_all(replace_all(lower(value), " ", ""), "minor:", "."));
    return capability ? capability_text(*capability) : value;
  }
  const auto number = parse_number(value).value_or(0);
  if (name == "cuda" && number >= 75) return fmt::format("{}.{}", number / 10, number % 10);
  if (name == "level" && number >= 1000) return fmt::format("{}.{}", number / 1000, number % 1000 / 10);
  if (name != "loaded" && name != "wanted" && name != "loaded_cudnn") return value;
  if (number >= 90000) return fmt::format("{}.{}.{}", number / 10000, number / 100 % 100, number % 100);
  if (number >= 1000) return fmt::format("{}.{}.{}", number / 1000, number / 100 % 10, number % 100);
  return join(words(value, ", "), ".");
}

}  // namespace envforge::logs
