// What becomes of the files that a user has edited or added, when a new generation takes over.
#pragma once

#include "generation/carrying.h"
#include "install/stack_jobs.h"

namespace envforge {

/// There are none if the stack's listing is damaged.
std::vector<UserFile> readable_user_files(const Generation& stack, Depth depth = Depth::quick);

/// What the job's stack gets from the one that it follows, and then from those that were changed late.
std::vector<Handover> handovers_for(const Environment& environment, const StackJob& job,
                                    const InstallRequest& request, const Libraries& libraries,
                                    Reporter& reporter);

/// Files of one stack that the new generation does not get.
struct LeftBehind {
  Generation stack;
  std::vector<CarriedFile> files;
};

/// Carries all that it can, and names those.
std::vector<LeftBehind> carry_user_files(const std::vector<Handover>& handovers, const Generation& to,
                                         const InstallRequest& request, Reporter& reporter);
/// All the user's files in a stack that no new one follows.
LeftBehind leave_behind(const Generation& stack, const std::string& reason);

/// Saves them under rescued/, and says why.
void rescue_left_behind(const Home& home, const Environment& environment, const LeftBehind& left,
                        Reporter& reporter);

}  // namespace envforge
