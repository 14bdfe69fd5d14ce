#pragma once

#include <string>
#include <string_view>

namespace envforge {

/// Converts a file's bytes to UTF-8 with LF line ends. The file must be UTF-8, or UTF-16 that starts with a
/// byte-order mark, as PowerShell and Notepad write it. Anything else is an error that names the file and the
/// line.
std::string decode_text(std::string_view bytes, std::string_view file);
bool is_utf8(std::string_view bytes);
/// The same as decode_text, for another tool's file, which may have a comment in an older encoding. Each byte
/// that is not UTF-8 becomes U+FFFD.
std::string decode_foreign_text(std::string_view bytes, std::string_view file);

}  // namespace envforge
