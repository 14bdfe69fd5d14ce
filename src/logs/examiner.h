// Collects what the rules recognise in a program's output, and the errors that they do not.
#pragma once

#include <deque>
#include <unordered_map>

#include "logs/facts.h"
#include "logs/symptoms.h"

namespace envforge::logs {

struct QuotedLine {
  std::uint64_t number;
  std::string text;
  std::optional<Raised> raised{};
};

/// The best example of one rule in the log.
struct Sighting {
  Symptom symptom;
  Values values;
  QuotedLine line;
  std::uint64_t first_line;  ///< where the rule matched first
  bool ends_the_log = false;
};

struct LogContents {
  std::vector<Sighting> sightings;
  StatedFacts facts;
  std::vector<QuotedLine> unrecognised;  ///< each kind once; lines that differ only in digits are of one kind
  std::uint64_t left_out = 0;            ///< how many more there are, between the first and the last hundred
  Strings package_files;                 ///< the files of installed packages that errors came from

  Strings raisers;  ///< the names of those packages

  [[nodiscard]] bool shows_trouble() const;
};

class LogExaminer {
 public:
  LogExaminer();
  LogExaminer(const LogExaminer&) = delete;
  LogExaminer& operator=(const LogExaminer&) = delete;
  ~LogExaminer() = default;

  void add(std::string_view bytes) {
    reader_.add(bytes);
    facts_.add(bytes);
  }
  /// Call it once, after the last bytes.
  LogContents finish();

 private:
  struct Kept {
    std::size_t symptom;
    Sighting sighting;
    std::uint64_t end_of_passage;
  };
  void examine(const Passage& passage);
  [[nodiscard]] Values values_of(const Match& match, const Passage& passage) const;
  void keep(Kept seen);
  void collect_unrecognised(const Passage& passage, const std::vector<Match>& matches);
  void keep_unrecognised(QuotedLine line);

  Symptoms symptoms_;
  LogReader reader_;
  FactCollector facts_;
  LogContents contents_;
  std::vector<Kept> kept_;
  std::deque<QuotedLine> latest_unrecognised_;
  std::unordered_map<std::size_t, unsigned> repeats_;
};

}  // namespace envforge::logs
