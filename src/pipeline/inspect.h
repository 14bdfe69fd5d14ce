// Checking and verifying a generation that exists.
#pragma once

#include "check/installation.h"
#include "prefix/builder.h"
#include "prefix/contents.h"
#include "prefix/environment.h"

namespace envforge::pipeline {

manifest::Manifest stored_manifest(const prefix::Generation& generation, const plan::Matrix& matrix);

/// What `generation` was built from, by its own copies.
prefix::Recipe stored_recipe(const std::string& name, const prefix::Generation& generation,
                             const plan::Matrix& matrix, bool wsl2);
check::Installation installation_of(const prefix::Generation& generation, const plan::Matrix& matrix,
                                    const Environ& env);

struct Verification {
  std::size_t files = 0;
  std::map<std::string, Damage> damage;  ///< by absolute path, in the generation or in the store
  Strings sharers;                       ///< other environments that use a damaged store entry
  std::vector<prefix::PackageChange> packages;
  Strings foreign;  ///< looked for only at full depth
};

/// What `doctor` can say of an environment without training: its fit to `host`, its files and its libraries.
Findings examine(const Home& home, const prefix::Environment& environment,
                 const prefix::Generation& generation, const plan::Matrix& matrix,
                 const check::Installation& installation, const host::Host& host);

Verification verify(const Home& home, const prefix::Environment& environment,
                    const prefix::Generation& generation, Depth depth);

}  // namespace envforge::pipeline
