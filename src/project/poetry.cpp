#include "project/poetry.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "manifest/marker.h"

namespace envforge::project {

namespace {

using yaml::Node;

/// The version that ^ or ~ stays below: `version` with its part number `part` raised.
std::string upper_bound(const Version& version, std::size_t part) {
  return (part == 0 ? "" : version.first(part).text() + ".") + std::to_string(version[part] + 1);
}

std::string clause_for_pip(const std::string& clause) {
  if (clause == "*") return "";
  if (is_digit(clause[0]) || clause[0] == 'v') return "==" + clause;
  if (clause[0] == '=' && !clause.starts_with("==")) return "=" + clause;
  const Version version = Version::leading(clause.substr(1));
  if (version.empty() || (clause[0] != '^' && clause[0] != '~')) return clause;
  std::size_t part = clause[0] == '~' ? std::min<std::size_t>(1, version.size() - 1) : 0;
  while (clause[0] == '^' && part + 1 < version.size() && version[part] == 0) ++part;
  // pip allows a build such as +cu118 only after ==.
  return fmt::format(">={},<{}", clause.substr(1, clause.find('+') - 1), upper_bound(version, part));
}

std::string versions_for_pip(const std::string& name, std::string text, Dependencies& found) {
  if (const Strings alternatives = words(text, "|"); alternatives.size() > 1) {
    found.leave(name + " " + text, "pip has no `or`, so only the last alternative is imported");
    text = alternatives.back();
  }
  RE2::GlobalReplace(&text, "([<>=!~^]) +", R"(\1)");
  Strings clauses;
  for (const std::string& clause : words(text, ", ")) append(clauses, words(clause_for_pip(clause)));
  return join(clauses, ",");
}

std::string marker_in(const Node& table, Dependencies& found) {
  std::string marker = table["markers"].text();
  for (const std::string& clause : words(versions_for_pip("python", table["python"].text(), found), ",")) {
    const auto start = std::min(clause.find_first_not_of("<>=!~"), clause.size());
    const char* variable =
        Version::leading(clause.substr(start)).size() > 2 ? "python_full_version" : "python_version";
    marker = manifest::both_markers(
        marker, fmt::format("{} {} '{}'", variable, clause.substr(0, start), clause.substr(start)));
  }
  if (!table["platform"].empty())
    marker = manifest::both_markers(marker, fmt::format("sys_platform == '{}'", table["platform"].text()));
  for (const char* variable :
       {"sys_platform", "platform_system", "os_name", "platform_machine", "python_version"}) {
    if (!table[variable].empty())
      marker = manifest::both_markers(marker, variable + (" " + table[variable].text()));
  }
  return marker;
}

void add_entry(const std::string& name, const Node& entry, const fs::path& folder, Dependencies& found) {
  if (entry.kind != Node::Kind::map)
    return found.add_requirement(name + versions_for_pip(name, entry.text(), found), folder);
  manifest::Requirement requirement{name, entry["extras"].texts()};
  requirement.location = location_in(entry);
  if (requirement.location.empty())
    requirement.versions = versions_for_pip(name, entry["version"].text(), found);
  requirement.editable = !entry["path"].empty() && (entry["develop"].flag() || entry["editable"].flag());
  requirement.marker = marker_in(entry, found);
  const std::size_t before = found.pip.size();
  found.add_requirement(requirement.text(), folder);
  if (found.pip.size() > before) found.add_hashes(found.pip.back(), entry["hashes"].texts());
}

/// An optional package is taken only if it is among `chosen`.
void add_table(const Node& table, const Strings& chosen, const fs::path& folder, Dependencies& found) {
  for (const Node& package : table.entries()) {
    if (lower(package.key) == "python") continue;
    const std::vector<Node> entries =
        package.kind == Node::Kind::list ? package.children : std::vector{package};
    for (const Node& entry : entries) {
      const bool is_optional = entry.kind == Node::Kind::map && entry["optional"].flag();
      if (!is_optional || has(chosen, manifest::package_name(package.key)))
        add_entry(package.key, entry, folder, found);
    }
  }
}

/// Notes that the files offer this extra or group, and says whether it was asked for.
bool offer(const std::string& name, const Strings& extras, Dependencies& found) {
  found.extras.push_back(manifest::package_name(name));
  return has(extras, found.extras.back());
}

/// `key` is the one with which a package names one of the sources.
void bind_packages(const Node& table, const char* key, const Node& sources, const fs::path& folder,
                   Dependencies& found) {
  for (const Node& package : table.entries()) {
    for (const Node& entry : package.kind == Node::Kind::list ? package.children : std::vector{package}) {
      if (entry.kind != Node::Kind::map || entry[key].empty()) continue;
      const std::string name = lower(entry[key].text());
      const auto list = sources.items();
      const auto source =
          std::ranges::find(list, name, [](const Node& each) { return lower(each["name"].text()); });
      if (source != list.end() && !source->get()["url"].empty()) {
        found.bind(package.key, source->get()["url"].text(), folder);
      } else if (name != "pypi") {
        throw UnusablePlace(
            entry.error(fmt::format("{} is to come from the source `{}`, which the project does not describe",
                                    package.key, name),
                        "add that source to the file"));
      }
    }
  }
}

/// Pipenv asks only the first source for a package that names none. Its older releases asked them all, so one
/// that no package names is searched too. Call this once the packages have been read.
void read_pipenv_sources(const Node& sources, const fs::path& folder, Dependencies& found) {
  bool is_first = true;
  for (const Node& source : sources.items()) {
    const std::string& address = source["url"].text();
    const auto is_bound_to_it = [&](const auto& package) {
      return redact(package.second) == redact(address);
    };
    if (address.empty()) continue;
    if (std::exchange(is_first, false)) {
      found.replace_pypi(address, folder);
    } else if (std::ranges::none_of(found.places.bound(), is_bound_to_it)) {
      found.add_index(address, folder);
    }
  }
}

void add_pipenv_table(const Node& table, const Node& sources, const fs::path& folder, Dependencies& found) {
  add_table(table, {}, folder, found);
  // With one source there is nothing to choose.
  if (sources.items().size() < 2) return;
  // The first source needs no binding, and a lock names it for nearly every package.
  Node others = table;
  std::erase_if(others.children, [&](const Node& entry) {
    return entry.kind == Node::Kind::map && entry["index"].text() == sources.items()[0].get()["name"].text();
  });
  bind_packages(others, "index", sources, folder, found);
}

void read_pipenv_python(const Node& requires_table, Dependencies& found) {
  const std::string& full = requires_table["python_full_version"].text();
  const std::string& version = full.empty() ? requires_table["python_version"].text() : full;
  if (!version.empty()) found.python = is_digit(version[0]) ? "==" + version + ".*" : version;
}

}  // namespace

std::string location_in(const Node& table) {
  std::string location = table["path"].text() + table["url"].text() + table["file"].text();
  if (!table["git"].empty()) {
    const std::string revision =
        table["rev"].text() + table["tag"].text() + table["branch"].text() + table["ref"].text();
    location = (table["git"].text().starts_with("git+") ? "" : "git+") + table["git"].text() +
               (revision.empty() ? "" : "@" + revision);
  }
  return location.empty() || table["subdirectory"].empty()
             ? location
             : location + "#subdirectory=" + table["subdirectory"].text();
}

void read_poetry_sources(const Node& poetry, const fs::path& folder, Dependencies& found) {
  for (const Node& source : poetry["source"].items()) {
    const std::string priority = lower(source["priority"].text());
    if (priority == "explicit") continue;
    if (source["url"].empty()) {
      found.places.name_pypi();
    } else if (has({"supplemental", "secondary"}, priority) || source["secondary"].flag()) {
      found.add_index(source["url"].text(), folder);
    } else {
      found.replace_pypi(source["url"].text(), folder);
    }
  }
  bind_packages(poetry["dependencies"], "source", poetry["source"], folder, found);
}

void read_poetry(const Node& poetry, const Strings& extras, const fs::path& folder, Dependencies& found) {
  if (found.name.empty()) found.name = poetry["name"].text();
  if (const Node& python = poetry["dependencies"]["python"]; !python.empty())
    found.python = versions_for_pip("python", python.text(), found);
  read_poetry_sources(poetry, folder, found);
  const auto add_group = [&](const Node& table, const Strings& chosen) {
    add_table(table, chosen, folder, found);
    bind_packages(table, "source", poetry["source"], folder, found);
  };
  Strings chosen;
  for (const Node& extra : poetry["extras"].entries()) {
    if (!offer(extra.key, extras, found)) continue;
    for (const std::string& name : extra.texts()) chosen.push_back(manifest::package_name(name));
  }
  add_table(poetry["dependencies"], chosen, folder, found);
  if (!poetry["dev-dependencies"].entries().empty() && offer("dev", extras, found))
    add_group(poetry["dev-dependencies"], chosen);
  for (const Node& group : poetry["group"].entries()) {
    if (lower(group.key) == "main" || offer(group.key, extras, found))
      add_group(group["dependencies"], chosen);
  }
}

void read_pipfile(const Node& root, const Strings& extras, const fs::path& folder, Dependencies& found) {
  read_pipenv_python(root["requires"], found);
  for (const Node& table : root.entries()) {
    const std::string key = lower(table.key);
    if (has({"source", "requires", "pipenv", "scripts"}, key) || table.entries().empty()) continue;
    if (key == "packages" || offer(key == "dev-packages" ? "dev" : key, extras, found))
      add_pipenv_table(table, root["source"], folder, found);
  }
  read_pipenv_sources(root["source"], folder, found);
}

void read_pipfile_lock(const Node& root, const Strings& extras, const fs::path& folder, Dependencies& found) {
  read_pipenv_python(root["_meta"]["requires"], found);
  add_pipenv_table(root["default"], root["_meta"]["sources"], folder, found);
  if (!root["develop"].entries().empty() && offer("dev", extras, found))
    add_pipenv_table(root["develop"], root["_meta"]["sources"], folder, found);
  read_pipenv_sources(root["_meta"]["sources"], folder, found);
}

}  // namespace envforge::project
