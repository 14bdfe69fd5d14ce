// Writes variables as commands for each shell. Values are quoted, so that a shell never runs any part of one.
#pragma once

#include "os/process.h"

namespace envforge::activate {

enum class Shell { posix, fish, csh, powershell };

std::optional<Shell> parse_shell(std::string_view name);
std::string quote_for(Shell shell, std::string_view text);
/// Returns the commands that change the variables `from` into `to`. They also save what `deactivate` needs to
/// undo that.
std::string activation_for(Shell shell, const Environ& from, const Environ& to);

}  // namespace envforge::activate
