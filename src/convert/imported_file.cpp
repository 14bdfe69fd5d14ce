#include "convert/imported_file.h"

#include <fmt/format.h>

#include "convert/script_words.h"
#include "manifest/requirement.h"
#include "util/encoding.h"
#include "util/yaml.h"
#include "util/yaml_tables.h"

namespace envforge::convert {
namespace {

class ForeignReader {
 public:
  ImportedFile read_yaml(const yaml::Node& root) {
    found_.name = root["name"].text();
    for (const std::string& channel : root["channels"].texts()) note_channel(channel);
    for (const yaml::Node& item : root["dependencies"].items()) {
      if (item.kind != yaml::Node::Kind::map) {
        add_conda(item.text());
        continue;
      }
      for (const std::string& line : item.required("pip").texts()) add_requirement_line(line);
    }
    for (const yaml::Node& variable : root["variables"].entries())
      add_variable(variable.key + "=" + variable.text());
    return std::move(found_);
  }

  ImportedFile read_lines(const std::string& text) {
    const Strings lines = logical_lines(text);
    // In a post, a lone word is prose; in a requirements file it is a package.
    const bool script = std::ranges::any_of(lines, [](const std::string& line) {
      return std::ranges::any_of(commands_in(line),
                                 [](const Strings& words) { return !installer_of(words).empty(); });
    });
    for (const std::string& line : lines) {
      if (script) {
        for (const Strings& words : commands_in(expand(line))) add_command(words);
      } else if (const Strings parts = split(line, '='); parts.size() == 3 && made_of(parts[0], "._-") &&
                                                         made_of(parts[1], "._!+") &&
                                                         made_of(parts[2], "._")) {
        add_conda(line);
      } else {
        add_requirement_line(line);
      }
    }
    return std::move(found_);
  }

 private:
  void leave(const std::string& what, std::string_view why) {
    found_.left.push_back(fmt::format("{}: {}", redact(what.substr(0, 200)), why));
  }

  static std::string installer_of(const Strings& words) {
    if (words.size() < 2 || !has({"install", "create"}, words[1])) return {};
    if (has({"conda", "mamba", "micromamba"}, words[0])) return "conda";
    return words[0].starts_with("pip") && words[1] == "install" ? "pip" : "";
  }

