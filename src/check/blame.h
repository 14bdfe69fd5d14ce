// What the results of several GPUs, taken together, say about a failure on one of them.
#pragma once

#include "check/report.h"

namespace envforge::check {

/// Whether they are of the same model. Cards of one generation can differ in memory, speed and the code that
/// a library picks for them.
bool are_identical(const host::Device& one, const host::Device& other);

/// The same work has passed on `same_model`. That clears the environment of wrong numbers,
/// crashes and hangs.
void blame_the_gpu(Faults& faults, const host::Device& failed, const host::Device& same_model);

/// Turns the errors of a GPU that other programs have filled or reserved into warnings. Returns whether it
/// had no other errors.
bool excuse_if_taken(Faults& faults);

/// Whether other programs are working on the GPU. A desktop alone does not count.
bool is_in_use(const host::Device& device);

}  // namespace envforge::check
