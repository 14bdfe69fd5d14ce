#pragma once

#include <string_view>

namespace envforge {

/// A file compiled into the binary, by its path in the source tree, or a helper program by its name.
/// cmake/Embed.cmake generates the definition.
std::string_view resource(std::string_view name);

}  // namespace envforge
