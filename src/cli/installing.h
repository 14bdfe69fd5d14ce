// What create, regenerate and verify --repair share around the installer.
#pragma once

#include "cli/command.h"
#include "cli/output/render.h"
#include "pipeline/installer.h"

namespace envforge::cli {

check::Options checking_from(const Arguments& arguments);
pipeline::InstallOptions installing_from(const Arguments& arguments);

/// The mirror is that of --mirror, or of ENVFORGE_MIRROR, or the one that `generation` was made from. A
/// mirror that is being filled is never its own source.
sources::Locations locations_from(const Arguments& arguments, const Environ& env,
                                  const prefix::Generation* generation = nullptr,
                                  const fs::path& being_filled = {});

/// The check's report, and what became of the environment.
std::string format_installed(const prefix::Environment& environment, const pipeline::Installed& installed);
Json installed_json(const prefix::Environment& environment, const plan::Stack& stack,
                    const pipeline::Installed& installed);
/// With --force the user has accepted a failed check.
Exit exit_of(const pipeline::Installed& installed);

}  // namespace envforge::cli
