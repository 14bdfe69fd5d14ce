#include "project/pixi.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "manifest/location.h"
#include "model/platform.h"
#include "project/conda_files.h"
#include "project/formats.h"
#include "project/pixi_tasks.h"
#include "project/poetry.h"
#include "project/pyproject.h"
#include "util/toml_file.h"

namespace envforge::project {

namespace {

using yaml::Node;

/// Projects often keep the framework in a feature, and have one environment for the GPU and one for the CPU.
const Node* environment_for_gpu(const Node& environments) {
  const Node* chosen = environments.find("default");
  for (const Node& each : environments.entries()) {
    if (has({"gpu", "cuda"}, lower(each.key))) return &each;
    if (RE2::FullMatch(lower(each.key), R"((gpu|cuda|cu)[-_]?[0-9][-0-9]*)")) chosen = &each;
  }
  return chosen;
}

void add_channels(const Node& list, const fs::path& folder, Dependencies& found) {
  for (const Node& channel : list.items())
    found.add_channel((channel.kind == Node::Kind::map ? channel["channel"] : channel).text(), folder);
}

void add_conda_package(const Node& entry, const fs::path& folder, Dependencies& found) {
  const bool is_table = entry.kind == Node::Kind::map;
  if (is_table && !location_in(entry).empty())
    return found.leave(entry.key, "only pixi can build a conda package from its source");
  if (is_table && !entry["build"].empty())
    found.leave(entry.key + "'s build " + entry["build"].text(),
                "only the name and the version are imported");
  const std::string version = replace_all((is_table ? entry["version"] : entry).text(), " ", "");
  const std::string channel = is_table && !entry["channel"].empty() ? entry["channel"].text() + "::" : "";
  found.add_conda(channel + entry.key +
                      (version.empty() || version == "*" ? "" : (is_digit(version[0]) ? "=" : "") + version),
                  folder);
}

void add_pypi_package(const Node& entry, const fs::path& folder, Dependencies& found) {
  const bool is_table = entry.kind == Node::Kind::map;
  manifest::Requirement requirement{entry.key};
  const std::string version = (is_table ? entry["version"] : entry).text();
  if (version != "*") requirement.versions = (!version.empty() && is_digit(version[0]) ? "==" : "") + version;
  if (is_table) {
    requirement.extras = entry["extras"].texts();
    requirement.location = location_in(entry);
    requirement.editable = entry["editable"].flag();
    if (!entry["index"].empty()) found.bind(entry.key, entry["index"].text(), folder);
  }
  found.add_requirement(requirement.text(), folder);
}

/// The names under which a manifest speaks of the usual platform. Of several that it has made up, those with
/// CUDA count.
Strings platform_names(const Node& workspace) {
  Strings plain;
  Strings with_cuda;
  for (const Node& each : workspace["platforms"].items()) {
    if (each.kind == Node::Kind::map && each["platform"].text() == Platform().name())
      (each["cuda"].empty() ? plain : with_cuda).push_back(each["name"].text());
  }
  Strings names{"unix", "linux", Platform().name()};
  append(names, with_cuda.empty() ? plain : with_cuda);
  return names;
}

void read_feature(const Node& feature, const Strings& platforms, const fs::path& folder,
                  Dependencies& found) {
  add_channels(feature["channels"], folder, found);
  const Node& options = feature["pypi-options"];
  if (!options["index-url"].empty()) found.replace_pypi(options["index-url"].text(), folder);
  for (const std::string& address : options["extra-index-urls"].texts()) found.add_index(address, folder);
  for (const Node& links : options["find-links"].items())
    found.add_find_links(links["url"].text() + links["path"].text(), folder);
  std::vector<const Node*> tables{&feature};
  for (const Node& target : feature["target"].entries()) {
    const RE2 pattern(replace_all(RE2::QuoteMeta(target.key), "\\*", ".*"));
    if (std::ranges::any_of(platforms,
                            [&](const std::string& name) { return RE2::FullMatch(name, pattern); }))
      tables.push_back(&target);
  }
  for (const Node* table : tables) {
    for (const Node& entry : (*table)["dependencies"].entries()) add_conda_package(entry, folder, found);
    for (const Node& entry : (*table)["pypi-dependencies"].entries()) add_pypi_package(entry, folder, found);
    add_pixi_tasks((*table)["tasks"], found);
    for (const Node& variable : (*table)["activation"]["env"].entries())
      found.add_variable(variable.key, variable.text());
    for (const std::string& script : (*table)["activation"]["scripts"].texts())
      found.leave(script, "activation scripts are not run; put its variables under `env`");
  }
}

/// The manifest gets the form that pip reads too.
std::string as_pip_writes(const std::string& place) {
  if (place.starts_with("direct+")) return place.substr(7);
  const auto git = manifest::parse_location(place);
  if (!git || git->kind != manifest::Location::Kind::git || git->revision.empty()) return place;
  return "git+" + git->address + "@" + git->revision +
         (git->subdirectory.empty() ? "" : "#subdirectory=" + git->subdirectory);
}

void read_manifest_beside(const fs::path& folder, Dependencies& found) {
  const fs::path own = find_file(folder, "pixi.toml");
  const fs::path file = own.empty() ? find_file(folder, "pyproject.toml") : own;
  if (const auto text = file.empty() ? std::nullopt : read_included(file, found))
    (own.empty() ? read_pyproject : read_pixi)(parse_toml(*text, file.string()), {}, folder, found);
}

/// With a manifest, only the packages that it names are pinned. The rest are what conda's own builds have
/// needed.
void pin_conda_package(const std::string& address, bool is_listed_elsewhere, const fs::path& folder,
                       Dependencies& found) {
  std::string name;
  std::string version;
  if (!RE2::FullMatch(address, R"(.*/([^/]+)-([^-/]+)-[^-/]+\.(?:conda|tar\.bz2))", &name, &version)) return;
  if (!is_listed_elsewhere) return read_package_list("@explicit\n" + address, folder, found);
  for (std::string& spec : found.conda) {
    if (manifest::conda_name(manifest::without_channel(spec)) != name) continue;
    const std::string channel = manifest::conda_channel(spec);
    spec = fmt::format("{}{}={}", channel.empty() ? "" : channel + "::", name,
                       name == "python" ? Version::leading(version).first(2).text() : version);
  }
}

}  // namespace

bool is_pixi_manifest(const Node& root) {
  return root["tool"].empty() &&
         (root["workspace"].find("channels") != nullptr || root["project"].find("channels") != nullptr);
}

void read_pixi(const Node& root, const Strings& extras, const fs::path& folder, Dependencies& found) {
  const Node& workspace = root["workspace"].empty() ? root["project"] : root["workspace"];
  if (found.name.empty()) found.name = workspace["name"].text();
  add_channels(workspace["channels"], folder, found);
  Strings features = extras;
  const Node* environment = environment_for_gpu(root["environments"]);
  const bool is_table = environment != nullptr && environment->kind == Node::Kind::map;
  if (environment != nullptr)
    append(features, (is_table ? (*environment)["features"] : *environment).texts());
  if (!is_table || !(*environment)["no-default-feature"].flag())
    read_feature(root, platform_names(workspace), folder, found);
  for (const Node& feature : root["feature"].entries()) {
    const std::string name = manifest::package_name(feature.key);
    if (has(features, feature.key) || has(features, name))
      read_feature(feature, platform_names(workspace), folder, found);
    if (!has(features, feature.key) || has(extras, name)) found.extras.push_back(name);
  }
  leave_unrunnable_tasks(found);
}

void read_pixi_lock(const Node& root, const fs::path& folder, Dependencies& found) {
  read_manifest_beside(folder, found);
  const bool has_manifest = found.has_packages();
  const Node& environments = root["environments"];
  const Node* environment = environment_for_gpu(environments);
  if (environment == nullptr && !environments.entries().empty()) environment = &environments.entries()[0];
  const Node* packages = nullptr;
  for (const Node& platform :
       environment == nullptr ? root["environments"].entries() : (*environment)["packages"].entries()) {
    if ((platform.key.starts_with(Platform().name()) && contains(platform.key, "cuda")) ||
        (packages == nullptr && platform.key.starts_with(Platform().name())))
      packages = &platform;
  }
  if (packages == nullptr)
    return found.leave("the versions in pixi.lock", "it has none for " + Platform().name());
  std::map<std::string, const Node*> from_pypi;
  for (const Node& package : root["packages"].items())
    from_pypi[package["pypi"].text() + package["url"].text()] = &package;
  for (const Node& item : packages->items()) {
    if (!item["conda"].empty()) pin_conda_package(item["conda"].text(), has_manifest, folder, found);
    const std::string& place = item["pypi"].text();
    if (place.empty() || !from_pypi.contains(place)) continue;
    const std::string& name = (*from_pypi.at(place))["name"].text();
    const std::string pin = name + "==" + (*from_pypi.at(place))["version"].text();
    const bool is_from_index = place.starts_with("http");
    if (!has_manifest)
      found.add_requirement(is_from_index ? pin : name + " @ " + as_pip_writes(place), folder);
    if (has_manifest && is_from_index) found.add_constraint(pin);
    for (manifest::Requirement& asked : found.pip) {
      if (has_manifest && asked.name == manifest::package_name(name) && place.starts_with("git+"))
        asked.location = as_pip_writes(place);
    }
    // The lock names the servers of its indexes, and a package from one of those must not be looked for on
    // PyPI.
    for (const std::string& index : has_manifest ? Strings() : (*environment)["indexes"].texts())
      found.add_index(index, folder);
  }
}

}  // namespace envforge::project
