// What becomes of the files that a user has edited or added, when a new generation takes over.
#pragma once

#include "pipeline/stack_jobs.h"
#include "prefix/carrying.h"

namespace envforge::pipeline {

/// There are none if the stack's listing is damaged.
std::vector<prefix::UserFile> readable_user_files(const prefix::Generation& stack,
                                                  Depth depth = Depth::quick);

/// What the job's stack gets from the one that it follows, and then from those that were changed late.
std::vector<prefix::Handover> handovers_for(const prefix::Environment& environment, const StackJob& job,
                                            const InstallRequest& request, const Libraries& libraries,
                                            Reporter& reporter);

/// Files of one stack that the new generation does not get.
struct LeftBehind {
  prefix::Generation stack;
  std::vector<prefix::CarriedFile> files;
};

/// Carries all that it can, and names those.
std::vector<LeftBehind> carry_user_files(const std::vector<prefix::Handover>& handovers,
                                         const prefix::Generation& to, const InstallRequest& request,
                                         Reporter& reporter);
/// All the user's files in a stack that no new one follows.
LeftBehind leave_behind(const prefix::Generation& stack, const std::string& reason);

/// Saves them under rescued/, and says why.
void rescue_left_behind(const Home& home, const prefix::Environment& environment, const LeftBehind& left,
                        Reporter& reporter);

}  // namespace envforge::pipeline
