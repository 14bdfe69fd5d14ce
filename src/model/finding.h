#pragma once

#include <optional>
#include <string>
#include <vector>

#include "util/text.h"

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
  hardware,
  multi_gpu,
  host_resources,
  timeout
};

enum class Severity { error, warning, info };

/// One error, warning or note from planning or checking.
struct Finding {
  Cause cause;
  Severity severity;
  std::string message;
  std::string fix;
  Strings alternatives{};       ///< the choices that `fix` lists, if it offers several
  std::string brief{};          ///< the message without its details, if it has any
  Strings packages{};           ///< the installed packages that it is about
  Strings libraries{};          ///< the shared libraries that it is about, by the names of their files
  bool fix_is_command = false;  ///< it is one command, which leaves nothing to choose
  bool operator==(const Finding&) const = default;
};

using Findings = std::vector<Finding>;

std::string_view name_of(Cause cause);
std::optional<Cause> parse_cause(std::string_view name);
std::string_view name_of(Severity severity);
/// Whether this cause lies in the machine, so that no other environment would help.
bool is_of_host(Cause cause);
bool has_error(const Findings& findings);

/// Appends the findings that are not there yet. Several GPUs or steps often report the same thing.
void add_new(Findings& findings, const Findings& more);

}  // namespace envforge
