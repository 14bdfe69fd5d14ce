// A package's binaries, sorted into the parts that it would really load.
#pragma once

#include <functional>

#include "audit/binaries.h"

namespace envforge::audit {

/// One binary that a package loads. Files whose names differ only in digits are builds of one part, for
/// several releases of CUDA or of another library, and the one that can load stands for them.
struct Part {
  const Binary* binary;
  Strings missing;  ///< what it, or a file of the same package that it loads, needs in vain
  bool has_most_code = false;
};

struct PackageParts {
  const Distribution* distribution = nullptr;
  std::vector<Part> parts{};
  std::vector<const Binary*>
      all{};  ///< with the builds that no part stands for, and any copies of NVIDIA's libraries
  bool is_from_nvidia = false;  ///< it holds NVIDIA's libraries, and nothing else that uses CUDA
  unsigned cuda = 0;

  [[nodiscard]] std::string label() const { return distribution->name + " " + distribution->version; }
};

/// Whether the host can run a major version of CUDA. It decides between builds where the environment does
/// not.
using RunsCuda = std::function<bool(unsigned)>;

/// One for each distribution, in their order. `machine` is ELF's number for the host's processor.
std::vector<PackageParts> sort_into_parts(const std::vector<Distribution>& distributions,
                                          const Binaries& binaries, unsigned machine,
                                          const RunsCuda& runs_cuda);

}  // namespace envforge::audit
