#pragma once

#include "build/consent.h"
#include "build/state.h"
#include "cli/command.h"

namespace envforge::cli {

/// From --allow-build, from earlier, or from a prompt where there is a terminal.
build::Consent consent_from(const Arguments& arguments, const Environ& env, Terminal& terminal);

}  // namespace envforge::cli
