// Reads the facts that people paste beside an error, with the patterns of manifests/doctor/facts.yaml.
#pragma once

#include "logs/wording.h"

namespace envforge::logs {

/// What a text says of the machine and the packages that it comes from.
struct StatedFacts {
  Values values;       ///< manifests/doctor/facts.yaml lists the names
  Strings gpus;        ///< as they are written
  StringMap packages;  ///< the versions, with a label such as +cu118 where there is one
};

/// Programs print such facts when they start, and people paste them before or after the error. So only the
/// first and the last megabyte are kept, and a long log costs no more than a short one.
class FactCollector {
 public:
  void add(std::string_view bytes);
  /// `errors` are the lines that show errors, wherever they were.
  [[nodiscard]] StatedFacts finish(const Strings& errors) const;

 private:
  std::string head_;
  std::string tail_;
  bool has_gap_ = false;
};

}  // namespace envforge::logs
