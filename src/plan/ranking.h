// Ranks the stacks that fit a host.
#pragma once

#include "plan/rules.h"

namespace envforge::plan {

/// Ranks are compared entry by entry, and less is better. The first two entries say whether CUDA has native
/// code and whether it can be downloaded. A host never gives those up in order to share a stack.
using Rank = std::array<std::int64_t, 27>;

/// Whether the platform prefers NVIDIA's wheels, and they have all of the stack.
bool is_from_preferred_source(const Candidate& candidate, const manifest::Request& request);

/// With `previous`, stacks that change less of it come first.
Rank rank(const Candidate& candidate, const manifest::Request& request, const host::Host& host,
          const Stack* previous = nullptr);

/// The indexes of the candidates that fit the host, best first.
std::vector<std::size_t> fitting(const std::vector<Candidate>& candidates, const manifest::Request& request,
                                 const host::Host& host, const Stack* previous = nullptr);

/// A number that orders versions, for measuring how far apart two are.
std::int64_t ordinal(const Version& version);

}  // namespace envforge::plan
