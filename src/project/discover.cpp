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

using Candidates = std::vector<std::pair<std::string, std::string>>;

constexpr const char* named_by_readme = "the README names it";

/// The files that may list dependencies, best first, each with the reason to take it.
Candidates candidates_in(const fs::path& folder, const Names& names) {
  Strings paths;
  for (const std::string& name : names_in(folder)) {
    paths.push_back(name);
    if (!names.listed("dependency_folders", lower(name)) || !is_folder(folder / name)) continue;
    for (const std::string& inner : names_in(folder / name)) paths.push_back(name + "/" + inner);
  }
  Candidates candidates;
  for (const yaml::Node& row : names["dependency_files"].items()) {
    const RE2 pattern(row["pattern"].text());
    for (const std::string& path : paths) {
      const bool is_new =
          std::ranges::find(candidates, path, &Candidates::value_type::first) == candidates.end();
      if (is_new && RE2::FullMatch(lower(path), pattern) && is_file(folder / path))
        candidates.emplace_back(path, row["reason"].text());
    }
  }
  return candidates;
}

/// Those that the README names come first, in the same order among themselves.
Candidates with_named_first(Candidates candidates, const fs::path& folder, const Readme& readme) {
  for (const std::string& written : readme.dependency_files()) {
    const std::string path = fs::path(written).lexically_normal();
    if (!is_contained_path(path) || !is_file(folder / path) ||
        RE2::PartialMatch(lower(path), R"((^|[^a-z])(dev|tests?|docs?|lint|cpu|mac\w*|win\w*)[^a-z])"))
      continue;
    auto known = std::ranges::find(candidates, path, &Candidates::value_type::first);
    if (known == candidates.end()) known = candidates.emplace(candidates.end(), path, "");
    known->second = named_by_readme;
  }
  std::stable_partition(candidates.begin(), candidates.end(),
                        [](const auto& each) { return each.second == named_by_readme; });
  return candidates;
}

Candidates one_folder_down(const fs::path& folder, const Names& names) {
  Candidates candidates;
  for (const std::string& name : names_in(folder)) {
    if (name.starts_with('.') || names.listed("side_folders", lower(name)) || !is_folder(folder / name) ||
        !may_list(folder / name))
      continue;
    for (const auto& [path, reason] : candidates_in(folder / name, names))
      candidates.emplace_back(name + "/" + path, reason);
  }
  return candidates;
}

