#include "project/discover.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "project/formats.h"
#include "project/pip_reader.h"
#include "project/uv_settings.h"
#include "util/encoding.h"
#include "util/toml_file.h"

namespace envforge::project {

namespace {

struct ReadFile {
  std::string path;  ///< relative to the project
  std::string reason;
  Dependencies found;
};

/// The files that may list dependencies, best first, each with the reason to take it.
std::vector<std::pair<std::string, std::string>> candidates_in(const fs::path& folder, const Names& names) {
  Strings paths;
  for (const std::string& name : names_in(folder)) {
    paths.push_back(name);
    if (!names.listed("dependency_folders", lower(name)) || !is_folder(folder / name)) continue;
    for (const std::string& inner : names_in(folder / name)) paths.push_back(name + "/" + inner);
  }
  std::vector<std::pair<std::string, std::string>> candidates;
  for (const yaml::Node& row : names["dependency_files"].items()) {
    const RE2 pattern(row["pattern"].text());
    for (const std::string& path : paths) {
      const bool is_new = std::ranges::find(candidates, path, [](const auto& each) { return each.first; }) ==
                          candidates.end();
      if (is_new && RE2::FullMatch(lower(path), pattern) && is_file(folder / path))
        candidates.emplace_back(path, row["reason"].text());
    }
  }
  return candidates;
}

bool is_dockerfile(const ReadFile& file) {
  return contains(lower(file.path), "dockerfile");
}

bool has_framework(const Dependencies& found, const Libraries& libraries) {
  const auto is_framework = [&](const std::string& name) {
    return libraries.named(name) != nullptr || libraries.in_package(name) != nullptr ||
           libraries.needed_by(name) != nullptr;
  };
  return std::ranges::any_of(found.pip, is_framework, &manifest::Requirement::name) ||
         std::ranges::any_of(found.conda, is_framework, manifest::conda_name);
}

/// A Dockerfile often has what a requirements file leaves open: the framework's release, its CUDA and Python.
void add_from_dockerfile(const Dependencies& docker, const Libraries& libraries, Dependencies& found) {
  found.image = docker.image;
  found.variables.insert(docker.variables.begin(), docker.variables.end());
  if (found.index_cuda.empty()) found.index_cuda = docker.index_cuda;
  Strings others;
  for (const manifest::Requirement& requirement : docker.pip) {
    const auto own = std::ranges::find(found.pip, requirement.name, &manifest::Requirement::name);
    if (own != found.pip.end() && (*own == requirement || !own->versions.empty() || !own->location.empty()))
      continue;
    if (own != found.pip.end() || libraries.in_package(requirement.name) != nullptr ||
        libraries.needed_by(requirement.name) != nullptr) {
      found.pip.push_back(requirement);
    } else if (requirement.location.empty() && !has({"pip", "setuptools", "wheel"}, requirement.name)) {
      others.push_back(requirement.text());
    }
  }
  append(others, docker.conda);
  if (!others.empty())
    found.left.push_back(join(others, ", ") +
                         ": only the Dockerfile installs these; import that file to have them");
}

/// The project is installed if that needs no build script for locking, or if its code cannot be imported
/// otherwise.
void add_project_itself(const fs::path& folder, Discovered& result) {
  Dependencies& found = result.dependencies;
  if (std::ranges::any_of(found.pip,
                          [&](const manifest::Requirement& each) { return each.location == folder; }))
    return;
  const fs::path file = folder / "pyproject.toml";
  yaml::Node root;
  try {
    if (is_file(file))
      root = parse_toml(decode_foreign_text(read_file(file), "pyproject.toml"), "pyproject.toml");
  } catch (const Error&) {
    // It has been named as unreadable already.
  }
  const bool has_backend = !root["build-system"].empty() &&
                           root["tool"]["poetry"]["package-mode"].text() != "false" &&
                           root["tool"]["uv"]["package"].text() != "false";
  if (!has_backend && !is_file(folder / "setup.py")) return;
  const bool is_static =
      has_backend && !root["project"]["version"].empty() && root["project"]["dynamic"].items().empty();
  if (is_static || is_folder(folder / "src")) {
    found.add_requirement("-e .", folder);
    follow_folders(found);
    found.places.end_install({});
    result.explanation.emplace_back("The project is a package, so it is installed too, as `-e .`");
  } else {
    found.leave(
        "the project itself",
        "its scripts run from its folder as they are; add `-e .` to `pip` to import it from elsewhere");
  }
}

std::string python_version_file(const fs::path& folder) {
  const Version version = Version::leading(trim(try_read_file(folder / ".python-version").value_or("")));
  return version.size() < 2 ? "" : "==" + version.first(2).text() + ".*";
}

}  // namespace

Discovered discover(const fs::path& folder, const Strings& extras, const Libraries& libraries) {
  std::vector<ReadFile> files;
  Strings unreadable;
  for (const auto& [path, reason] : candidates_in(folder, Names())) {
    try {
      files.push_back({path, reason,
                       read_dependency_file(read_input(folder / path, "dependency file", 16U << 20U),
                                            folder / path, extras)});
    } catch (const UnusablePlace& error) {
      // A lesser file would list the same packages without their place.
      if (std::ranges::none_of(files, [](const ReadFile& file) { return file.found.has_packages(); })) throw;
      unreadable.emplace_back(error.what());
    } catch (const Error& error) {
      unreadable.emplace_back(error.what());
    }
  }
  const auto lists_packages = [](const ReadFile& file) { return file.found.has_packages(); };
  const auto first = std::ranges::find_if(files, lists_packages);
  if (first == files.end()) {
    for (const ReadFile& file : files) append(unreadable, file.found.left);
    throw bad_input(
        fmt::format("{} has no envforge.yaml, and no file that lists its packages{}", folder.string(),
                    unreadable.empty() ? "" : ":\n" + last_lines(join(unreadable, "\n"), 8)),
        "give `envforge import` the file or the install commands that its README names, or start with "
        "`envforge init`");
  }
  const auto with_framework = std::ranges::find_if(files, [&](const ReadFile& file) {
    return !is_dockerfile(file) && !file.reason.empty() && has_framework(file.found, libraries);
  });
  const ReadFile& taken = with_framework == files.end() ? *first : *with_framework;
  const std::string reason =
      &taken != &*first ? "it names the framework, and " + first->path + " does not" : taken.reason;
  const bool is_alone = std::ranges::count_if(files, lists_packages) == 1;
  Discovered result{taken.found,
                    {fmt::format("Took {}, because {}", taken.path,
                                 is_alone || reason.empty() ? "it lists the packages" : reason)}};
  Dependencies& found = result.dependencies;
  append(found.left, unreadable);
  if (const std::string pinned = python_version_file(folder); !pinned.empty()) found.python = pinned;

  bool wants_dockerfile = !is_dockerfile(taken);
  for (const ReadFile& other : files) {
    if (&other == &taken) continue;
    if (found.python.empty()) found.python = other.found.python;
    // An export of a lock, or a list that a Dockerfile installs, seldom says which index its packages are on.
    if (!other.found.places.empty() &&
        (is_dockerfile(other) || lower(other.path) == "pyproject.toml" || lower(other.path) == "pipfile")) {
      found.places.merge(other.found.places);
      result.explanation.push_back("From " + other.path + ", took the indexes");
    }
    if (is_dockerfile(other) && std::exchange(wants_dockerfile, false)) {
      add_from_dockerfile(other.found, libraries, found);
      result.explanation.push_back(
          fmt::format("From {}, took the base image, the framework and the variables", other.path));
    } else if (lower(other.path) == "pyproject.toml" && lower(taken.path).ends_with(".lock")) {
      result.explanation.push_back("From " + other.path + ", took which packages the project asks for");
    } else if (lists_packages(other)) {
      found.leave(other.path, fmt::format("{} was taken in its place; to use it, run `envforge import` on it",
                                          taken.path));
    }
  }
  for (const char* name : {"pip.conf", "pip.ini"}) {
    if (!is_file(folder / name)) continue;
    Dependencies settings;
    read_pip_settings(folder / name, settings);
    settings.places.end_install(found.pip);
    settings.leave_credentials();
    found.places.merge(settings.places);
    append(found.left, settings.left);
    result.explanation.push_back(fmt::format("From {}, took the indexes", name));
  }
  add_project_itself(folder, result);
  return result;
}

std::optional<Date> last_commit_date(const fs::path& folder, Environ env) {
  const fs::path git = find_program("git", env);
  if (git.empty()) return std::nullopt;
  std::erase_if(env, [](const auto& variable) { return has({"GIT_DIR", "GIT_WORK_TREE"}, variable.first); });
  // Unlike `git log`, this reads no setting of the repository that could run a program.
  Strings arguments{git, "rev-list", "--max-count=1", "--format=%ci", "HEAD", "--"};
  if (!present(folder / ".git")) arguments.emplace_back(".");
  const Strings fields = words(run({arguments, env, folder, std::chrono::seconds(10)}).out);
  return fields.size() > 2 ? parse_date(fields[2]) : std::nullopt;
}

}  // namespace envforge::project
