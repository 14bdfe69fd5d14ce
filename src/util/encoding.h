#pragma once

#include <string>
#include <string_view>

namespace envforge {

/// Converts a file's bytes to UTF-8 with LF line ends. The file must be UTF-8, or UTF-16 that starts with a
/// byte-order mark, as PowerShell and Notepad write it. Anything else is an error that names the file and the
/// line.
std::string decode_text(std::string_view bytes, std::string_view file);
/// The reverse: gives UTF-8 the encoding and the byte-order mark of a file that starts with `start`.
std::string encode_like(const std::string& text, std::string_view start);
/// The same as decode_text, for another tool's file, which may have a comment in an older encoding. Each byte
/// that is not UTF-8 becomes U+FFFD.
std::string decode_foreign_text(std::string_view bytes, std::string_view file);
/// Whether a byte of UTF-8 is not the first of its character.
inline bool continues_a_character(char byte) {
  return (static_cast<unsigned char>(byte) & 0xc0U) == 0x80U;
}
/// Each byte that is not UTF-8 becomes U+FFFD.
std::string as_utf8(std::string_view bytes);

/// Converts a stream that starts with UTF-16's byte-order mark to UTF-8. Any other stream passes unchanged,
/// and so does the UTF-8 that another program has added to the end of a log.
class StreamDecoder {
 public:
  /// A character that `bytes` cuts in two comes out with the next call.
  std::string decode(std::string_view bytes);

 private:
  std::string start_;  ///< the stream's first two bytes
  std::string waiting_;
  bool has_become_utf8_ = false;
};

}  // namespace envforge
