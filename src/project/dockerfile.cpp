#include "project/dockerfile.h"

#include <re2/re2.h>

#include "project/commands.h"
#include "project/pip_reader.h"
#include "project/script_words.h"
#include "util/secrets.h"
#include "util/url.h"

namespace envforge::project {

namespace {

void read_image(const std::string& image, Dependencies& found) {
  const std::string plain = lower(image.substr(0, image.find('@')));
  const auto colon = std::min(plain.find(':', plain.rfind('/') + 1), plain.size());
  const std::string tag = plain.substr(std::min(colon + 1, plain.size()));
  const std::string leading = Version::leading(tag).text();
  const auto in_tag = [&](const char* pattern) {
    std::string version;
    RE2::PartialMatch(tag, pattern, &version);
    return version;
  };
  for (const yaml::Node& row : found.names["images"].items()) {
    if (!("/" + plain.substr(0, colon)).ends_with("/" + row["name"].text())) continue;
    const std::string& subject = row["tag"].text();
    found.image = {row["package"].text(), subject == "package" ? leading : "",
                   subject == "cuda" ? leading : in_tag(R"(cuda-?([0-9]+\.[0-9]+))"), in_tag("cudnn([0-9]+)"),
                   subject == "python" ? leading : in_tag(R"(py(?:thon)?(3\.[0-9]+))")};
    if (subject.empty())
      found.leave("FROM " + image,
                  "its tag does not say which release of the framework it has; add that to `framework`");
    if (contains(tag, "devel"))
      found.leave("the nvcc of " + image, "add `toolchain: true` if the project compiles CUDA code");
    return;
  }
  found.leave("FROM " + image, "envforge does not know what this image has");
}

class DockerfileReader {
 public:
  DockerfileReader(Dependencies& found, const fs::path& folder)
      : found_(found), folder_(folder), commands_(found, folder) {}

  void read(const Strings& lines) {
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const auto space = std::min(lines[i].find(' '), lines[i].size());
      const std::string instruction = lower(lines[i].substr(0, space));
      std::string rest(trim(lines[i].substr(space)));
      RE2::Replace(&rest, R"(^(--[a-z]+=\S+ *)+)", "");
      std::string end_mark;
      if (RE2::PartialMatch(rest, R"(<<-? *["']?(\w+))", &end_mark)) {
        for (++i; i < lines.size() && lines[i] != end_mark; ++i) {
          if (instruction == "run") commands_.read_line(lines[i]);
        }
      } else {
        read_instruction(instruction, rest);
      }
    }
    found_.leave_secret_variables(secrets_);
    found_.leave_credentials();
    for (const std::string& secret : secrets_) {
      for (std::string& line : found_.left) line = replace_all(line, secret, secret_mark);
    }
  }

 private:
  void read_instruction(const std::string& instruction, const std::string& rest) {
    if (instruction == "run")
      return commands_.read_line(rest.starts_with("[\"") ? as_shell_command(rest) : rest);
    const Strings arguments = shell_words(commands_.expand(rest));
    if (arguments.empty()) return;
    if (instruction == "from") {
      if (!has(stages_, lower(arguments[0]))) read_image(arguments[0], found_);
      if (arguments.size() == 3) stages_.push_back(lower(arguments[2]));
    } else if (instruction == "arg" || instruction == "env") {
      read_variables(arguments, instruction == "env");
    } else if (has({"copy", "add"}, instruction) && contains(rest, "pip.conf")) {
      read_pip_settings(folder_ / arguments[0], found_);
    } else if (instruction == "workdir") {
      commands_.change_folder(arguments[0]);
    } else if (!has({"copy", "add", "cmd", "entrypoint", "label", "maintainer", "expose", "user", "volume",
                     "shell"},
                    instruction)) {
      found_.leave(instruction + " " + rest, "it is not an install command");
    }
  }

  /// RUN ["pip", "install", "x"] is RUN "pip" "install" "x".
  static std::string as_shell_command(std::string list) {
    RE2::GlobalReplace(&list, R"re(^\[|\]$|(") *,)re", R"(\1 )");
    const Strings words = shell_words(list);
    return words.size() == 3 && words[1] == "-c" ? words[2] : list;
  }

  void read_variables(Strings assignments, bool is_kept) {
    // The older form is ENV NAME the rest of the line.
    if (is_kept && !contains(assignments[0], "="))
      assignments = {assignments[0] + "=" + join({assignments.begin() + 1, assignments.end()}, " ")};
    for (const std::string& assignment : assignments) {
      const auto equals = assignment.find('=');
      if (equals == std::string::npos) continue;
      commands_.define(assignment.substr(0, equals), assignment.substr(equals + 1));
      // Another variable or a command may repeat it. A short one would also be found in ordinary words.
      if (const std::string value = assignment.substr(equals + 1);
          value.size() >= 6 && is_secret(assignment.substr(0, equals), value) && !has_scheme(value))
        secrets_.push_back(value);
      if (is_kept || RE2::PartialMatch(assignment, R"(^(PIP|UV)_\w*INDEX(_URL)?=.)"))
        found_.add_variable(assignment.substr(0, equals), assignment.substr(equals + 1));
    }
  }

  Dependencies& found_;
  fs::path folder_;
  CommandReader commands_;
  Strings stages_;
  Strings secrets_;
};

}  // namespace

void read_dockerfile(const std::string& text, const fs::path& folder, Dependencies& found) {
  // Docker drops comments and blank lines before it joins lines, so they may stand inside a long RUN.
  Strings lines = split(text, '\n');
  std::erase_if(lines,
                [](const std::string& line) { return trim(line).empty() || trim(line).starts_with('#'); });
  DockerfileReader(found, folder).read(logical_lines(join(lines, "\n")));
}

}  // namespace envforge::project