  [[nodiscard]] std::string expand(std::string line) const {
    for (const auto& [name, value] : shell_variables_) {
      for (const std::string& form : {"%" + name + "%", "${" + name + "}", "$" + name}) {
        if (line.size() < 100'000) line = replace_all(line, form, value);
      }
    }
    return line;
  }

  void note_channel(const std::string& channel) {
    if (!has(yaml::builtin("manifests/import/names.yaml")["replaced_channels"].texts(),
             split(channel, '/')[0]))
      leave("the channel " + channel, "packages come from conda-forge and PyPI");
  }

  void note_index(const std::string& option, const std::string& address) {
    const auto at = address.rfind("/cu1");
    if (at != std::string::npos && parse_number(address.substr(at + 3, 3))) {
      found_.cuda_build = address.substr(at + 1, 5);
    } else {
      leave(option + " " + address, "a manifest names no index; set it for uv, or use a mirror");
    }
  }

  void add_conda(std::string spec) {
    if (const auto mark = spec.find("::"); mark != std::string::npos) {
      note_channel(spec.substr(0, mark));
      spec.erase(0, mark + 2);
    }
    if (manifest::is_conda_spec(spec)) {
      found_.packages.push_back({true, spec});
    } else {
      leave(spec, "not a conda package by name");
    }
  }

  void add_pip(const std::string& requirement) {
    // pip freeze writes this for whatever conda installed.
    if (const auto at = requirement.find(" @ file:"); at != std::string::npos) {
      add_pip(requirement.substr(0, at));
      leave(requirement, "carried by name alone, as its file is on another machine");
    } else if (manifest::is_pip_requirement(requirement)) {
      found_.packages.push_back({false, requirement});
    } else {
      leave(requirement, "paths and URLs cannot be locked; install it by hand afterwards");
    }
  }

  void add_requirement_line(const std::string& line) {
    if (line.starts_with('-')) {
      Strings arguments = words(line);
      arguments.insert(arguments.begin(), {"pip", "install"});
      add_install(arguments, false);
    } else {
      add_pip(std::string(trim(line.substr(0, line.find(" --")))));
    }
  }

  void add_variable(const std::string& assignment) {
    const auto equals = assignment.find('=');
    const std::string name = assignment.substr(0, equals);
    const std::string value = equals == std::string::npos ? "" : assignment.substr(equals + 1);
    const bool ours = name.ends_with("PATH") || name.starts_with("CUDA_HOME") || name == "VIRTUAL_ENV" ||
                      contains(lower(name), "envforge") || contains(value, "xla_gpu_cuda_data_dir");
    if (ours) {
      leave(name, "envforge sets the paths itself");
    } else if (equals == std::string::npos || !made_of(name, "_") || is_digit(name[0]) ||
               value.find_first_of("$`%") != std::string::npos) {
      leave(assignment, "only literal values can be carried");
    } else {
      shell_variables_[name] = found_.variables[name] = value;
    }
  }

  void add_install(const Strings& words, bool conda) {
    const Strings with_value =
        conda ? Strings{"-n", "--name", "-c", "--channel", "-p", "--prefix", "--file", "--clone", "--solver"}
              : Strings{"-i",
                        "--index-url",
                        "--extra-index-url",
                        "-f",
                        "--find-links",
                        "-r",
                        "--requirement",
                        "-c",
                        "--constraint",
                        "-e",
                        "--editable",
                        "-t",
                        "--target",
                        "--trusted-host",
                        "--proxy",
                        "--timeout",
                        "--default-timeout",
                        "--no-binary",
                        "--only-binary",
                        "--upgrade-strategy"};
    for (std::size_t i = 2; i < words.size(); ++i) {
      if (!words[i].starts_with('-')) {
        conda ? add_conda(words[i]) : add_pip(words[i]);
        continue;
      }
      const auto equals = words[i].find('=');
      const std::string option = words[i].substr(0, equals);
      if (!has(with_value, option) || (equals == std::string::npos && i + 1 == words.size())) continue;
      const std::string value = equals == std::string::npos ? words[++i] : words[i].substr(equals + 1);
      if (has({"-n", "--name"}, option)) {
        found_.name = value;
      } else if (conda && has({"-c", "--channel"}, option)) {
        note_channel(value);
      } else if (has({"-i", "--index-url", "--extra-index-url", "-f", "--find-links"}, option)) {
        note_index(option, value);
      } else if (has({"-e", "--editable"}, option)) {
        leave(option + " " + value, "paths and URLs cannot be locked; install it by hand afterwards");
      } else if (has({"-r", "--requirement", "-c", "--constraint", "--file", "--clone"}, option)) {
        leave(option + " " + value, "other files are not read; import that one too");
      }
    }
  }

  void add_command(const Strings& words) {
    const std::string line = join(words, " ");
    if (const std::string installer = installer_of(words); !installer.empty()) {
      add_install(words, installer == "conda");
    } else if (line.starts_with("conda env config vars set ") || has({"export", "set"}, words[0])) {
      for (const std::string& word : words) {
        if (contains(word, "=")) add_variable(word);
      }
    } else if (words.size() == 1 && contains(line, "=") && made_of(line.substr(0, line.find('=')), "_")) {
      shell_variables_[line.substr(0, line.find('='))] = line.substr(line.find('=') + 1);
    } else if (!has({"echo", "pause", "cls", "activate", "deactivate"}, words[0]) &&
               !has(words, "activate")) {
      leave(line, "not an install command");
    }
  }

  ImportedFile found_;
  std::map<std::string, std::string> shell_variables_;
};

}  // namespace

ImportedFile read_imported_file(std::string_view bytes, const std::string& file) {
  const std::string text = decode_text(bytes, file);
  if (contains("\n" + text, "\ndependencies:")) return ForeignReader().read_yaml(yaml::parse(text, file));
  return ForeignReader().read_lines(text);
}

}  // namespace envforge::convert
