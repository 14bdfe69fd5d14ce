// A layer uses a stack of another environment in place. That stack is its base.
#pragma once

#include "os/files.h"

namespace envforge::activate {

fs::path base_record(const fs::path& stack);
std::string format_base_record(const fs::path& base);
/// The folder of the stack's base, then that of the base's base, and so on. It is empty for a stack that is
/// no layer.
std::vector<fs::path> bases_of(const fs::path& stack);

/// Whether each base is still the current generation of its environment.
bool has_current_bases(const fs::path& stack);

/// Keeps gc from freeing the bases for as long as the files are open. It throws if one is gone.
std::vector<File> hold_bases(const fs::path& stack);

}  // namespace envforge::activate
