// Builds the host and the stack that an error comes from.
#pragma once

#include "logs/conditions.h"
#include "logs/examiner.h"
#include "logs/known_facts.h"
#include "plan/candidate.h"

namespace envforge::logs {

class Circumstances {
 public:
  /// `of_line` are the values in one error's own line. They come first, then what the text states, and then
  /// what is `known` from elsewhere.
  Circumstances(const plan::Matrix& matrix, const LogContents& log, const KnownFacts& known,
                Values of_line = {});

  [[nodiscard]] const plan::Matrix& matrix() const { return matrix_; }
  /// Those of the line and of the text, and what follows from them.
  [[nodiscard]] const Values& values() const { return values_; }
  [[nodiscard]] const StringMap& packages() const { return packages_; }
  [[nodiscard]] const host::Host& host() const { return host_; }
  /// It is null unless the text shows which framework ran.
  [[nodiscard]] const Library* library() const { return library_; }
  /// That framework's version. It may be empty, or only the first numbers.
  [[nodiscard]] const Version& release() const { return release_; }
  /// Every stack that agrees with the facts, with PyPI's own first. There is none if they say too little.
  [[nodiscard]] const std::vector<plan::Candidate>& stacks() const { return stacks_; }
  /// Whether those come only from a CUDA that someone has named, and that the program may not use.
  [[nodiscard]] bool is_stack_a_guess() const { return is_stack_a_guess_; }
  /// The CUDA that all those stacks have, or an empty version.
  [[nodiscard]] Version cuda() const;

  [[nodiscard]] Judgement judge(const Strings& conditions) const {
    return logs::judge(conditions, values_, packages_);
  }

 private:
  void find_driver();
  void find_framework();
  void find_stacks(const Version& cuda_of_text);
  void describe_host();
  void describe_stacks();

  const plan::Matrix& matrix_;
  Values values_;
  const StringMap& packages_;
  host::Host host_;
  const Library* library_ = nullptr;
  Version release_;
  std::string label_;  ///< what follows the numbers of the framework's version, such as +cu118
  std::vector<plan::Candidate> stacks_;
  bool is_stack_a_guess_ = false;
};

/// The GPUs that the text names, and that the catalog knows.
std::vector<host::Gpu> gpus_in(const StatedFacts& facts, const host::GpuCatalog& catalog);

}  // namespace envforge::logs
