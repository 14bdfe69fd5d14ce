// The rules of manifests/doctor/symptoms.yaml.
#pragma once

#include <memory>

#include "model/finding.h"
#include "os/process.h"

namespace envforge::doctor {

/// What a sign's named groups took from the text.
using Values = std::map<std::string, std::string>;

struct Explanation {
  Cause cause;
  Severity severity;
  int weight;
  std::string says;
  std::string fix;
};

struct Symptom {
  std::vector<Explanation> causes;  ///< none for an error that is merely noticed
  bool note = false;                ///< it only collects values
  bool fallback = false;            ///< the run goes on on the CPU, which is an error only beside a GPU
  bool last = false;                ///< it counts only at the end of the log
};

struct Match {
  std::size_t symptom;
  std::size_t start;
  std::size_t end;
  Values values;
};

class Symptoms {
 public:
  /// The built-in rules.
  Symptoms();
  ~Symptoms();

  [[nodiscard]] const Symptom& operator[](std::size_t index) const { return symptoms_.at(index); }
  /// The signs that may be in `text`, by one pass over it.
  [[nodiscard]] std::vector<int> screen(std::string_view text) const;
  /// Where they are. Of two that overlap, the earlier rule's is kept.
  [[nodiscard]] std::vector<Match> locate(std::string_view text, const std::vector<int>& signs) const;

 private:
  struct Patterns;
  std::vector<Symptom> symptoms_;
  std::unique_ptr<Patterns> patterns_;
};

/// Replaces {name} by its value, and drops each [[part]] that has a name with none.
std::string fill_in(std::string_view text, const Values& values);

}  // namespace envforge::doctor
