#include "manifest/python_version.h"

#include <limits>

namespace envforge::manifest {

namespace {

struct PythonVersion {
  enum class Phase { development, alpha, beta, candidate, released };
  static constexpr std::uint64_t finished = std::numeric_limits<std::uint64_t>::max();

  std::uint64_t epoch = 0;
  Version release{};
  Phase phase = Phase::released;
  std::uint64_t number_in_phase = 0;
  std::optional<std::uint64_t> post{};
  std::uint64_t dev = finished;

  [[nodiscard]] bool is_early() const { return phase != Phase::released || dev != finished; }
  auto operator<=>(const PythonVersion&) const = default;
};

/// Takes the first run of `characters` off the text, with any separators before it.
std::string_view take_run(std::string_view& text, std::string_view characters) {
  text.remove_prefix(std::min(text.find_first_not_of("._-"), text.size()));
  const std::string_view run = text.substr(0, text.find_first_not_of(characters));
  text.remove_prefix(run.size());
  return run;
}

PythonVersion read_python_version(std::string_view text) {
  using Phase = PythonVersion::Phase;
  PythonVersion version;
  text = text.substr(0, text.find('+'));
  if (contains(text, "!")) version.epoch = parse_number(take_until(text, '!')).value_or(0);
  version.release = Version::leading(text);
  take_run(text, "0123456789.");
  while (!text.empty()) {
    const std::string word(take_run(text, "abcdefghijklmnopqrstuvwxyz"));
    const std::string_view digits = take_run(text, "0123456789");
    const std::uint64_t number = parse_number(digits).value_or(0);
    if (word.empty() && digits.empty()) break;
    if (word == "dev") {
      version.dev = number;
      if (version.phase == Phase::released && !version.post) version.phase = Phase::development;
    } else if (has({"a", "alpha", "b", "beta", "c", "rc", "pre", "preview"}, word)) {
      version.phase = word[0] == 'a' ? Phase::alpha : (word[0] == 'b' ? Phase::beta : Phase::candidate);
      version.number_in_phase = number;
    } else {
      version.post = number;
    }
  }
  return version;
}

/// The parts after the `+`. Those that are numbers count by their value.
Strings build_of(std::string_view version) {
  Strings parts = words(version.substr(std::min(version.find('+'), version.size())), "+._-");
  for (std::string& part : parts) {
    if (const auto number = parse_number(part)) part = std::to_string(*number);
  }
  return parts;
}

bool meets_clause(const std::string& text, std::string_view clause) {
  const std::string_view op = take_run(clause, "<>=!~");
  if (op == "===") return text == clause;
  const PythonVersion have = read_python_version(text);
  const PythonVersion want = read_python_version(clause);
  const auto starts_with = [&](const Version& series) {
    return have.epoch == want.epoch && have.release.starts_with(series);
  };
  const bool has_same_numbers = have.epoch == want.epoch && have.release == want.release;
  if (op == "~=") return have >= want && starts_with(want.release.first(want.release.size() - 1));
  if (op == "<=") return have <= want;
  if (op == ">=") return have >= want;
  // <2.0 does not take 2.0rc1, and >2.0 does not take 2.0.post1.
  if (op == "<") return have < want && !(has_same_numbers && have.is_early() && !want.is_early());
  if (op == ">") return have > want && !(has_same_numbers && have.post && !want.post);
  const bool has_build = !contains(clause, "+") || build_of(text) == build_of(clause);
  return (clause.ends_with(".*") ? starts_with(want.release) : have == want && has_build) == (op == "==");
}

}  // namespace

bool is_met_by(const Requirement& requirement, std::string_view version) {
  return std::ranges::all_of(words(requirement.versions, ","),
                             [&](const std::string& clause) { return meets_clause(lower(version), clause); });
}

}  // namespace envforge::manifest
