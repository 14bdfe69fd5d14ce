#include "sources/pylock.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include "fetch/url.h"
#include "util/error.h"

namespace envforge::sources {
namespace {

std::string file_name_of(const toml::table& file) {
  std::string place = file["name"].value_or(file["url"].value_or(file["path"].value_or(std::string())));
  place = place.substr(0, place.find_first_of("?#"));
  return fetch::percent_decode(place.substr(place.rfind('/') + 1));
}

int specificity(const std::string& wheel) {
  if (wheel.ends_with("-any.whl")) return 1;
  if (contains(wheel, "-none-")) return 2;
  return contains(wheel, "-abi3-") ? 3 : 4;
}

const toml::table* best_file(const toml::table& package) {
  const toml::table* best = package["sdist"].as_table();
  int best_score = 0;
  const toml::array* wheels = package["wheels"].as_array();
  if (wheels == nullptr) return best;
  for (const toml::node& node : *wheels) {
    const toml::table* wheel = node.as_table();
    if (wheel == nullptr || specificity(file_name_of(*wheel)) < best_score) continue;
    best = wheel;
    best_score = specificity(file_name_of(*wheel));
  }
  return best;
}

PylockEntry read_entry(const toml::table& package) {
  PylockEntry entry{package["name"].value_or(""), package["version"].value_or("")};
  const toml::table* file = best_file(package);
  for (const char* kind : {"archive", "vcs", "directory"}) {
    if (package[kind].is_table()) file = package[kind].as_table();
    entry.is_direct = entry.is_direct || package[kind].is_table();
  }
  if (file == nullptr) return entry;
  entry.index = package["index"].value_or("");
  entry.url = (*file)["url"].value_or((*file)["path"].value_or(std::string()));
  entry.file_name = file_name_of(*file);
  entry.size = static_cast<std::uint64_t>((*file)["size"].value_or(std::int64_t{0}));
  entry.sha256 = (*file)["hashes"]["sha256"].value_or("");
  entry.commit = (*file)["commit-id"].value_or("");
  return entry;
}

}  // namespace

std::vector<PylockEntry> parse_pylock(std::string_view text) {
  toml::table root;
  try {
    root = toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw failure(fmt::format("uv's lock is not understood ({})", error.description()),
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

}  // namespace envforge::sources
