// What "up to date" means. A stack is up to date if it was made from the same manifest and lock, if the
// project's files that its builds read have not changed, and if nothing that was done by hand waits for a new
// generation.
#pragma once

#include "install/stack_jobs.h"

namespace envforge {

/// The first part alone, told from the project's files with no look at the machine.
bool has_same_manifest_and_lock(const Generation& generation, const manifest::Manifest& manifest,
                                const fs::path& manifest_path, const plan::Matrix& matrix);
/// All three parts, as quickly as `run` needs it. A sync would then build nothing, unless the hosts have
/// changed or a file is damaged.
bool is_up_to_date(const Environment& environment, const Generation& stack,
                   const manifest::Manifest& manifest, const fs::path& manifest_path,
                   const plan::Matrix& matrix);

/// The first two parts, for stacks that have been planned for the hosts.
bool would_build_the_same(const std::vector<StackJob>& jobs, const Generation& current,
                          const plan::Matrix& matrix);
/// All three, and also that `current` is not damaged and has nothing that the request would take out.
bool serves_request(Workspace& workspace, const Environment& environment, const Generation& current,
                    const std::vector<StackJob>& jobs, const InstallRequest& request);

/// Whether the stack has the wheels of the recipe's extensions, as their sources are now.
bool has_current_extensions(const Generation& current, const Recipe& recipe, const plan::Matrix& matrix,
                            const Locations& locations);

}  // namespace envforge
