// Variables as commands of each shell. Whatever a value holds, it stays text.
#pragma once

#include "os/process.h"

namespace envforge::activate {

enum class Shell { posix, fish, csh, powershell };

std::optional<Shell> parse_shell(std::string_view name);
std::string quote_for(Shell shell, std::string_view text);
/// Commands that turn the variables `from` into `to`, and keep what `deactivate` needs to turn them back.
std::string activation_for(Shell shell, const Environ& from, const Environ& to);

}  // namespace envforge::activate
