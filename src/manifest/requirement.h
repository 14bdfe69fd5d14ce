// Package names and requirements, as far as envforge must understand them. Solving is uv's and micromamba's.
#pragma once

#include "util/version.h"

namespace envforge::manifest {

/// A name with optional extras, versions and markers. Options, paths and URLs are not.
bool is_pip_requirement(std::string_view text);
/// A name with an optional version and build. Options, channels and URLs are not.
bool is_conda_spec(std::string_view text);

/// The name that a requirement starts with, in the index's normal form: `Typing_Extensions<4` gives
/// typing-extensions.
std::string package_name(std::string_view requirement);
/// The name that a conda spec starts with.
std::string conda_name(std::string_view spec);
/// The versions that a requirement asks for; open where they are beyond dotted numbers.
VersionSpec package_versions(std::string_view requirement);

}  // namespace envforge::manifest
