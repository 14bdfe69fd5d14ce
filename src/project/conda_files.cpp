#include "project/conda_files.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "manifest/location.h"
#include "project/pip_reader.h"
#include "project/script_words.h"

namespace envforge::project {

namespace {

constexpr const char* exported_line = R"(([\w.-]+)=([\w.!+]+)=([\w.]+))";
constexpr const char* table_line = R"(([\w.-]+) +([0-9][\w.!+-]*|custom)(?: +(\S+))?(?: +(.+))?)";
constexpr const char* explicit_line = R"((.+)/[^/]+/([^/]+)-([^-/]+)-([^-/]+)\.(?:conda|tar\.bz2)(?:#.*)?)";

bool is_heading(const std::string& line) {
  return RE2::FullMatch(line,
                        R"((?i)(package|name) +version.*|[-\x{2500} ]+|@explicit|list of packages in .*)");
}

void add_conda_row(const std::string& name, const std::string& version, const std::string& build,
                   const std::string& channel, const fs::path& folder, Dependencies& found) {
  if (lower(build) == "pypi_0" || build == "<pip>" || lower(build) == "dev_0") {
    found.add_requirement(name + "==" + version, folder);
  } else {
    found.add_conda(fmt::format("{}{}={}={}", channel.empty() ? "" : channel + "::", name, version, build),
                    folder);
  }
}

}  // namespace

void read_environment_file(const std::string& text, const fs::path& file, Dependencies& found) {
  const yaml::Node root = yaml::parse(text, file.string());
  const fs::path folder = absolute_path(file).parent_path();
  if (found.name.empty()) found.name = root["name"].text();
  for (const std::string& channel : root["channels"].texts()) found.add_channel(channel, folder);
  for (const yaml::Node& item : root["dependencies"].items()) {
    if (item.kind == yaml::Node::Kind::text) found.add_conda(item.text(), folder);
    if (item.kind != yaml::Node::Kind::map) continue;
    for (const yaml::Node& section : item.entries()) {
      if (lower(section.key) == "pip") {
        PipReader(found, folder).read_text(join(section.texts(), "\n"), folder);
      } else {
        found.leave(section.key, "only `pip` can have a list of its own under `dependencies`");
      }
    }
  }
  for (const yaml::Node& variable : root["variables"].entries())
    found.add_variable(variable.key, variable.text());
  for (const yaml::Node& entry : root.entries()) {
    if (!has({"name", "channels", "dependencies", "variables", "prefix"}, lower(entry.key)))
      found.leave(entry.key, "a manifest has no such key");
  }
}

bool is_package_list(const std::string& text) {
  const Strings lines = logical_lines(text);
  const auto is_row = [](const std::string& line) {
    return RE2::FullMatch(line, table_line) || RE2::FullMatch(line, exported_line);
  };
  return static_cast<std::size_t>(std::ranges::count_if(lines, is_row)) * 2 > lines.size() ||
         std::ranges::any_of(lines, [](const std::string& line) {
           return RE2::FullMatch(line, "(?i)package +version.*|@explicit");
         });
}

void read_package_list(const std::string& text, const fs::path& folder, Dependencies& found) {
  for (const std::string& line : logical_lines(text)) {
    std::string name;
    std::string version;
    std::string third;
    std::string channel;
    if (is_heading(line)) continue;
    if (RE2::FullMatch(line, explicit_line, &channel, &name, &version, &third)) {
      found.add_channel(channel, folder);
      add_conda_row(name, version, third, channel, folder, found);
    } else if (RE2::FullMatch(line, exported_line, &name, &version, &third)) {
      add_conda_row(name, version, third, "", folder, found);
    } else if (!RE2::FullMatch(line, table_line, &name, &version, &third, &channel)) {
      PipReader(found, folder).read_text(line, folder);
    } else if (third.find_first_of("/\\") != std::string::npos) {
      found.leave(line, "it is an editable install on another machine; add `-e FOLDER` to `pip`");
    } else if (third.empty()) {
      found.add_requirement(name + "==" + version, folder);
    } else {
      if (lower(channel) == "pypi" || !manifest::is_channel(channel)) channel.clear();
      if (!channel.empty()) found.add_channel(channel, folder);
      // conda names no channel for a package from its default one.
      add_conda_row(name, version, third, channel.empty() ? "conda-forge" : channel, folder, found);
    }
  }
}

}  // namespace envforge::project
