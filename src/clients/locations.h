#pragma once

#include "fetch/download.h"
#include "model/package.h"
#include "os/files.h"

namespace envforge {

/// Where files come from. With a mirror, nothing else is contacted but what the manifest itself names.
struct Locations {
  std::string mirror;  ///< a URL or an absolute folder; empty for the public sources
  std::string nvidia;

  site::Site site;
  fetch::Options network;
  fs::path project{};    ///< the manifest's folder
  Strings find_links{};  ///< those of its addresses that are pages or folders of links
  Strings addresses{};   ///< the URLs and folders that the manifest names

  static Locations from(const Environ& env, std::string mirror, bool offline);

  /// Turns an address as a manifest or a lock writes it into one that can be opened: a folder becomes
  /// absolute, and a URL gets the manifest's credentials back.
  [[nodiscard]] std::string usable(const std::string& written) const;
  [[nodiscard]] std::string nvidia_location(std::string_view path) const;
  [[nodiscard]] fetch::ExpectedFile expected_file(const Package& package) const;
};

}  // namespace envforge
