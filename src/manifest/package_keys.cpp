#include "manifest/package_keys.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "manifest/location.h"
#include "manifest/requirement.h"
#include "util/hash.h"
#include "util/url.h"

namespace envforge::manifest {

namespace {

bool is_pip_item(std::string_view text) {
  const auto requirement = parse_requirement(text);
  return requirement && (!requirement->editable || !has_scheme(requirement->location) ||
                         requirement->location.starts_with("git+"));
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
      throw item.error(fmt::format("`{}` is not a valid package for `{}`", redact(packages.back()), list.key),
                       fix);
    const auto requirement = is_valid == is_conda_spec ? std::nullopt : parse_requirement(packages.back());
    if (const std::string fault = requirement ? fault_in_versions(requirement->versions) : ""; !fault.empty())
      throw item.error(fmt::format("`{}` has versions that pip and uv refuse: {}", packages.back(), fault),
                       "write them as in >=1.20,<2 or ==1.26.*");
  }
  std::ranges::sort(packages);
  packages.erase(std::unique(packages.begin(), packages.end()), packages.end());
  return packages;
}

/// A repository is locked in the same way whether or not it is editable.
void set_editable_repositories_aside(Request& request) {
  request.editable_repositories.clear();
  for (std::string& item : request.pip) {
    Requirement requirement = parse_requirements({item})[0];
    if (!std::exchange(requirement.editable, false) || !requirement.location.starts_with("git+")) continue;
    request.editable_repositories.push_back(
        redact(parse_location(requirement.location).value_or(Location()).address));
    item = requirement.text();
  }
  std::ranges::sort(request.pip);
}

std::string read_address(const yaml::Node& item, bool (*is_valid)(std::string_view), const std::string& fix) {
  std::string text(trim(item.text()));
  if (!is_valid(text))
    throw item.error(fmt::format("`{}` is not allowed under `{}`", redact(text), item.key),
                     fix + "; variables are not expanded, so keep passwords in ~/.netrc");
  return text;
}

/// Their order matters, so they are not sorted.
Strings read_addresses(const yaml::Node& list, bool (*is_valid)(std::string_view), const std::string& fix) {
  Strings addresses;
  for (const yaml::Node& item : list.items()) {
    if (const std::string text = read_address(item, is_valid, fix); !has(addresses, text))
      addresses.push_back(text);
  }
  return addresses;
}

constexpr const char* address_fix = "write an http(s) URL or a folder";

/// With `may_end_in_star`, nvidia-* stands for every name that starts so.
Strings read_names(const yaml::Node& list, bool may_end_in_star) {
  std::set<std::string> names;
  for (const yaml::Node& item : list.items()) {
    for (const std::string& word : words(item.text(), ", ")) {
      const bool has_star = may_end_in_star && word.ends_with('*');
      const std::string name = has_star ? word.substr(0, word.size() - 1) + "x" : word;
      if (!made_of(name, "._-") || !made_of(name.substr(0, 1), ""))
        throw item.error(fmt::format("`{}` is not the name of a package", redact(word)),
                         "write only names here, with no versions");
      names.insert(has_star ? package_name(name).substr(0, package_name(name).size() - 1) + "*"
                            : package_name(name));
    }
  }
  return {names.begin(), names.end()};
}

void read_indexes(const yaml::Node& list, Request& request) {
  request.indexes.clear();
  request.index_of.clear();
  for (const yaml::Node& item : list.items()) {
    const bool is_bound = item.kind == yaml::Node::Kind::map;
    if (is_bound) item.allow_keys({"url", "packages"});
    const std::string address =
        read_address(is_bound ? item.required("url") : item, is_index_address, address_fix);
    if (!is_bound && !has(request.indexes, address)) request.indexes.push_back(address);
    for (const std::string& name : is_bound ? read_names(item.required("packages"), false) : Strings()) {
      if (redact(request.index_of.emplace(name, address).first->second) != redact(address))
        throw item.error(fmt::format("{} is listed under two indexes", name), "name it under only one");
    }
  }
}

void read_channels(const yaml::Node& list, Request& request) {
  request.channels.clear();
  request.later_channels.clear();
  bool is_after_forge = false;
  for (const std::string& channel :
       read_addresses(list, is_channel, "write a channel's name, its URL, or a folder that starts with ./")) {
    is_after_forge = is_after_forge || lower(channel) == "conda-forge";
    if (has({"conda-forge", "nodefaults"}, lower(channel))) continue;
    request.channels.push_back(channel);
    if (is_after_forge) request.later_channels.push_back(channel);
  }
}

void read_hashes(const yaml::Node& map, Request& request) {
  request.hashes.clear();
  for (const yaml::Node& entry : map.entries()) {
    const auto package = parse_requirement(entry.key);
    if (!package || package->name.empty() || package->text() != package->name + package->versions ||
        package->versions.empty() != package->exact_version().empty())
      throw entry.error(fmt::format("`{}` is not a package with one version", redact(entry.key)),
                        "write it as in six==1.17.0");
    for (const std::string& text : entry.texts()) {
      const std::string hash = lower(trim(text)).substr(lower(trim(text)).starts_with("sha256:") ? 7 : 0);
      if (!is_sha256(hash))
        throw entry.error(fmt::format("`{}` is not a SHA-256 hash", text),
                          "write its 64 digits, as `sha256sum FILE` prints them");
      request.hashes[package->text()].push_back(hash);
    }
  }
}

}  // namespace

