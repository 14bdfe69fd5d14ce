#pragma once

#include "os/process.h"

namespace envforge::check {

/// What a child process reported in the protocol of smoke/protocol.h, and how it ended.
class Transcript {
 public:
  explicit Transcript(ProcessResult finished);

  /// Returns the fields of each line of this kind. Each line is padded to at least four fields.
  [[nodiscard]] std::vector<Strings> all(std::string_view kind) const;
  /// Returns the fields of the last line of this kind, or four empty fields if there is none.
  [[nodiscard]] Strings last(std::string_view kind) const;
  [[nodiscard]] bool finished() const { return !all("done").empty(); }
  [[nodiscard]] const ProcessResult& result() const { return result_; }

 private:
  ProcessResult result_;
  std::vector<Strings> lines_;
};

/// Reads a number. Any other text gives zero.
double to_real(const std::string& text);

}  // namespace envforge::check
