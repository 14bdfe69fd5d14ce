#include "logs/wording.h"

namespace envforge::logs {
namespace {

std::optional<std::string> command_for(const std::string& verb, Strings packages,
                                       const PackageCommands& commands) {
  if (verb == "install") return commands.install(packages);
  if (verb == "upgrade") return commands.upgrade(packages);
  if (verb == "uninstall") return commands.uninstall(packages);
  if (verb == "conda") return commands.conda_install(packages);
  if (verb == "reinstall") return commands.reinstall(packages[0]);
  if (verb == "rebuild") return commands.rebuild(packages[0]);
  if (verb != "replace") return std::nullopt;
  const std::string wanted = packages.back();
  packages.pop_back();
  return commands.replace(packages, wanted);
}

/// Each of `settings` is NAME=VALUE. cmd takes one at a time, and without quotes it would keep the space.
std::string setting_command(const Strings& settings, bool is_for_windows) {
  Strings quoted;
  for (const std::string& each : settings) {
    const std::size_t value = each.find('=') + 1;
    quoted.push_back(is_for_windows ? "set \"" + each + '"'
                                    : each.substr(0, value) + shell_quote(each.substr(value)));
  }
  return is_for_windows ? join(quoted, " && ") : "export " + join(quoted, " ");
}

/// Reads a text once from left to right, so that nothing in a value is taken for a mark.
class TextFiller {
 public:
  TextFiller(std::string_view text, const Values& values, const PackageCommands& commands)
      : rest_(text), values_(values), commands_(commands) {}

  /// Reads to the end of the text, or of the part or name that it is in. It is absent if a value is.
  std::optional<std::string> read() {  // NOLINT(misc-no-recursion): parts nest
    std::string text;
    bool is_complete = true;
    while (!rest_.empty() && !rest_.starts_with("]]") && !rest_.starts_with("||") &&
           !rest_.starts_with('}')) {
      if (skip("[[")) {
        std::optional<std::string> chosen = read();
        while (skip("||")) {
          const std::optional<std::string> other = read();
          if (!chosen) chosen = other;
        }
        skip("]]");
        text += chosen.value_or("");
      } else if (rest_.starts_with("${")) {
        text += std::string(take_until(rest_, '}')) + "}";  // a variable of the shell
      } else if (skip("{")) {
        const std::optional<std::string> name = read();
        const std::optional<std::string> value = name ? look_up(*name) : std::nullopt;
        skip("}");
        is_complete = is_complete && value;
        text += value.value_or("");
      } else {
        text += rest_[0];
        rest_.remove_prefix(1);
      }
    }
    return is_complete ? std::optional(text) : std::nullopt;
  }

 private:
  bool skip(std::string_view mark) {
    if (!rest_.starts_with(mark)) return false;
    rest_.remove_prefix(mark.size());
    return true;
  }

  [[nodiscard]] std::optional<std::string> look_up(const std::string& name) const {
    const Strings parts = words(name);
    if (parts.size() > 1 && parts[0] == "export")
      return setting_command({parts.begin() + 1, parts.end()}, values_.contains("windows"));
    if (parts.size() > 1) return command_for(parts[0], {parts.begin() + 1, parts.end()}, commands_);
    return values_.contains(name) ? std::optional(values_.at(name)) : std::nullopt;
  }

  std::string_view rest_;
  const Values& values_;
  const PackageCommands& commands_;
};

}  // namespace

std::string fill_in(std::string_view text, const Values& values, const PackageCommands& commands) {
  // A rule that needs a value which its sign does not give is shown as written, where the tests see it.
  return TextFiller(text, values, commands).read().value_or(std::string(text));
}

}  // namespace envforge::logs
