#pragma once

#include "fetch/download.h"
#include "lock/lock.h"

namespace envforge::sources {

/// Where files come from. With a mirror, nothing else is contacted.
struct Locations {
  std::string mirror;  ///< a URL or an absolute folder; empty for the public sources
  std::string nvidia;
  std::string torch_index;
  fetch::Options network;

  static Locations from(const Environ& env, std::string mirror, bool offline);

  /// Whether envforge's own downloader gets it, rather than micromamba or uv.
  [[nodiscard]] bool is_direct(const lock::Package& package) const {
    return !mirror.empty() || package.registry == lock::Registry::nvidia;
  }
  [[nodiscard]] std::string nvidia_location(std::string_view path) const;
  [[nodiscard]] fetch::ExpectedFile wanted(const lock::Package& package) const;
};

/// A source answered, and does not have what was asked. Unlike after a network fault, another may be tried.
class Unavailable : public Error {
 public:
  using Error::Error;
};

/// Only a source package would do, and building was not allowed.
class NeedsBuild : public Unavailable {
 public:
  using Unavailable::Unavailable;
};

}  // namespace envforge::sources
