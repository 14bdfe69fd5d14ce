// Which builds of a request's GPU packages go with a stack.
#pragma once

#include "plan/candidate.h"

namespace envforge::plan {

/// An item under `pip` that is tied to CUDA or to a framework.
struct GpuRequirement {
  manifest::Requirement asked;
  PackageFamily family;  ///< it has only the builds that `asked` allows

  /// Those that go with the stack, from the oldest to the newest. They are all of one package.
  [[nodiscard]] std::vector<PackageBuild> builds_for(const Candidate& candidate) const;
  /// Says why no build goes with the stack.
  [[nodiscard]] std::string explain_misfit(const Candidate& candidate) const;
  /// A requirement for the builds that go with the stack. There must be one.
  [[nodiscard]] manifest::Requirement requirement_for(const Candidate& candidate) const;
};

/// Absent if the tables know of no tie for this requirement. A name that ends in a CUDA version is such a
/// tie.
std::optional<GpuRequirement> gpu_requirement_for(const Matrix& matrix, const manifest::Requirement& asked);
/// Those under `pip`, narrowed by `constraints`. A package under `overrides` has the versions given
/// there.
std::vector<GpuRequirement> gpu_requirements_in(const Matrix& matrix, const manifest::Request& request);

/// Fills in the candidate's `packages`. Returns the first requirement that has no build for it, or null.
const GpuRequirement* choose_builds(const std::vector<GpuRequirement>& gpu_needs, Candidate& candidate);

}  // namespace envforge::plan
