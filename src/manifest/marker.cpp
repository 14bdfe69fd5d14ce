#include "manifest/marker.h"

#include <fmt/format.h>

#include <algorithm>

namespace envforge::manifest {

namespace {

/// In this order, `and` is the smaller of two answers and `or` is the larger.
enum class Answer { no, unknown, yes };

Answer answer_of(bool holds) {
  return holds ? Answer::yes : Answer::no;
}

/// An empty value is one that is not known.
StringMap variables_for(const MarkerTarget& target) {
  StringMap variables = target.platform.marker_variables();
  // conda-forge's Python is the latest patch release of its series.
  const std::string full =
      target.python.empty() ? "" : target.python.text() + (target.python.size() < 3 ? ".99" : "");
  variables.insert({{"python_version", target.python.first(2).text()},
                    {"python_full_version", full},
                    {"implementation_version", full},
                    {"implementation_name", "cpython"},
                    {"platform_python_implementation", "CPython"},
                    {"python_implementation", "CPython"},
                    {"platform_release", ""},
                    {"platform_version", ""},
                    {"extra", target.extra}});
  return variables;
}

bool compare_versions(const Version& left, const std::string& op, const std::string& right_text) {
  const Version right = Version::leading(right_text);
  if (op == "~=") return left >= right && left.starts_with(right.first(right.size() - 1));
  const bool equal = right_text.ends_with(".*") ? left.starts_with(right) : left == right;
  if (op.starts_with("==") || op == "!=") return equal == (op != "!=");
  return (equal && op.ends_with('=')) || (op.starts_with('<') ? left < right : left > right);
}

bool compare(const std::string& left, const std::string& op, const std::string& right) {
  if (op.ends_with("in")) return contains(right, left) == (op == "in");
  if (!Version::leading(left).empty() && !Version::leading(right).empty())
    return compare_versions(Version::leading(left), op, right);
  return op == "!=" ? left != right : op.ends_with('=') && left == right;
}

/// Evaluates a marker while it parses it. Each function gives nothing if the text breaks the grammar.
class MarkerParser {
 public:
  MarkerParser(std::string_view text, const MarkerTarget& target)
      : rest_(text), variables_(variables_for(target)) {}

  std::optional<Answer> whole() {
    const auto answer = alternatives(0);
    return trim(rest_).empty() ? answer : std::nullopt;
  }

 private:
  struct Operand {
    std::string text;
    bool is_known;
  };

  bool take(std::string_view token) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  std::optional<Operand> operand() {
    for (const char* quote : {"\"", "'"}) {
      if (!take(quote)) continue;
      const auto end = rest_.find(quote);
      if (end == std::string_view::npos) return std::nullopt;
      Operand literal{std::string(rest_.substr(0, end)), true};
      rest_.remove_prefix(end + 1);
      return literal;
    }
    const std::string_view name = rest_.substr(0, rest_.find_first_not_of("abcdefghijklmnopqrstuvwxyz_."));
    rest_.remove_prefix(name.size());
    // Older files write sys.platform and os.name.
    const auto variable = variables_.find(replace_all(name, ".", "_"));
    if (variable == variables_.end()) return std::nullopt;
    return Operand{variable->second, !variable->second.empty()};
  }

  std::string comparison_operator() {
    for (const char* op : {"===", "==", "!=", "~=", "<=", ">=", "<", ">", "in"}) {
      if (take(op)) return op;
    }
    return take("not ") && take("in") ? "not in" : "";
  }

  std::optional<Answer> comparison(int depth) {
    if (take("(")) {
      const auto inner = depth < 50 ? alternatives(depth + 1) : std::nullopt;
      return take(")") ? inner : std::nullopt;
    }
    const auto left = operand();
    const std::string op = comparison_operator();
    const auto right = operand();
    if (!left || op.empty() || !right) return std::nullopt;
    return left->is_known && right->is_known ? answer_of(compare(left->text, op, right->text))
                                             : Answer::unknown;
  }

  std::optional<Answer> conjunction(int depth) {
    Answer result = Answer::yes;
    do {
      const auto next = comparison(depth);
      if (!next) return std::nullopt;
      result = std::min(result, *next);
    } while (take("and"));
    return result;
  }

  std::optional<Answer> alternatives(int depth) {
    Answer result = Answer::no;
    do {
      const auto next = conjunction(depth);
      if (!next) return std::nullopt;
      result = std::max(result, *next);
    } while (take("or"));
    return result;
  }

  std::string_view rest_;
  StringMap variables_;
};

}  // namespace

bool is_marker(std::string_view text) {
  return MarkerParser(text, {}).whole().has_value();
}

std::optional<bool> marker_holds(std::string_view text, const MarkerTarget& target) {
  if (text.empty()) return true;
  const Answer answer = MarkerParser(text, target).whole().value_or(Answer::unknown);
  return answer == Answer::unknown ? std::nullopt : std::optional(answer == Answer::yes);
}

std::optional<bool> marker_holds_everywhere(std::string_view text) {
  const std::optional<bool> answer = marker_holds(text, {Platform()});
  for (const std::string& name : Platform::names()) {
    if (marker_holds(text, {Platform::parse(name).value()}) != answer) return std::nullopt;
  }
  return answer;
}

std::string both_markers(const std::string& first, const std::string& second) {
  return first.empty() || second.empty() ? first + second : fmt::format("({}) and ({})", first, second);
}

}  // namespace envforge::manifest
