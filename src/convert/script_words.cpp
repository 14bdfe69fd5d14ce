#include "convert/script_words.h"

namespace envforge::convert {
namespace {

std::string without_prompt(std::string line) {
  // (base) C:\Users\me> and me@host:~$ and the numbers and bullets of a list.
  const auto drop_mark = [&] {
    const std::string first = line.substr(0, line.find(' '));
    const bool numbered =
        (first.ends_with('.') || first.ends_with(')')) && parse_number(first.substr(0, first.size() - 1));
    const bool bracketed = first.starts_with('(') && first.ends_with(')');
    if (first.ends_with('$') || numbered || bracketed || has({">", ">>>", "-", "*", "PS"}, first))
      line = std::string(trim(line.substr(first.size())));
  };
  drop_mark();
  drop_mark();
  if (line.size() > 2 && line.substr(1, 2) == ":\\" && contains(line, ">"))
    return line.substr(line.find('>') + 1);

  if (line.starts_with('`') && line.ends_with('`')) line = replace_all(line, "`", "");
  return line.starts_with('!') || line.starts_with('@') || line.starts_with("%pip") ||
                 line.starts_with("%conda")
             ? line.substr(1)
             : line;
}

Strings without_wrappers(Strings words) {
  const auto redirects = [](const std::string& word) {
    return word.starts_with('>') || word.starts_with("2>") || word == "|";
  };
  words.erase(std::ranges::find_if(words, redirects), words.end());
  while (!words.empty()) {
    if (!contains(words[0], "=")) words[0] = lower(words[0].substr(words[0].find_last_of("/\\") + 1));
    if (words[0].ends_with(".exe") || words[0].ends_with(".bat")) words[0].resize(words[0].size() - 4);
    const bool module =
        words[0].starts_with("py") && words.size() > 2 && words[1] == "-m" && words[2] == "pip";
    if (!module && !has({"call", "sudo", "uv", "run"}, words[0])) break;
    words.erase(words.begin(), words.begin() + (module ? 2 : 1));
  }
  return words;
}

}  // namespace

Strings logical_lines(std::string text) {
  for (const auto& [from, to] : {std::pair{"\u00a0", " "},
                                 {"\u201c", "\""},
                                 {"\u201d", "\""},
                                 {"\u2018", "'"},
                                 {"\u2019", "'"},
                                 {"\u2013", "--"},
                                 {"\u2014", "--"},
                                 {"\t", " "},
                                 {"\\\n", " "},
                                 {" ^\n", " "}})
    text = replace_all(text, from, to);
  Strings lines;
  for (const std::string& raw : split(text, '\n')) {
    const std::string line(trim(raw.substr(0, raw.find(" #"))));
    if (!line.empty() && !line.starts_with('#') && !line.starts_with("::") && !line.starts_with("```") &&
        !lower(line + " ").starts_with("rem "))
      lines.push_back(line);
  }
  return lines;
}

std::vector<Strings> commands_in(const std::string& line) {
  std::vector<Strings> commands(1);
  std::string word;
  char quote = 0;
  const auto end_word = [&] {
    if (!word.empty()) commands.back().push_back(std::move(word));
    word.clear();
  };
  for (const char c : without_prompt(line)) {
    if (c == quote || (quote == 0 && (c == '"' || c == '\''))) {
      quote = quote == 0 ? c : '\0';
    } else if (quote == 0 && (c == ' ' || c == ';' || (c == '&' && !word.ends_with('>')))) {
      end_word();
      if (c != ' ') commands.emplace_back();
    } else {
      word += c;
    }
  }
  end_word();
  for (Strings& command : commands) command = without_wrappers(std::move(command));
  std::erase_if(commands, [](const Strings& command) { return command.empty(); });
  return commands;
}

}  // namespace envforge::convert
