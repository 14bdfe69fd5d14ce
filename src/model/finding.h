#pragma once

#include <optional>
#include <string>
#include <vector>

namespace envforge {

enum class Cause {
  missing_library,
  wrong_library,
  gpu_unsupported,
  ptx_jit,
  driver_too_old,
  driver_broken,
  gpu_hidden,
  out_of_memory,
  toolchain,
  python_package,
  version_conflict,
  input_pipeline,
  harmless,
  beyond_matrix,
  wrong_result,
  crash,
  timeout
};

enum class Severity { error, warning, info };

/// One thing that planning or checking has to say.
struct Finding {
  Cause cause;
  Severity severity;
  std::string message;
  std::string fix;
  bool operator==(const Finding&) const = default;
};

using Findings = std::vector<Finding>;

std::string_view name_of(Cause cause);
std::optional<Cause> parse_cause(std::string_view name);
std::string_view name_of(Severity severity);
bool has_error(const Findings& findings);

/// Appends what is not there yet: several GPUs or steps often report the same thing.
void add_new(Findings& findings, const Findings& more);

}  // namespace envforge
