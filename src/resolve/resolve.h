// One attempt to turn a planned stack into exact files.
#pragma once

#include "plan/candidate.h"
#include "resolve/solver.h"

namespace envforge {

/// What is known of an earlier entry's interpreter.
enum class Interpreter {
  is_right,  ///< it was resolved from the same `python` and `conda` keys
  may_be_right,
  is_to_be_raised,  ///< the packages that are to be raised have been taken out of it
};

/// What earlier attempts have learnt about one stack. It is forgotten if the stack changes.
struct Learnt {
  Version glibc;         ///< the one to resolve for
  Strings extensions{};  ///< the names or places of the packages that are built against the environment
  Strings build_tools{};
  Strings second_libraries{};
  bool needs_compiler = false;
  bool prefers_wheels = false;
  std::optional<BuildEnvironment> build_environment{};
};

/// All that an attempt starts from. Meeting a need means changing one of these.
struct Conditions {
  manifest::Request request;  ///< it has been through plan::with_implied
  Choice choice;
  Platform hosts;        ///< their platform, with the oldest glibc among them
  host::Host devices{};  ///< one host with all their GPUs, and the oldest driver among them
  Learnt learnt;
  const lock::Entry* previous = nullptr;  ///< its packages keep their versions where they can
  Interpreter interpreter = Interpreter::may_be_right;
  bool relax = false;           ///< if there is no solution, find the pins that would have to move
  bool keep_framework = false;  ///< ask for no other
  bool keep_stack = false;      ///< take older releases of the packages under `pip` before asking for another
  Strings components{};         ///< parts of CUDA besides those of the request
  Strings approved{};           ///< the packages and places whose build scripts may run

  /// For a layer, the entry that it is built on. While `keeps_base` holds, its packages stay as they are, and
  /// only `own_pip` is resolved.
  const lock::Entry* base = nullptr;
  Strings own_pip{};
  bool keeps_base = true;

  [[nodiscard]] Platform platform() const {
    Platform platform = hosts;
    platform.glibc = learnt.glibc;
    return platform;
  }
};

/// The entry's stack is that of the choice, corrected where a framework's real wheels differ from the tables,
/// and where packages need another Python. The caller sets the entry's `inputs`.
Result<lock::Entry> attempt_to_resolve(Solver& solver, const plan::Matrix& matrix, Conditions conditions);

/// Returns a hash of everything that resolving depends on. Locks store it, so it must never change.
std::string inputs_digest(const manifest::Request& request, const Stack& stack);

}  // namespace envforge
