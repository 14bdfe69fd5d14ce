#pragma once

#include "os/process.h"

namespace envforge::check {

/// What a child said in the protocol of smoke/protocol.h, and how it ended.
class Transcript {
 public:
  explicit Transcript(ProcessResult finished);

  /// The fields after `kind` of each such line, padded to at least four.
  [[nodiscard]] std::vector<Strings> all(std::string_view kind) const;
  /// The last such line, or four empty fields.
  [[nodiscard]] Strings last(std::string_view kind) const;
  [[nodiscard]] bool finished() const { return !all("done").empty(); }
  [[nodiscard]] const ProcessResult& result() const { return result_; }

 private:
  ProcessResult result_;
  std::vector<Strings> lines_;
};

/// Zero for anything but a number.
double to_real(const std::string& text);

}  // namespace envforge::check
