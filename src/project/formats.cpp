#include "project/formats.h"

#include <re2/re2.h>

#include "project/cog.h"
#include "project/commands.h"
#include "project/conda_files.h"
#include "project/dockerfile.h"
#include "project/inline_metadata.h"
#include "project/lock_files.h"
#include "project/notebooks.h"
#include "project/pixi.h"
#include "project/poetry.h"
#include "project/pylock_file.h"
#include "project/pyproject.h"
#include "project/readme.h"
#include "project/script_words.h"
#include "project/setup_files.h"
#include "project/uv_settings.h"
#include "util/encoding.h"
#include "util/toml_file.h"

namespace envforge::project {

namespace {

enum class Format {
  requirements,
  package_list,
  commands,
  environment,
  dockerfile,
  toml,
  pipfile_lock,
  setup_cfg,
  setup_py,
  pixi_lock,
  cog,
  notebook,
  script,
  readme
};

bool has_line(const std::string& text, const std::string& pattern) {
  return RE2::PartialMatch(text, "(?im)^(?:" + pattern + ")");
}

Format format_of(const std::string& text, const fs::path& file) {
  const std::string name = lower(file.filename().string());
  if (name.ends_with(".md") || name.ends_with(".rst") || name.ends_with(".markdown")) return Format::readme;
  if (name.ends_with(".ipynb") || (trim(text).starts_with('{') && contains(text, "\"cell_type\"")))
    return Format::notebook;
  // Documents quote such blocks too, and a setup.py has its own list.
  if ((name.ends_with(".py") || !contains(name, ".")) && name != "setup.py" &&
      inline_metadata(text, file.string()))
    return Format::script;
  if (name == "pixi.lock" || (has_line(text, "environments:") && has_line(text, "packages:")))
    return Format::pixi_lock;
  if (is_cog_file(text)) return Format::cog;
  if (has_line(text, "lock-version *=")) return Format::toml;
  if (trim(text).starts_with('{') && contains(text, "\"_meta\"")) return Format::pipfile_lock;
  // uv's lock may have a table called options too.
  if (has_line(text, R"(\[\[package\]\])")) return Format::toml;
  if (name.ends_with(".cfg") || (!name.ends_with(".toml") && has_line(text, R"(\[options[\].])")))
    return Format::setup_cfg;
  if (name.ends_with(".toml") || name.ends_with("pipfile") ||
      has_line(
          text,
          R"(\[(project[\].]|workspace\]|tool\.|packages\]|build-system\]|dependency-groups\]|\[package\]|\[source\]))"))
    return Format::toml;
  if (name.ends_with(".py") || has_line(text, "(from|import) (setuptools|distutils)[ .\n]"))
    return Format::setup_py;
  if (name.ends_with(".yml") || name.ends_with(".yaml") || has_line(text, "dependencies *:"))
    return Format::environment;
  const Strings lines = logical_lines(text);
  const bool starts_as_dockerfile =
      !lines.empty() && RE2::FullMatch(lines[0], R"((?i)from (--\S+ )?\S+( as \S+)?|arg \w+(=.*)?)");
  if (contains(name, "dockerfile") || contains(name, "containerfile") || starts_as_dockerfile)
    return Format::dockerfile;
  if (has_install_command(text)) return Format::commands;
  return is_package_list(text) ? Format::package_list : Format::requirements;
}

void read_toml(const std::string& text, const fs::path& file, const Strings& extras, Dependencies& found) {
  const fs::path folder = absolute_path(file).parent_path();
  const yaml::Node root = parse_toml(text, file.string());
  if (!root["lock-version"].empty()) {
    read_pylock(root, folder, found);
  } else if (is_pixi_manifest(root)) {
    read_pixi(root, extras, folder, found);
  } else if (root["package"].kind == yaml::Node::Kind::list) {
    const fs::path pyproject = find_file(folder, "pyproject.toml");
    if (const auto project = pyproject.empty() ? std::nullopt : read_included(pyproject, found))
      read_pyproject(parse_toml(*project, pyproject.string()), extras, folder, found);
    read_lock_file(root, extras, folder, found);
  } else if (root.find("packages") != nullptr || root.find("dev-packages") != nullptr) {
    read_pipfile(root, extras, folder, found);
  } else {
    read_pyproject(root, extras, folder, found);
  }
}

/// Files such as requirements/base.txt and docker/Dockerfile are used from the folder above.
fs::path project_root(const fs::path& folder) {
  return has({"requirements", "docker", ".devcontainer"}, lower(folder.filename().string()))
             ? folder.parent_path()
             : folder;
}

}  // namespace

Dependencies read_dependency_file(std::string_view bytes, const fs::path& file, const Strings& extras,
                                  bool as_released) {
  const std::string text = decode_foreign_text(bytes, file.string());
  const fs::path folder = absolute_path(file).lexically_normal().parent_path();
  Dependencies found;
  found.reads_as_released = as_released;
  const Format format = format_of(text, file);
  switch (format) {
    case Format::requirements: PipReader(found, project_root(folder)).read_text(text, folder); break;
    case Format::package_list: read_package_list(text, folder, found); break;
    case Format::environment: read_environment_file(text, file, found); break;
    case Format::dockerfile: read_dockerfile(text, project_root(folder), found); break;
    case Format::toml: read_toml(text, file, extras, found); break;
    case Format::pipfile_lock:
      read_pipfile_lock(yaml::parse(text, file.string()), extras, folder, found);
      break;
    case Format::setup_cfg: read_setup_cfg(text, extras, folder, found); break;
    case Format::setup_py: read_setup_py(text, extras, folder, found); break;
    case Format::pixi_lock: read_pixi_lock(yaml::parse(text, file.string()), folder, found); break;
    case Format::cog: read_cog(yaml::parse(text, file.string()), folder, found); break;
    case Format::notebook: read_notebook(text, file, found); break;
    case Format::script:
      read_inline_metadata(inline_metadata(text, file.string()).value_or(""), file, found);
      break;
    case Format::readme: read_install_commands(parse_readme(file.filename(), text), folder, found); break;
    case Format::commands: {
      CommandReader reader(found, folder);
      for (const std::string& line : logical_lines(text)) reader.read_line(line);
    }
  }
  follow_folders(found);
  // Each of a script's commands has been an install of its own.
  found.places.end_install(format == Format::dockerfile || format == Format::commands ||
                                   format == Format::notebook || format == Format::cog ||
                                   format == Format::readme
                               ? manifest::Requirements()
                               : found.pip);
  return found;
}

bool is_dependency_file(std::string_view bytes, const fs::path& file) {
  const std::string name = lower(file.filename().string());
  const std::string text = decode_foreign_text(bytes, file.string());
  if (has_line(text, "dependencies *:") || is_cog_file(text) || name == "pixi.lock" ||
      name.ends_with(".ipynb"))
    return true;
  // A manifest may have any name.
  if (name.ends_with(".yaml") || name.ends_with(".yml") || has_line(text, R"([ {]*"?name"? *:)"))
    return false;
  return RE2::FullMatch(
      name,
      R"(.*\.(txt|in|md|rst|toml|cfg|py|sh|bat)|.*(pipfile|dockerfile|containerfile).*|(uv|poetry)\.lock)");
}

fs::path find_file(const fs::path& folder, const std::string& lower_case_name) {
  for (const std::string& name : names_in(folder)) {
    if (lower(name) == lower_case_name) return folder / name;
  }
  return {};
}

}  // namespace envforge::project
