#include "manifest/package_keys.h"

#include <fmt/format.h>

#include <algorithm>

#include "manifest/location.h"
#include "manifest/requirement.h"
#include "util/encoding.h"

namespace envforge::manifest {

namespace {

bool is_pip_item(std::string_view text) {
  const auto requirement = parse_requirement(text);
  return requirement && !(requirement->editable && contains(requirement->location, "://"));
}

bool is_version_rule(std::string_view text) {
  const auto requirement = parse_requirement(text);
  return requirement && requirement->location.empty();
}

Strings read_packages(const yaml::Node& list, bool (*is_valid)(std::string_view), const std::string& fix) {
  Strings packages;
  for (const yaml::Node& item : list.items()) {
    const std::string text(trim(item.text()));

    // In [numpy>=1.20,<2] YAML splits the requirement at its comma.
    if (!packages.empty() && contains("<>=!~", text.substr(0, 1))) {
      packages.back() += "," + text;
    } else {
      packages.push_back(text);
    }
    if (!is_valid(packages.back()))
      throw item.error(fmt::format("`{}` is not a package for `{}`", redact(packages.back()), list.key), fix);
  }
  std::ranges::sort(packages);
  packages.erase(std::unique(packages.begin(), packages.end()), packages.end());
  return packages;
}

/// Their order matters, so they are not sorted.
Strings read_addresses(const yaml::Node& list, bool (*is_valid)(std::string_view), const std::string& fix) {
  Strings addresses;
  for (const yaml::Node& item : list.items()) {
    const std::string text(trim(item.text()));
    if (!is_valid(text))
      throw item.error(fmt::format("`{}` cannot stand under `{}`", redact(text), list.key),
                       fix + "; variables are not expanded, so keep passwords in ~/.netrc");
    if (!has(addresses, text)) addresses.push_back(text);
  }
  return addresses;
}

}  // namespace

void read_package_keys(const yaml::Node& map, Request& request) {
  const auto given = [&](const char* key) { return !map[key].empty(); };
  if (given("pip"))
    request.pip = read_packages(
        map["pip"], is_pip_item,
        "write one package to an item, as in numpy>=1.20, `-e .` or `NAME @ git+URL`; only a folder "
        "can be editable, and pip's options go under `requirements`, `indexes` and `find_links`");
  if (given("conda"))
    request.conda =
        read_packages(map["conda"], is_conda_spec,
                      "write one name to an item, with a version if you like, as in ffmpeg=6; a channel goes "
                      "under `channels`");
  const std::string rule_fix = "write a name and its versions, as in numpy<2";
  if (given("overrides")) request.overrides = read_packages(map["overrides"], is_version_rule, rule_fix);
  if (given("constraints"))
    request.constraints = read_packages(map["constraints"], is_version_rule, rule_fix);
  const std::string address_fix = "write an http(s) URL or a folder";
  if (given("indexes")) request.indexes = read_addresses(map["indexes"], is_index_address, address_fix);
  if (given("find_links"))
    request.find_links = read_addresses(map["find_links"], is_index_address, address_fix);
  if (given("channels")) {
    request.channels = read_addresses(map["channels"], is_channel,
                                      "write a channel's name, its URL, or a folder that starts with ./");
    std::erase_if(request.channels, [](const std::string& name) {
      return has({"conda-forge", "nodefaults"}, lower(name));
    });
  }
  if (given("as_of")) {
    request.as_of = parse_date(map["as_of"].text());
    if (!request.as_of && lower(trim(map["as_of"].text())) != "none")
      throw map["as_of"].error(fmt::format("`{}` is not a date", map["as_of"].text()),
                               "write it as in 2022-06-01");
  }
}

std::vector<std::pair<std::string, std::string>> later_package_keys(const Request& request) {
  std::vector<std::pair<std::string, std::string>> keys{
      {"overrides", join(request.overrides, "\n")},
      {"constraints", join(request.constraints, "\n")},
      {"as_of", request.as_of ? format_date(*request.as_of) : ""},
      {"indexes", redact(join(request.indexes, "\n"))},
      {"find_links", redact(join(request.find_links, "\n"))},
      {"channels", redact(join(request.channels, "\n"))}};
  std::erase_if(keys, [](const auto& key) { return key.second.empty(); });
  return keys;
}

Strings addresses_in(const Manifest& manifest) {
  Strings addresses;
  for (const Request& row : manifest.rows) {
    for (const Strings* list : {&row.indexes, &row.find_links, &row.channels}) append(addresses, *list);
    for (const Requirement& requirement : parse_requirements(row.pip)) {
      if (const auto location = parse_location(requirement.location)) addresses.push_back(location->address);
    }
  }
  return addresses;
}

std::string text_without_credentials(const Manifest& manifest) {
  std::string text = decode_text(manifest.text, "the manifest");
  for (const std::string& address : addresses_in(manifest))
    text = replace_all(text, address, redact(address));
  return text;
}

}  // namespace envforge::manifest
