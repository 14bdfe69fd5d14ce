// Python packages that a manifest gives by their place: a folder, a file, a URL or a git repository.
#pragma once

#include "clients/clients.h"
#include "clients/locations.h"
#include "clients/pylock.h"
#include "manifest/requirement.h"

namespace envforge {

/// The requirement with an absolute URL, as uv takes it. Throws if a folder or a file is missing.
/// A branch that `preferred` has stays at that commit.
std::string line_for_solving(const Locations& locations, const manifest::Requirement& requirement,
                             const Packages& preferred);
/// The place as the user is shown it when asked for consent: an absolute path, or a URL without credentials.
std::string shown_place(const Locations& locations, const manifest::Requirement& requirement);
Package direct_package(const Locations& locations, const manifest::Requirement& requirement,
                       const PylockEntry& solved);

/// The URL of exactly what was locked, with the manifest's credentials, as pip and uv take it.
std::string locked_url(const Locations& locations, const Package& package);
/// What a folder's pyproject.toml asks for in order to build it. It is empty if the folder has no such list.
Strings build_requirements(const fs::path& folder);

/// Tells setuptools, through `env`, to build under `work` and not in the project's folder.
void keep_build_files_in(const fs::path& work, Environ& env);

/// Installs wheels under `work`, and changes `env` so that isolated builds can import them.
void offer_to_builds(const Clients& clients, const Strings& requirements, const fs::path& python,
                     const fs::path& work, const SearchOrder& order, Environ& env);

}  // namespace envforge
