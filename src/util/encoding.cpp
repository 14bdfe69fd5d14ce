#include "util/encoding.h"

#include <fmt/format.h>
#include <utf8.h>

#include <utility>

#include "util/error.h"
#include "util/text.h"

namespace envforge {

namespace {

Error not_text(std::string_view text_before, std::string_view file) {
  return bad_input(fmt::format("{}:{}: this is not UTF-8 text, or UTF-16 with a byte-order mark", file,
                               std::ranges::count(text_before, '\n') + 1),
                   "save the file as UTF-8");
}

bool is_utf16(std::string_view bytes) {
  return bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
}

std::u16string units_of(std::string_view bytes, std::string_view mark) {
  const std::size_t high = mark.starts_with('\xff') ? 1 : 0;
  std::u16string units;
  for (std::size_t i = 0; i + 1 < bytes.size(); i += 2)
    units += static_cast<char16_t>(static_cast<unsigned char>(bytes[i + high]) << 8U |
                                   static_cast<unsigned char>(bytes[i + 1 - high]));
  return units;
}

bool starts_a_pair(char16_t unit) {
  return (unit & 0xfc00U) == 0xd800U;
}

bool ends_a_pair(char16_t unit) {
  return (unit & 0xfc00U) == 0xdc00U;
}

/// Where bytes that have started as UTF-16 go on as UTF-8, or npos. In UTF-16, a letter of ASCII has a zero
/// byte beside it, and other letters seldom give a long run of printable bytes.
std::size_t start_of_utf8(std::string_view bytes) {
  std::size_t run = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    run = (bytes[i] >= ' ' && bytes[i] <= '~') || bytes[i] == '\n' || bytes[i] == '\r' ? run + 1 : 0;
    if (run == 24 || (run >= 6 && bytes[i] == '\n' && i + 1 == bytes.size())) return (i + 2 - run) / 2 * 2;
  }
  return std::string_view::npos;
}

std::string from_utf16(std::string_view bytes, std::string_view file) {
  const std::u16string units = units_of(bytes, bytes);
  std::string text;
  try {
    utf8::utf16to8(units.begin(), units.end(), std::back_inserter(text));
  } catch (const utf8::exception&) {
    throw not_text(text, file);
  }
  if (bytes.size() % 2 != 0) throw not_text(text, file);
  return text;
}

}  // namespace

std::string encode_like(const std::string& text, std::string_view start) {
  const bool is_big_endian = start.starts_with("\xfe\xff");
  if (!is_big_endian && !start.starts_with("\xff\xfe"))
    return (start.starts_with("\xef\xbb\xbf") ? "\xef\xbb\xbf" : "") + text;
  std::string bytes(start.substr(0, 2));
  for (const char16_t unit : utf8::utf8to16(text)) {
    const auto high = static_cast<char>(unit / 256);
    const auto low = static_cast<char>(unit % 256);
    bytes += {is_big_endian ? high : low, is_big_endian ? low : high};
  }
  return bytes;
}

std::string as_utf8(std::string_view bytes) {
  // The line break keeps a last byte from being taken for the start of a character that is cut short.
  std::string text = utf8::replace_invalid(std::string(bytes) + "\n");
  if (text.ends_with('\n')) text.pop_back();
  return text;
}

std::string decode_foreign_text(std::string_view bytes, std::string_view file) {
  return decode_text(is_utf16(bytes) ? std::string(bytes) : as_utf8(bytes) + "\n", file);
}

std::string StreamDecoder::decode(std::string_view bytes) {
  start_ += bytes.substr(0, 2 - start_.size());
  waiting_ += bytes;
  if (start_ == "\xff" || start_ == "\xfe") return {};
  if (!is_utf16(start_) || has_become_utf8_) return std::exchange(waiting_, {});
  const std::size_t end = start_of_utf8(waiting_);
  has_become_utf8_ = end != std::string::npos;
  std::u16string units = units_of(std::string_view(waiting_).substr(0, end), start_);
  if (!units.empty() && starts_a_pair(units.back())) units.pop_back();
  waiting_.erase(0, units.size() * 2);
  for (std::size_t i = 0; i < units.size(); ++i) {
    if (starts_a_pair(units[i]) && ends_a_pair(units[i + 1])) {
      ++i;
    } else if (starts_a_pair(units[i]) || ends_a_pair(units[i])) {
      units[i] = u'\ufffd';
    }
  }
  return utf8::utf16to8(units) + (has_become_utf8_ ? std::exchange(waiting_, {}) : "");
}

std::string decode_text(std::string_view bytes, std::string_view file) {
  std::string text = is_utf16(bytes) ? from_utf16(bytes, file) : std::string(bytes);
  if (const auto bad = std::min(utf8::find_invalid(text), text.find('\0')); bad != std::string::npos)
    throw not_text(text.substr(0, bad), file);
  while (utf8::starts_with_bom(text)) text.erase(0, 3);
  return replace_all(replace_all(text, "\r\n", "\n"), "\r", "\n");
}

}  // namespace envforge