void read_package_keys(const yaml::Node& map, Request& request) {
  const auto given = [&](const char* key) { return !map[key].empty(); };
  if (given("pip"))
    request.pip = read_packages(
        map["pip"], is_pip_item,
        "write one package per item, as in numpy>=1.20, `-e .` or `NAME @ git+URL`; only a folder or a git "
        "repository can be editable, and pip's options go under `requirements`, `indexes` and `find_links`");
  if (given("pip")) set_editable_repositories_aside(request);
  if (given("conda"))
    request.conda = read_packages(
        map["conda"], is_conda_spec,
        "write one name per item, with a version if you like, as in ffmpeg=6 or CHANNEL::ffmpeg");
  const std::string rule_fix = "write a name and its versions, as in numpy<2";
  if (given("overrides")) request.overrides = read_packages(map["overrides"], is_version_rule, rule_fix);
  if (given("constraints"))
    request.constraints = read_packages(map["constraints"], is_version_rule, rule_fix);
  if (given("indexes")) read_indexes(map["indexes"], request);
  if (given("find_links"))
    request.find_links = read_addresses(map["find_links"], is_index_address, address_fix);
  if (given("pypi")) request.without_pypi = lower(trim(map["pypi"].text())) == "none" || !map["pypi"].flag();
  if (given("from_pypi")) request.from_pypi = read_names(map["from_pypi"], true);
  if (given("hashes")) read_hashes(map["hashes"], request);
  if (given("channels")) read_channels(map["channels"], request);
  if (given("as_of")) {
    request.as_of = parse_date(map["as_of"].text());
    if (!request.as_of && lower(trim(map["as_of"].text())) != "none")
      throw map["as_of"].error(fmt::format("`{}` is not a date", map["as_of"].text()),
                               "write it as in 2022-06-01");
  }
}

std::vector<std::pair<std::string, std::string>> later_package_keys(const Request& request) {
  Strings bound;
  for (const auto& [name, address] : request.index_of) bound.push_back(name + " " + redact(address));
  Strings switches;
  for (const auto& [package, own] : request.build_switches)
    switches.push_back(redact(package) + "\t" + join(own, "\t"));
  std::vector<std::pair<std::string, std::string>> keys{
      {"overrides", join(request.overrides, "\n")},
      {"constraints", join(request.constraints, "\n")},
      {"as_of", request.as_of ? format_date(*request.as_of) : ""},
      {"indexes", redact(join(request.indexes, "\n"))},
      {"find_links", redact(join(request.find_links, "\n"))},
      {"channels", redact(join(request.channels, "\n"))},
      {"bound", join(bound, "\n")},
      {"pypi", request.without_pypi ? "none" : ""},
      {"from_pypi", join(request.from_pypi, "\n")},
      {"build_switches", join(switches, "\n")}};
  std::erase_if(keys, [](const auto& key) { return key.second.empty(); });
  return keys;
}

bool is_excluded(const Request& request, const std::string& name) {
  const auto overrides = parse_requirements(request.overrides);
  return std::ranges::count(overrides, name, &Requirement::name) > 0 &&
         std::ranges::all_of(
             overrides, [&](const Requirement& each) { return each.name != name || each.marker == never; });
}

Strings addresses_in(const Manifest& manifest) {
  Strings addresses;
  for (const Request& row : manifest.rows) {
    for (const Strings* list : {&row.indexes, &row.find_links}) append(addresses, *list);
    for (const auto& each : row.index_of) addresses.push_back(each.second);
    for (const std::string& channel : all_channels(row)) {
      if (!has(addresses, channel)) addresses.push_back(channel);
    }
    for (const Requirement& requirement : parse_requirements(row.pip)) {
      if (const auto location = parse_location(requirement.location)) addresses.push_back(location->address);
    }
  }
  return addresses;
}

Strings all_channels(const Request& request) {
  Strings channels = request.channels;
  for (const std::string& spec : request.conda) {
    const std::string channel = conda_channel(spec);
    if (!channel.empty() && lower(channel) != "conda-forge" && !has(channels, channel))
      channels.push_back(channel);
  }
  return channels;
}

}  // namespace envforge::manifest
