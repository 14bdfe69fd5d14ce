// sys.executable names a generation, and people record it, as in a Jupyter kernel. So the Python of a
// generation that has been replaced hands over to the current one, unless a job of its own has started it.
#pragma once

#include "os/process.h"

namespace envforge::activate {

/// The record that gives the stable path of a generation's environment. Release 0.1.0 wrote none.
fs::path environment_record(const fs::path& generation);
std::string format_environment_record(const fs::path& stable_path);
/// The stable path in such a record. It is empty if the file is missing or damaged.
fs::path read_environment_record(const fs::path& file);

/// Where envs/NAME leads to this stack, while its generation is current. For one of no environment, that is
/// itself.
fs::path stable_path_of(const fs::path& stack);

/// Whether these variables are those of a program in the generation.
bool is_inside(const Environ& env, const fs::path& generation);

/// The Python that should run in place of this generation's, or an empty path if its own should.
fs::path python_to_forward_to(const fs::path& generation, const Environ& env);

}  // namespace envforge::activate
