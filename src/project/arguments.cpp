#include "project/arguments.h"

namespace envforge::project {

namespace {

/// Gives -U, -r and file for -Urfile.
Strings separate_letters(const std::string& word, const Strings& with_value) {
  Strings parts;
  for (std::size_t i = 1; i < word.size(); ++i) {
    parts.push_back({'-', word[i]});
    if (!has(with_value, parts.back()) || i + 1 == word.size()) continue;
    parts.back() += "=" + word.substr(i + (word[i + 1] == '=' ? 2 : 1));
    break;
  }
  return parts;
}

/// The installers take any unambiguous start of a long option.
std::string full_name(const std::string& option, const Strings& with_value, const Strings& flags) {
  Strings matches;
  for (const Strings* list : {&with_value, &flags}) {
    if (has(*list, option)) return option;
    for (const std::string& known : *list) {
      if (option.size() > 4 && known.starts_with(option)) matches.push_back(known);
    }
  }
  return matches.size() == 1 ? matches[0] : "";
}

}  // namespace

std::vector<Argument> split_arguments(const Strings& words, const std::string& installer,
                                      Dependencies& found) {
  const Strings with_value = found.names[installer + "_options_with_value"].texts();
  const Strings flags = found.names[installer + "_flags"].texts();
  Strings single;
  for (const std::string& word : words) {
    const bool is_cluster = word.size() > 2 && word[0] == '-' && word[1] != '-';
    append(single, is_cluster ? separate_letters(word, with_value) : Strings{word});
  }
  std::vector<Argument> arguments;
  for (std::size_t i = 0; i < single.size(); ++i) {
    const std::string& word = single[i];
    if (!word.starts_with('-')) {
      arguments.push_back({"", word});
      continue;
    }
    const auto equals = word.find('=');
    const std::string option = full_name(
        word.starts_with("--") ? lower(word.substr(0, equals)) : word.substr(0, equals), with_value, flags);
    const bool has_next = equals == std::string::npos && i + 1 < single.size();
    if (option.empty() && has_next && !single[i + 1].starts_with('-') && single[i + 1] != "install") {
      found.leave(word + " " + single[++i], "the option is unknown, and the word after it may be its value");
    } else if (option.empty()) {
      found.leave(word, "the option is unknown");
    } else if (has(flags, option)) {
      arguments.push_back({option, ""});
    } else if (has_next || equals != std::string::npos) {
      arguments.push_back({option, has_next ? single[++i] : word.substr(equals + 1)});
    } else {
      found.leave(word, "its value is missing");
    }
  }
  return arguments;
}

}  // namespace envforge::project
