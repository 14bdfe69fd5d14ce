#pragma once

#include <string>

namespace envforge {

/// A file as an editor saved it (UTF-8 or UTF-16, with or without a byte-order mark, any line ending),
/// as UTF-8 with LF. Anything else is an error that names `file` and the line.
std::string decode_text(std::string_view bytes, std::string_view file);

}  // namespace envforge
