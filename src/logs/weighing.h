// Holds each cause that a rule names against the facts.
#pragma once

#include "logs/proofs.h"

namespace envforge::logs {

/// A cause that weighs this much explains its line by itself.
constexpr int specific_from_weight = 75;

struct Weighed {
  Explanation explanation;  ///< its weight includes the support
  Evidence evidence{};      ///< from the environment's files
  std::string support{};    ///< from the facts and the tables
  std::string better_fix{};
  bool is_proven = false;
};

/// The causes that a line may have, with the likeliest first, and without those that are ruled out.
std::vector<Weighed> weigh(const Sighting& sighting, const Circumstances& circumstances,
                           const Strings& raisers, const KnownFacts& known);

/// The proof as a cause of its own, with a fix that names releases.
Explanation as_explanation(const Proof& proof);

}  // namespace envforge::logs
