#include "project/python_literals.h"

#include <re2/re2.h>

namespace envforge::project {

namespace {

struct Token {
  std::string text;
  bool is_string = false;
  int line = 0;

  [[nodiscard]] bool is(std::string_view symbol) const { return !is_string && text == symbol; }
};

std::vector<Token> tokenize(const std::string& source) {
  static const RE2 next(
      R"re((?s)(\s+|#[^\n]*|([rRuUbBfF]{0,2})("{3}.*?"{3}|'{3}.*?'{3}|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')|\w+|[=!<>+]=|.))re");
  std::vector<Token> tokens;
  re2::StringPiece rest(source);
  int line = 0;
  std::string whole;
  std::string prefix;
  std::string quoted;
  while (RE2::Consume(&rest, next, &whole, &prefix, &quoted)) {
    if (!quoted.empty() && !(contains(lower(prefix), "f") && contains(quoted, "{"))) {
      const std::size_t quotes = quoted.size() >= 6 && quoted[0] == quoted[1] ? 3 : 1;
      std::string text = replace_all(quoted.substr(quotes, quoted.size() - 2 * quotes), "\\n", "\n");
      RE2::GlobalReplace(&text, R"re(\\(["']))re", R"(\1)");
      tokens.push_back({text, true, line});
    } else if (!trim(whole).empty() && whole[0] != '#' && whole != "\\") {
      tokens.push_back({whole, false, line});
    }
    line += static_cast<int>(std::ranges::count(whole, '\n'));
  }
  return tokens;
}

class LiteralReader {
 public:
  explicit LiteralReader(const std::string& source) : tokens_(tokenize(source)) {}

  /// The value that is last given to `name` before the token `end`.
  std::optional<PythonValue> value_of(const std::string& name, std::size_t end) {
    for (std::size_t i = std::min(end, tokens_.size()); i-- > 0;) {
      if (tokens_[i].text != name || !at(i + 1).is(tokens_[i].is_string ? ":" : "=")) continue;
      std::size_t position = i + 2;
      PythonValue value = sum(position);
      value.is_complete = value.is_complete && !is_changed_later(name, position);
      return value;
    }
    return std::nullopt;
  }

  std::optional<PythonValue> argument(const std::string& function, const std::string& name) {
    for (std::size_t i = 0; i < tokens_.size(); ++i) {
      if (!tokens_[i].is(function) || !at(i + 1).is("(")) continue;
      for (std::size_t position = i + 2; position < tokens_.size() && !at(position).is(")"); ++position) {
        if (at(position).is(name) && at(position + 1).is("=")) return sum(position += 2);
        skip_item(position);
        if (!at(position).is(",")) break;
      }
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] const Token& at(std::size_t i) const {
    static const Token end;
    return i < tokens_.size() ? tokens_[i] : end;
  }

  [[nodiscard]] bool is_closing(std::size_t i) const {
    return at(i).is(")") || at(i).is("]") || at(i).is("}");
  }

  [[nodiscard]] bool is_changed_later(const std::string& name, std::size_t from) const {
    for (std::size_t i = from; i < tokens_.size(); ++i) {
      const bool is_method =
          at(i + 1).is(".") && has({"append", "extend", "insert", "update", "remove"}, at(i + 2).text);
      if (tokens_[i].is(name) && (is_method || at(i + 1).is("+="))) return true;
    }
    return false;
  }

  /// Moves to the comma or the closing bracket after an item.
  void skip_item(std::size_t& i) const {
    for (int depth = 0; i < tokens_.size() && (depth > 0 || !(at(i).is(",") || is_closing(i))); ++i) {
      if (at(i).is("(") || at(i).is("[") || at(i).is("{")) ++depth;
      if (is_closing(i)) --depth;
    }
  }

  PythonValue sum(std::size_t& i) {
    PythonValue value = term(i);
    while (at(i).is("+")) {
      const PythonValue more = term(++i);
      value.text += more.text;
      value.items.insert(value.items.end(), more.items.begin(), more.items.end());
      value.is_complete = value.is_complete && more.is_complete;
    }
    // Anything else on the line, such as a call or a condition, makes it a computed value.
    const bool goes_on = i < tokens_.size() && at(i).line == at(i - 1).line && !at(i).is(",") &&
                         !at(i).is(":") && !is_closing(i);
    return goes_on ? PythonValue{"", "", {}, false, false} : value;
  }

  PythonValue term(std::size_t& i) {
    PythonValue value;
    // This bounds both deep brackets and variables that are made of many copies of each other.
    if (++steps_ > 20'000 || depth_ > 30) return ++i, PythonValue{"", "", {}, false, false};
    ++depth_;
    if (at(i).is_string) {
      for (value.is_text = true; at(i).is_string; ++i) value.text += at(i).text;
    } else if (at(i).is("[") || at(i).is("(") || at(i).is("{")) {
      value = collection(i);
    } else {
      value = value_of(at(i).text, i > 2 ? i - 2 : 0).value_or(PythonValue{"", "", {}, false, false});
      ++i;
    }
    --depth_;
    if (value.is_text && at(i).is(".") && at(i + 1).text.starts_with("split")) {
      for (const std::string& line :
           words(value.text, at(i + 3).is(")") && at(i + 1).is("split") ? " \n" : "\n"))
        value.items.push_back({"", line, {}, true});
      value.is_text = false;
      i += at(i + 3).is(")") ? 4 : 5;
    }
    return value;
  }

  PythonValue collection(std::size_t& i) {
    PythonValue all;
    const bool in_parentheses = at(i).is("(");
    bool has_comma = false;
    for (++i; i < tokens_.size() && !is_closing(i);) {
      const std::size_t start = i;
      PythonValue item = sum(i);
      if (at(i).is(":")) {
        const std::string key = item.text;
        item = sum(++i);
        item.key = key;
      }
      if (!at(i).is(",") && !is_closing(i)) {
        item = {item.key, "", {}, false, false};
        skip_item(i = start);
      }
      all.is_complete = all.is_complete && item.is_complete;
      if (item.is_complete || !item.is_text) all.items.push_back(item);
      if (at(i).is(",")) has_comma = true, ++i;
    }
    ++i;
    return in_parentheses && !has_comma && all.items.size() == 1 ? all.items[0] : all;
  }

  std::vector<Token> tokens_;
  int depth_ = 0;
  int steps_ = 0;
};

}  // namespace

std::optional<PythonValue> find_python_value(const std::string& source, const std::string& name) {
  return LiteralReader(source).value_of(name, source.size());
}

std::optional<PythonValue> find_python_argument(const std::string& source, const std::string& function,
                                                const std::string& name) {
  return LiteralReader(source).argument(function, name);
}

}  // namespace envforge::project
