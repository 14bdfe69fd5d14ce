#include "clients/pylock.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include "clients/wheel_rank.h"
#include "util/error.h"
#include "util/url.h"

namespace envforge {
namespace {

std::string file_name_of(const toml::table& file) {
  std::string place = file["name"].value_or(file["url"].value_or(file["path"].value_or(std::string())));
  place = place.substr(0, place.find_first_of("?#"));
  return percent_decode(place.substr(place.rfind('/') + 1));
}

std::optional<Date> date_of(const toml::table& file) {
  const auto time = file["upload-time"].value<toml::date_time>();
  if (!time) return std::nullopt;
  return Date(std::chrono::year(time->date.year) / time->date.month / time->date.day);
}

PylockFile read_file_of(const toml::table& file) {
  return {file["url"].value_or(file["path"].value_or(std::string())), file_name_of(file),
          static_cast<std::uint64_t>(file["size"].value_or(std::int64_t{0})),
          file["hashes"]["sha256"].value_or(""), date_of(file)};
}

PylockEntry read_entry(const toml::table& package) {
  PylockEntry entry{package["name"].value_or(""), package["version"].value_or("")};
  if (const toml::array* wheels = package["wheels"].as_array()) {
    for (const toml::node& wheel : *wheels) {
      if (wheel.is_table()) entry.files.push_back(read_file_of(*wheel.as_table()));
    }
  }
  std::ranges::stable_sort(entry.files, std::greater(),
                           [](const PylockFile& wheel) { return rank_of_wheel(wheel.name); });
  for (const std::string kind : {"sdist", "archive", "vcs", "directory"}) {
    if (!package[kind].is_table()) continue;
    entry.files.push_back(read_file_of(*package[kind].as_table()));
    entry.is_direct = kind != "sdist";
    entry.commit = package[kind]["commit-id"].value_or("");
  }
  if (entry.files.empty()) entry.files.emplace_back();
  return entry;
}

}  // namespace

std::vector<PylockEntry> parse_pylock(std::string_view text) {
  toml::table root;
  try {
    root = toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw failure(fmt::format("envforge cannot read the lock that uv wrote ({})", error.description()),
                  "use uv 0.10.12 or later");
  }
  std::vector<PylockEntry> entries;
  if (const toml::array* list = root["packages"].as_array()) {
    for (const toml::node& node : *list) {
      if (const toml::table* package = node.as_table()) entries.push_back(read_entry(*package));
    }
  }
  return entries;
}

std::string format_preferences(const Packages& packages) {
  std::string text = "lock-version = \"1.0\"\ncreated-by = \"envforge\"\n";
  for (const Package& package : packages) {
    if (package.is_direct()) continue;
    text += fmt::format("[[packages]]\nname = \"{}\"\nversion = \"{}\"\n", package.name, package.version);
  }
  return text;
}

}  // namespace envforge
