// Turns a planned stack into exact files.
#pragma once

#include "plan/candidate.h"
#include "sources/extensions.h"
#include "sources/supplier.h"

namespace envforge::sources {

struct ResolveOptions {
  Platform platform;
  Version hosts_glibc{};  ///< it may be newer than that of `platform`
  /// Called with packages' names or places before their build scripts run. It throws if they may not.
  std::function<void(const Strings&)> require_consent;
  bool relax = false;           ///< if there is no solution, find the pins that would have to move
  bool keep_framework = false;  ///< never throw OtherLibraryNeeded
  bool keep_stack =
      false;  ///< take older releases of the packages under `pip` before throwing OtherStackNeeded
  const lock::Entry* previous = nullptr;  ///< its packages keep their versions where they can
  bool renew_interpreter =
      false;  ///< the packages that are to be raised have been taken out of its interpreter
  bool keep_interpreter = false;  ///< `previous` was resolved from the same `python` and `conda` keys
  Strings
      extensions{};  ///< the names or places of packages that are known to be built against the environment
  /// Installs an entry aside, for a build script that must import the framework just to list its
  /// requirements.
  std::function<BuildEnvironment(const lock::Entry&)> install_aside{};
};

/// Thrown if the packages need a library that was not planned, or another release of the planned one.
struct OtherLibraryNeeded : std::exception {
  OtherLibraryNeeded(std::string id, Version release) : library(std::move(id)), version(release) {}
  std::string library;
  Version version;  ///< empty if any release may do
};

/// Thrown if a package needs a build of a GPU package that does not go with the planned stack.
struct OtherStackNeeded : Error {
  OtherStackNeeded(std::string exact_requirement, const std::string& message, std::string fix)
      : Error(ErrorKind::no_stack, message, std::move(fix)), requirement(std::move(exact_requirement)) {}
  std::string requirement;
};

/// `request` must have been through plan::with_implied. The entry's stack is that of `choice`, corrected
/// where a framework's real wheels differ from the tables, and where packages need another Python. The caller
/// sets the entry's `inputs`.
lock::Entry resolve(Supplier& supplier, const plan::Matrix& matrix, manifest::Request request, Choice choice,
                    ResolveOptions options);

/// Returns a hash of everything that resolving depends on. Locks store it, so it must never change.
std::string inputs_digest(const manifest::Request& request, const Stack& stack);

}  // namespace envforge::sources
