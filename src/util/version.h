#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace envforge {

/// Dotted integers: 2.10 is above 2.9. Missing parts compare as zero. Empty means "none".
class Version {
 public:
  Version() = default;
  /// Throws if `text` is not a version. Use it only for versions in envforge's own code and data.
  explicit Version(std::string_view text);
  static std::optional<Version> parse(std::string_view text);
  /// The numbers that a package version starts with: 2.15.0 for "2.15.0.post1". May be empty.
  static Version leading(std::string_view text);

  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] unsigned operator[](std::size_t i) const { return parts_.at(i); }
  [[nodiscard]] Version first(std::size_t count) const;
  [[nodiscard]] bool starts_with(const Version& prefix) const { return first(prefix.size()) == prefix; }
  /// Keeps leading zeros, as in driver 535.104.05.
  [[nodiscard]] std::string text() const;

  bool operator==(const Version& other) const { return parts_ == other.parts_; }
  std::strong_ordering operator<=>(const Version& other) const { return parts_ <=> other.parts_; }

 private:
  std::array<unsigned, 6> parts_{};
  std::array<std::uint8_t, 6> widths_{};
  std::uint8_t size_ = 0;
};

/// What a manifest asks of a version: `12.3`, `11.x`, `>=2.4,<2.8`. A short version stands for all its
/// longer forms in every clause, so `<=2.8` admits 2.8.4. The default admits everything.
class VersionSpec {
 public:
  enum class Op { equal, not_equal, less, at_most, greater, at_least };
  struct Clause {
    Op op;
    Version version;
  };

  VersionSpec() = default;
  explicit VersionSpec(const Version& exact) : clauses_{{Op::equal, exact}} {}
  static std::optional<VersionSpec> parse(std::string_view text);

  [[nodiscard]] bool any() const { return clauses_.empty(); }
  [[nodiscard]] bool admits(const Version& version) const;
  /// Whether some longer form of `series` may be admitted: 3.7 for the spec `3.7.9`.
  [[nodiscard]] bool overlaps(const Version& series) const;
  /// Returns the version that the spec names, or else its lower bound. It is empty if there is neither.
  [[nodiscard]] Version lowest() const;
  /// The most parts that any clause has.
  [[nodiscard]] std::size_t precision() const;
  [[nodiscard]] const std::vector<Clause>& clauses() const { return clauses_; }
  [[nodiscard]] std::string text() const;
  static std::string text_of(const Clause& clause);
  void narrow(const VersionSpec& other);

 private:
  std::vector<Clause> clauses_;
};

}  // namespace envforge