Candidates notebooks_in(const fs::path& folder) {
  Candidates candidates;
  for (const std::string& name : names_in(folder)) {
    if (name.ends_with(".ipynb") && candidates.size() < 20) candidates.emplace_back(name, "");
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
  found.build_switches.insert(docker.build_switches.begin(), docker.build_switches.end());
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

bool lists_packages(const ReadFile& file) {
  return file.found.has_packages();
}

void read_candidates(const Candidates& candidates, const fs::path& folder, const Strings& extras,
                     std::vector<ReadFile>& files, Strings& unreadable) {
  for (const auto& [path, reason] : candidates) {
    try {
      files.push_back({path, reason,
                       read_dependency_file(read_input(folder / path, "dependency file", 16U << 20U),
                                            folder / path, extras)});
    } catch (const UnusablePlace& error) {
      // A lesser file would list the same packages without their place.
      if (std::ranges::none_of(files, lists_packages)) throw;
      unreadable.emplace_back(error.what());
    } catch (const Error& error) {
      unreadable.emplace_back(error.what());
    }
  }
}

/// The tag of an image says what the authors happened to use, and the project's files say what it needs.
void take_image_as_preference(const Libraries& libraries, Dependencies& found) {
  const BaseImage image = std::exchange(found.image, {found.image.package, "", "", "", ""});
  const Library* library = libraries.in_package(image.package);
  for (const auto& [part, version] :
       {std::pair{library != nullptr ? library->id : "", Version::leading(image.version)},
        {"cuda", Version::leading(image.cuda).first(2)},
        {"python", Version::leading(image.python).first(2)}}) {
    if (!part.empty() && !version.empty()) found.preferred[part] = version;
  }
}

std::string python_version_file(const fs::path& folder) {
  const Version version = Version::leading(trim(try_read_file(folder / ".python-version").value_or("")));
  return version.size() < 2 ? "" : "==" + version.first(2).text() + ".*";
}

}  // namespace

Discovered discover(const fs::path& folder, const Readme& readme, const Strings& extras,
                    const Libraries& libraries) {
  const Names names;
  std::vector<ReadFile> files;
  Strings unreadable;
  read_candidates(with_named_first(candidates_in(folder, names), folder, readme), folder, extras, files,
                  unreadable);
  if (std::ranges::none_of(files, lists_packages) && !readme.file.empty()) {
    ReadFile& commands = files.emplace_back(ReadFile{readme.file, "", {}});
    read_install_commands(readme, folder, commands.found);
    follow_folders(commands.found);
    commands.found.places.end_install({});
  }
  if (std::ranges::none_of(files, lists_packages))
    read_candidates(notebooks_in(folder), folder, extras, files, unreadable);
  if (std::ranges::none_of(files, lists_packages))
    read_candidates(one_folder_down(folder, names), folder, extras, files, unreadable);
  const auto first = std::ranges::find_if(files, lists_packages);
  if (first == files.end()) {
    Discovered nothing;
    nothing.dependencies.left = unreadable;
    for (const ReadFile& file : files) {
      append(nothing.dependencies.left, file.found.left);
      if (nothing.dependencies.python.empty()) nothing.dependencies.python = file.found.python;
    }
    if (const std::string pinned = python_version_file(folder); !pinned.empty())
      nothing.dependencies.python = pinned;
    // A teammate may yet add the first package to it.
    if (!files.empty() && !files[0].reason.empty()) nothing.file_to_follow = files[0].path;
    return nothing;
  }
  const auto with_framework = std::ranges::find_if(files, [&](const ReadFile& file) {
    return !is_dockerfile(file) && !file.reason.empty() && has_framework(file.found, libraries) &&
           (first->reason != named_by_readme || file.reason == named_by_readme);
  });
  const ReadFile& taken = with_framework == files.end() ? *first : *with_framework;
  const std::string reason =
      &taken != &*first ? "it names the framework, and " + first->path + " does not" : taken.reason;
  const bool is_alone = std::ranges::count_if(files, lists_packages) == 1;
  Discovered result{taken.found,
                    is_dockerfile(taken) || taken.path == readme.file ? "" : taken.path,
                    taken.path,
                    {fmt::format("Reading {}, because {}", taken.path,
                                 is_alone || reason.empty() ? "it lists the packages" : reason)}};
  Dependencies& found = result.dependencies;
  append(found.left, unreadable);
  if (const std::string pinned = python_version_file(folder); !pinned.empty()) found.python = pinned;

  bool wants_dockerfile = !is_dockerfile(taken);
  for (const ReadFile& other : files) {
    if (&other == &taken) continue;
    if (found.python.empty()) found.python = other.found.python;
    if (found.tasks.empty()) found.tasks = other.found.tasks;
    // An export of a lock, or a list that a Dockerfile installs, seldom says which index its packages are on.
    if (!other.found.places.empty() &&
        (is_dockerfile(other) || lower(other.path) == "pyproject.toml" || lower(other.path) == "pipfile")) {
      found.places.merge(other.found.places);
      result.explanation.push_back("From " + other.path + ", also taking the indexes");
    }
    if (is_dockerfile(other) && std::exchange(wants_dockerfile, false)) {
      add_from_dockerfile(other.found, libraries, found);
      result.explanation.push_back(
          fmt::format("From {}, also taking the base image, the framework and the variables", other.path));
    } else if (has({"pyproject.toml", "pixi.toml"}, lower(other.path)) &&
               lower(taken.path).ends_with(".lock")) {
      result.explanation.push_back("From " + other.path +
                                   ", also taking the list of packages that the project asks for");
    } else if (lists_packages(other)) {
      found.leave(other.path,
                  fmt::format("envforge read {} instead; to use this file, give it to `envforge import`",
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
    result.explanation.push_back(fmt::format("From {}, also taking the indexes", name));
  }
  take_image_as_preference(libraries, found);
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
