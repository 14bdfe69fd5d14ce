#include "logs/lines.h"

#include <re2/re2.h>

namespace envforge::logs {
namespace {

constexpr std::size_t longest_line = 8192;

bool is_decoration(std::string_view character) {
  const auto lies_in = [&](std::string_view first, std::string_view last) {
    return character >= first && character <= last;
  };
  const bool is_frame_or_bar = lies_in("\u2500", "\u259f") || character == "\u2771";
  const bool is_invisible = lies_in("\xc2\x80", "\xc2\x9f") || character == "\u200b" ||
                            lies_in("\u200e", "\u200f") || character == "\ufeff";
  return is_frame_or_bar || is_invisible;
}

/// Letters of every alphabet stay. What goes or changes would only hide a pattern.
std::string without_decoration(std::string_view bytes) {
  const std::string text = as_utf8(bytes);
  std::string plain;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end) {
    for (++end; end < text.size() && continues_a_character(text[end]);) ++end;
    const std::string_view character = std::string_view(text).substr(start, end - start);
    if (character == " " || character == "\u00a0") {
      if (!plain.ends_with(' ')) plain += ' ';
    } else if (character == "\uff1a") {
      plain += ": ";  // the wide colon of Chinese and Japanese keyboards
    } else if (character == "\u2018" || character == "\u2019") {
      plain += '\'';  // the curly quotes that forums and GCC write
    } else if (character.size() == 1 || !is_decoration(character)) {
      plain += character;
    }
  }
  return plain;
}

}  // namespace

LineReader::LineReader(Visit visit)
    : visit_(std::move(visit)),
      // A saved notebook spells the escape character out, and pasting often loses it.
      written_colour_(std::make_unique<RE2>(R"((?:\\u001b|\\x1b|\\033|\^\[|\x{fffd})?\[\d+(?:;\d+)*m)")) {}

LineReader::~LineReader() = default;

void LineReader::add(std::string_view bytes) {
  for (const char c : decoder_.decode(bytes)) {
    if (c > ' ' && c < '\x7f' && escape_ == Escape::none && line_.size() < longest_line) {
      line_ += c;
      after_return_ = false;
    } else if (c != 0) {
      // PowerShell appends UTF-16 with no byte-order mark. Without its zero bytes, ASCII reads the same.
      take(c);
    }
  }
}

bool LineReader::is_escaped(char c) {
  const Escape was = escape_;
  if (c == '\x1b') {
    escape_ = Escape::start;
  } else if (was == Escape::start && (c == '[' || c == '(' || c == ']')) {
    escape_ = c == ']' ? Escape::title : Escape::control;
  } else if (was == Escape::start || (was == Escape::control && c >= '@' && c <= '~') || c == '\a') {
    escape_ = Escape::none;
  }
  return was != Escape::none || c == '\x1b';
}

void LineReader::take(char c) {
  const bool second_half = after_return_ && c == '\n';
  const auto byte = static_cast<unsigned char>(c);
  after_return_ = c == '\r';
  if (c == '\n' || c == '\r') {
    // A terminal wraps in the middle of a colour code too, but a title that never ends must not eat the log.
    if (escape_ == Escape::title) escape_ = Escape::none;
    if (!second_half) end_line();
    if (c == '\n') ++number_;
  } else if (is_escaped(c)) {
    return;
  } else if (c == ' ' || c == '\t') {
    if (!line_.empty() && line_.back() != ' ') line_ += ' ';
  } else if (byte > ' ' && byte != 0x7f) {
    // The last character may have three more bytes.
    if (line_.size() >= longest_line + (continues_a_character(c) ? 3 : 0)) end_line();
    line_ += c;
    is_ascii_ = is_ascii_ && byte < 0x80;
  }
}

void LineReader::end_line() {
  if (!is_ascii_) line_ = without_decoration(line_);
  const bool is_from_notebook = contains(line_, "\\u001b[");
  if (contains(line_, "[")) RE2::GlobalReplace(&line_, *written_colour_, "");
  if (is_from_notebook) {
    // A saved notebook has each frame of a traceback as one JSON string.
    const std::string_view frame = trim(line_).substr(trim(line_).starts_with('"') ? 1 : 0);
    for (const std::string& line : split(replace_all(frame, "\\n", "\n"), '\n')) pass_on(line);
  } else {
    pass_on(line_);
  }
  line_.clear();
  is_ascii_ = true;
}

void LineReader::pass_on(std::string_view line) const {
  line = trim(line);
  while (line.starts_with("> ") || line.starts_with("| ")) line.remove_prefix(2);
  visit_(line, number_);
}

}  // namespace envforge::logs
