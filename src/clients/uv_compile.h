// From a problem to exact files, each from the place that the manifest means.
#pragma once

#include "clients/uv_failure.h"
#include "clients/uv_run.h"

namespace envforge {

struct PipAnswer {
  std::optional<Packages> packages;
  UvFailure failure{};
  Strings undated{};  ///< those of the packages whose index does not say when they were published
  std::map<std::string, Date> published{};
  StringMap addresses{};  ///< of the packages' files, by name; they may have credentials
};

/// Throws only for a fault of the network, of an index, or of uv itself.
PipAnswer solve_with_uv(const Clients& clients, const PipProblem& problem);

/// The METADATA of a wheel that uv cannot parse. Unpacking a wheel runs none of its code.
std::string download_metadata(const Clients& clients, const PipProblem& problem,
                              const FixedMetadata& release);

/// Whether PyPI, or what stands for it here, has the very file of a locked package. A lock may claim
/// anything.
bool is_on_pypi(const Clients& clients, const Package& package, PipProblem problem);

}  // namespace envforge
