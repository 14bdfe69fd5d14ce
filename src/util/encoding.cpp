#include "util/encoding.h"

#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <cerrno>

#include "util/error.h"
#include "util/text.h"

namespace envforge {
namespace {

const char* encoding_of(std::string_view bytes) {
  if (bytes.starts_with("\xff\xfe")) return "UTF-16LE";
  if (bytes.starts_with("\xfe\xff")) return "UTF-16BE";
  // With no mark, the first character is ASCII in every file that we read.
  if (bytes.size() >= 2 && bytes[0] != 0 && bytes[1] == 0) return "UTF-16LE";
  if (bytes.size() >= 2 && bytes[0] == 0 && bytes[1] != 0) return "UTF-16BE";
  return "UTF-8";
}

Error not_text(std::string_view before, std::string_view file) {
  return bad_input(
      fmt::format("{}:{}: this is not UTF-8 or UTF-16 text", file, std::ranges::count(before, '\n') + 1),
      "save the file as UTF-8");
}

}  // namespace

std::string decode_text(std::string_view bytes, std::string_view file) {
  if (std::ranges::all_of(bytes,
                          [](char c) { return c != 0 && static_cast<unsigned char>(c) < 0x80 && c != '\r'; }))
    return std::string(bytes);
  iconv_t converter = iconv_open("UTF-8", encoding_of(bytes));
  if (reinterpret_cast<std::intptr_t>(converter) == -1) throw system_failure("decode", file, errno);
  std::string input(bytes);
  std::string text(bytes.size() * 2, '\0');
  char* from = input.data();
  char* to = text.data();
  std::size_t unread = input.size();
  std::size_t room = text.size();
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  text.resize(text.size() - room);
  if (unread != 0) throw not_text(text, file);
  if (const auto zero = text.find('\0'); zero != std::string::npos)
    throw not_text(text.substr(0, zero), file);
  while (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  return replace_all(replace_all(text, "\r\n", "\n"), "\r", "\n");
}

}  // namespace envforge
