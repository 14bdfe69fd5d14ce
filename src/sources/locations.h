#pragma once

#include "fetch/download.h"
#include "model/package.h"

namespace envforge::sources {

/// Where files come from. With a mirror, nothing else is contacted.
struct Locations {
  std::string mirror;  ///< a URL or an absolute folder; empty for the public sources
  std::string nvidia;

  fetch::Options network;

  static Locations from(const Environ& env, std::string mirror, bool offline);

  /// Whether envforge's own downloader gets it, rather than micromamba or uv.
  [[nodiscard]] bool is_direct(const Package& package) const {
    return !mirror.empty() || package.is_from(Registry::nvidia);
  }
  [[nodiscard]] std::string nvidia_location(std::string_view path) const;
  [[nodiscard]] fetch::ExpectedFile expected_file(const Package& package) const;
};

}  // namespace envforge::sources
