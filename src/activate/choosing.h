// Choosing the stack that fits the machine on which a program starts.
#pragma once

#include "activate/launch.h"
#include "host/detect.h"

namespace envforge::activate {

/// With this variable, a stack is taken by its number, whatever the machine.
constexpr const char* stack_variable = "ENVFORGE_STACK";

struct Chosen {
  fs::path stack;           ///< its folder; the first stack's if none fits
  std::string misfit{};     ///< if none fits, a line that says so
  bool is_known = false;    ///< the environment was made for this driver and these GPUs
  bool is_foreign = false;  ///< every stack is for another platform
};

/// `given` is the folder of any stack of the generation. That one is taken while the generation is
/// unfinished.
Chosen choose_stack(host::ThisMachine& machine, const fs::path& given);

/// Whether the stack has NVIDIA's forward-compatibility package, and this machine both needs it and can use
/// it.
bool uses_forward_compat(host::ThisMachine& machine, const fs::path& stack);
/// The stack's variables for this machine. It throws as read_launch does.
Launch launch_on(host::ThisMachine& machine, const fs::path& stack);

/// Throws if no program of the stack can run here.
void require_native(const Chosen& chosen);

/// Returns whether the user has yet to be told of a misfit, and notes in `env` that its children need not be.
bool mark_warning_shown(const Chosen& chosen, Environ& env);

/// Notes the time for `envforge list`.
void mark_used(const fs::path& stack);

}  // namespace envforge::activate
