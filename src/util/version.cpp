#include "util/version.h"

#include "util/error.h"
#include "util/text.h"

namespace envforge {
namespace {

using Op = VersionSpec::Op;

// Longer signs first; the first sign of each operation is the one that we write.
constexpr std::array<std::pair<std::string_view, Op>, 7> signs{{{"!=", Op::not_equal},
                                                                {"<=", Op::at_most},
                                                                {">=", Op::at_least},
                                                                {"==", Op::equal},
                                                                {"<", Op::less},
                                                                {">", Op::greater},
                                                                {"=", Op::equal}}};

bool holds(const VersionSpec::Clause& clause, const Version& version) {
  const auto order = version.first(clause.version.size()) <=> clause.version;
  switch (clause.op) {
    case Op::equal: return std::is_eq(order);
    case Op::not_equal: return std::is_neq(order);
    case Op::less: return std::is_lt(order);
    case Op::at_most: return std::is_lteq(order);
    case Op::greater: return std::is_gt(order);
    case Op::at_least: return std::is_gteq(order);
  }
  return false;
}

bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text = trim(text.substr(prefix.size()));
  return true;
}

std::optional<Version> take_version(std::string_view& text) {
  take(text, "v");
  std::string_view word = text.substr(0, text.find_first_of(" ,<>=!~+"));
  text.remove_prefix(word.size());
  while (word.ends_with(".x") || word.ends_with(".*")) word.remove_suffix(2);
  return Version::parse(word);
}

}  // namespace

Version::Version(std::string_view text) {
  const auto parsed = parse(text);
  if (!parsed)
    throw bad_input("`" + std::string(text) + "` is not a version", "write numbers and dots, as in 12.9");
  *this = *parsed;
}

std::optional<Version> Version::parse(std::string_view text) {
  Version version;
  for (std::size_t start = 0, end = 0; end != std::string_view::npos; start = end + 1) {
    end = text.find('.', start);
    const std::string_view part = text.substr(start, end - start);
    const auto number = parse_number(part);
    if (!number || part.size() > 8 || version.size_ == version.parts_.size()) return std::nullopt;
    version.parts_.at(version.size_) = static_cast<unsigned>(*number);
    version.widths_.at(version.size_++) = static_cast<std::uint8_t>(part.size());
  }
  return version;
}

Version Version::leading(std::string_view text) {
  text = text.substr(0, text.find_first_not_of("0123456789."));
  if (text.ends_with('.')) text.remove_suffix(1);
  return parse(text).value_or(Version());
}

Version Version::first(std::size_t count) const {
  Version result = *this;
  while (result.size_ > count) result.parts_.at(--result.size_) = 0;
  return result;
}

std::string Version::text() const {
  std::string result;
  for (std::size_t i = 0; i < size_; ++i) {
    const std::string digits = std::to_string(parts_.at(i));
    if (i > 0) result += '.';
    result.append(widths_.at(i) - digits.size(), '0').append(digits);
  }
  return result;
}

std::optional<VersionSpec> VersionSpec::parse(std::string_view text) {
  const std::string lowered = lower(trim(text));
  std::string_view rest = lowered;
  VersionSpec spec;
  if (has({"*", "any", "auto", "latest"}, rest)) return spec;
  while (!rest.empty()) {
    const bool compatible = take(rest, "~=");
    const auto* sign = std::ranges::find_if(signs, [&](const auto& s) { return take(rest, s.first); });
    // A bare second clause is a decimal comma ("11,8"), not a range.
    if (sign == signs.end() && !compatible && !spec.any()) return std::nullopt;
    const auto version = take_version(rest);
    if (!version) return std::nullopt;
    if (compatible) {
      spec.clauses_.push_back({Op::at_least, *version});
      spec.clauses_.push_back({Op::equal, version->first(std::max<std::size_t>(version->size() - 1, 1))});
    } else if (sign == signs.end()) {
      spec.clauses_.push_back({take(rest, "+") ? Op::at_least : Op::equal, *version});
    } else {
      spec.clauses_.push_back({sign->second, *version});
    }
    rest = trim(rest);
    take(rest, ",");
  }
  return spec;
}

bool VersionSpec::admits(const Version& version) const {
  return std::ranges::all_of(clauses_, [&](const Clause& clause) { return holds(clause, version); });
}

bool VersionSpec::overlaps(const Version& series) const {
  return std::ranges::all_of(clauses_, [&](const Clause& clause) {
    const bool inside = clause.version.size() > series.size() && clause.version.starts_with(series);
    return inside && clause.op != Op::less ? true : holds(clause, series);
  });
}

Version VersionSpec::lowest() const {
  Version result;
  for (const Clause& clause : clauses_) {
    Version bound = clause.version;
    if (clause.op == Op::greater) {
      const std::size_t last = bound.size() - 1;
      bound = Version::leading(bound.first(last).text() + (last > 0 ? "." : "") +
                               std::to_string(bound[last] + 1));
    } else if (clause.op != Op::equal && clause.op != Op::at_least) {
      continue;
    }
    if (bound > result || (bound == result && bound.size() > result.size())) result = bound;
  }
  return result;
}

std::size_t VersionSpec::precision() const {
  std::size_t most = 0;
  for (const Clause& clause : clauses_) most = std::max(most, clause.version.size());
  return most;
}

std::string VersionSpec::text() const {
  if (clauses_.size() == 1 && clauses_[0].op == Op::equal) return clauses_[0].version.text();
  Strings parts;
  for (const Clause& clause : clauses_) parts.push_back(text_of(clause));
  return join(parts, ",");
}

std::string VersionSpec::text_of(const Clause& clause) {
  const auto* sign = std::ranges::find(signs, clause.op, &std::pair<std::string_view, Op>::second);
  return std::string(sign->first) + clause.version.text();
}

void VersionSpec::narrow(const VersionSpec& other) {
  clauses_.insert(clauses_.end(), other.clauses_.begin(), other.clauses_.end());
}

}  // namespace envforge
