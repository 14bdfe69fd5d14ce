// The rules of manifests/doctor/.
#pragma once

#include <memory>

#include "logs/reader.h"
#include "logs/wording.h"
#include "model/finding.h"

namespace envforge::logs {

struct Explanation {
  Cause cause;
  Severity severity;
  int weight;
  std::string says;
  std::string fix;
  bool is_of_host = false;
  bool escapes_audit = false;  ///< a clean audit does not rule it out
  Strings likelier_with{};     ///< conditions that speak for it if they all hold
  Strings only_if{};           ///< conditions without which it is ruled out, and with which it is proven
};

enum class Role {
  cause,
  fallback,    ///< the program continues on the CPU, which is an error only if the machine has a GPU
  survivable,  ///< the program may continue, so it is an error only if nothing else is
  echo,        ///< it usually follows from another error, and counts only if there is none
  last,        ///< it counts only at the end of the log
  guess,  ///< it counts only if nothing else explains the log, and its line is still listed as not recognised
  unknown,  ///< it only looks like an error
};

struct Symptom {
  Role role = Role::cause;
  std::vector<Explanation> causes{};  ///< an echo may have none
  Strings packages{};                 ///< those that the rule is about

  [[nodiscard]] bool is_harmless() const { return !causes.empty() && causes[0].cause == Cause::harmless; }
};

struct Match {
  std::size_t symptom;
  std::size_t start;
  std::size_t end;
  Values values;
};

class Symptoms {
 public:
  /// Loads the built-in rules.
  Symptoms();
  ~Symptoms();

  [[nodiscard]] const Symptom& operator[](std::size_t index) const { return symptoms_.at(index); }
  /// Returns the patterns that may match `text`. It takes only one pass over the text.
  [[nodiscard]] std::vector<int> screen(std::string_view text) const;
  /// Finds where these patterns match. If two matches overlap, that of the earlier rule is kept.
  [[nodiscard]] std::vector<Match> locate(const Passage& passage, const std::vector<int>& signs) const;
  /// The name under which a top-level module is installed. It is empty if no package can be named.
  [[nodiscard]] std::string package_of(const std::string& module) const;

 private:
  struct Patterns;
  std::vector<Symptom> symptoms_;
  StringMap packages_;
  std::unique_ptr<Patterns> patterns_;
};

}  // namespace envforge::logs
