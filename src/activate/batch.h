// Activation in cmd.exe. It has no way to quote every text in a command, so templates/shells/activate.bat
// reads the values from a file.
#pragma once

#include "os/process.h"

namespace envforge::activate {

/// `to`, with a prompt that shows the name, and with variables from which without_activation() gets `from`
/// back.
Environ with_way_back(const Environ& from, Environ to, const std::string& name);
Environ without_activation(Environ env);

/// The lines NAME=VALUE that change `from` into `to`. If delayed expansion is on, cmd reads `!` and `^` in
/// them once more. Throws for a value that cmd cannot hold.
std::string batch_assignments(const Environ& from, const Environ& to, bool is_delayed);

}  // namespace envforge::activate
