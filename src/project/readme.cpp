#include "project/readme.h"

#include <re2/re2.h>

#include "manifest/location.h"
#include "project/commands.h"
#include "project/script_words.h"
#include "util/encoding.h"

namespace envforge::project {

namespace {

template <class Visit>
void for_each_command(const Readme& readme, const Visit& visit) {
  for (const std::string& line : readme.commands) std::ranges::for_each(commands_in(line), visit);
}

/// READMEs start by cloning the project, and the commands after that are about its own files.
bool is_own_repository(const std::string& name, const Readme& readme, const fs::path& folder) {
  const std::string title =
      readme.text.substr(0, readme.text.find('\n', readme.text.find_first_not_of(" \n")));
  return lower(name) == lower(folder.filename().string()) || has(words(lower(title), " #:*`"), lower(name)) ||
         RE2::PartialMatch(try_read_file(folder / ".git/config").value_or(""),
                           "(?im)url = .*/" + RE2::QuoteMeta(name) + R"((\.git)?/?$)");
}

bool ends_with_path(const std::string& path, const std::string& end) {
  return ("/" + path).ends_with("/" + end);
}

/// It is absent unless this command has Python run the script, as a file or as a module.
std::optional<ScriptRun> run_in(const Strings& words, const std::string& script) {
  const auto python =
      std::ranges::find_if(words, [](const std::string& word) { return word.starts_with("python"); });
  for (auto word = python; word != words.end(); ++word) {
    const bool is_module = word != python && *(word - 1) == "-m";
    const std::string written =
        is_module ? replace_all(*word, ".", "/") + ".py" : fs::path(*word).lexically_normal().string();
    if (!ends_with_path(script, written)) continue;
    ScriptRun run{script.substr(0, script.size() - written.size()),
                  is_module ? Strings{"-m", *word} : Strings{written}};
    // Variables and blanks to fill in would be wrong if they were typed as they stand.
    const Strings rest(word + 1, words.end());
    if (join(rest, " ").find_first_of("$[{*<") == std::string::npos) append(run.arguments, rest);
    return run;
  }
  return std::nullopt;
}

}  // namespace

Readme parse_readme(std::string file, std::string text) {
  Readme readme{std::move(file), std::move(text), {}};
  static const RE2 span("(?:`+|<code>)([^`\n]+?)(?:`+|</code>)");
  static const RE2 starts_as_command(
      R"(^\s*(?:[$>*-] *)?(?:pip[0-9.]*|mim|conda|mamba|python[0-9.]*|sudo|bash|sh|git|cd) )");
  std::string lines;
  bool is_in_block = false;
  for (const std::string& line : split(readme.text, '\n')) {
    const bool is_fence =
        starts_with_any(trim(line), {"```", "~~~"}) && !contains(trim(line).substr(3), "```");
    if (is_fence) {
      is_in_block = !is_in_block;
    } else if (is_in_block || (!contains(line, "`") && (lines.ends_with("\\\n") || line.starts_with("    ") ||
                                                        RE2::PartialMatch(line, starts_as_command)))) {
      lines += line + "\n";
    } else {
      re2::StringPiece rest(line);
      for (std::string code; RE2::FindAndConsume(&rest, span, &code);) lines += code + "\n";
    }
  }
  readme.commands = logical_lines(lines);
  return readme;
}

Readme find_readme(const fs::path& folder) {
  std::string first;
  std::string text;
  for (const char* stem : {"readme", "install"}) {
    for (const std::string& name : names_in(folder)) {
      const bool is_it = RE2::FullMatch(lower(name), stem + std::string(R"((\.md|\.rst|\.txt|\.markdown)?)"));
      if (!is_it || !is_file(folder / name) || status_of(real_path(folder / name)).size > (1U << 20U))
        continue;
      if (first.empty()) first = name;
      text += decode_foreign_text(try_read_file(folder / name).value_or(""), name) + "\n";
    }
  }
  return parse_readme(first, text);
}

Strings Readme::dependency_files() const {
  Strings files;
  for_each_command(*this, [&](const Strings& words) {
    for (std::size_t i = 1; i < words.size() && has_install_command(join(words, " ")); ++i) {
      if (has({"-r", "-qr", "-Ur", "--requirement", "-f", "--file"}, words[i - 1])) files.push_back(words[i]);
      if (words[i].starts_with("--file=")) files.push_back(words[i].substr(7));
    }
  });
  return files;
}

bool Readme::installs_project() const {
  static const RE2 install(
      R"(pip[0-9.]* install (.* )?\./?(\[.*\])?( .*)?|python[0-9.]* setup\.py (.* )?(install|develop).*)");
  bool found = false;
  for_each_command(*this,
                   [&](const Strings& words) { found = found || RE2::FullMatch(join(words, " "), install); });
  return found;
}

ScriptRun Readme::run_of(const std::string& script) const {
  const fs::path path = script;
  ScriptRun run{"", {script}};
  for (const std::string& line : commands) {
    for (const std::string& command : split_commands(line)) {
      const Strings words = shell_words(command);
      if (std::optional<ScriptRun> written = run_in(words, script)) return *written;
      // It may enter the script's folder, and then start it through a shell script.
      if (words.size() == 2 && words[0] == "cd" && path.has_parent_path() &&
          ends_with_path(fs::path(words[1] + "/").lexically_normal(), path.parent_path().string() + "/"))
        run = {path.parent_path(), {path.filename()}};
    }
  }
  return run;
}

Strings Readme::system_packages() const {
  Strings packages;
  for_each_command(*this, [&](const Strings& words) {
    if (has({"apt", "apt-get", "yum", "dnf", "conda"}, words[0]) && has(words, "install"))
      append(packages, words);
  });
  return packages;
}

manifest::Requirements Readme::pins() const {
  static const RE2 pin(R"(([A-Za-z][\w.-]*) ?== ?([0-9]+(?:\.[0-9]+)+))");
  manifest::Requirements found;
  re2::StringPiece rest(text);
  for (std::string name, version; RE2::FindAndConsume(&rest, pin, &name, &version);)
    found.push_back({manifest::package_name(name), {}, "==" + version});
  return found;
}

std::map<std::string, Version> Readme::stated_versions(const Libraries& libraries) const {
  static const RE2 stated(
      R"((?i)\b([a-z]+)(?:\]\([^)]*\))?[ :=`*(]*(?:version |v)?([0-9]+\.[0-9]+(?:\.[0-9]+)?)(\+[^a-z]|\S* (?:or|and) (?:later|higher|newer|above))?)");
  std::map<std::string, Version> versions;
  re2::StringPiece rest(text);
  for (std::string name, number, or_later; RE2::FindAndConsume(&rest, stated, &name, &number, &or_later);) {
    const Library* library = libraries.named(lower(name));
    if (!or_later.empty() || (library == nullptr && !has({"python", "cuda"}, lower(name)))) continue;
    const Version version = Version::leading(number);
    if (!version.empty())
      versions.emplace(library != nullptr ? library->id : lower(name),
                       library != nullptr ? version : version.first(2));
  }
  return versions;
}

void read_install_commands(const Readme& readme, const fs::path& folder, Dependencies& found) {
  const std::size_t first_new = found.pip.size();
  CommandReader reader(found, folder);
  std::string own;
  for (const std::string& line : readme.commands) {
    for (const std::string& command : split_commands(line)) {
      const Strings words = shell_words(command);
      const auto address =
          std::ranges::find_if(words, [](const std::string& word) { return contains(word, "/"); });
      const bool is_clone =
          words.size() > 2 && words[0] == "git" && words[1] == "clone" && address != words.end();
      if (is_clone && own.empty() && is_own_repository(fs::path(*address).stem(), readme, folder)) {
        own = fs::path(*address).stem();
      } else if (words.size() == 2 && words[0] == "cd" && !own.empty() && words[1].starts_with(own)) {
        reader.read_line("cd ./" + words[1].substr(own.size()));
      } else if (is_clone || has_install_command(command) || (!words.empty() && words[0] == "cd") ||
                 has(words, "venv")) {
        reader.read_line(command);
      }
    }
  }
  // The clone at hand takes the place of the project's own repository.
  for (std::size_t i = first_new; i < found.pip.size(); ++i) {
    const auto place = manifest::parse_location(found.pip[i].location);
    if (place && place->kind == manifest::Location::Kind::git &&
        is_own_repository(fs::path(place->address).stem(), readme, folder) &&
        is_within(real_path(folder / place->subdirectory), folder) && is_folder(folder / place->subdirectory))
      found.pip[i] = {"", found.pip[i].extras, "", real_path(folder / place->subdirectory), true};
  }
}

}  // namespace envforge::project
