// Manifests come from strangers. Whatever in one would run code needs its user's word first.
#pragma once

#include <functional>

#include "lock/lock.h"

namespace envforge::build {

/// Something that runs code, in the words that are shown and remembered.
using Deeds = Strings;

class Consent {
 public:
  /// `ask` shows deeds and returns the answer; it is empty where nobody can be asked.
  Consent(fs::path folder, bool given, std::function<bool(const Deeds&)> ask)
      : folder_(std::move(folder)), given_(given), ask_(std::move(ask)) {}

  [[nodiscard]] bool covers(const std::string& deed) const;
  /// Returns only if every deed has consent, which is then remembered.
  void require(const Deeds& deeds) const;

 private:
  [[nodiscard]] fs::path record_of(const std::string& deed) const;

  fs::path folder_;
  bool given_;
  std::function<bool(const Deeds&)> ask_;
};

/// The steps, as run from `project`, and the row's variables that load code.
Deeds manifest_deeds(const manifest::Manifest& manifest, std::size_t row, const fs::path& project);
/// The entry's source packages, apart from those that the matrix lists for its framework.
Deeds source_deeds(const lock::Entry& entry, const plan::Matrix& matrix);
/// To learn what a source package needs, its build script must run.
std::string resolving_deed(const manifest::Request& request);

}  // namespace envforge::build
