// What the condition of an `if` says about the code under it.
#pragma once

#include <optional>
#include <string_view>

namespace envforge::code {

/// Whether a condition asks what is installed, or on which system the code runs.
bool is_guard(std::string_view condition);

/// The value of a plain test for Python 2 or 3, or for an operating system, on this system. Any other has
/// none.
std::optional<bool> known_value(std::string_view condition);

}  // namespace envforge::code
