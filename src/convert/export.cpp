#include "convert/export.h"

#include <fmt/format.h>

#include "convert/python_packages.h"
#include "manifest/package_keys.h"
#include "manifest/requirement.h"
#include "util/resources.h"
#include "util/secrets.h"
#include "util/url.h"
#include "util/yaml.h"

namespace envforge::convert {
namespace {

/// It is empty for a folder and a repository.
std::string hash_of(const Package& package) {
  if (const auto* local = std::get_if<LocalPath>(&package.origin)) return local->sha256;
  if (const auto* remote = std::get_if<UrlFile>(&package.origin)) return remote->sha256;
  return package.is_direct() ? "" : package.file().sha256;
}

Strings names_without_hash(const Exportable& source) {
  Strings names;
  for (const Package& package : python_packages_of(source.entry)) {
    if (hash_of(package).empty() && !source.by_hand.contains(package.name)) names.push_back(package.name);
  }
  for (const auto& [name, requirement] : source.by_hand) {
    if (!requirement.empty()) names.push_back(name);
  }
  for (const Package& package : shared_with_conda(source)) names.push_back(package.name);
  return names;
}

Strings requirements_of(const Exportable& source, bool with_hashes, Strings& left) {
  append(left, left_of_builds(source));
  std::map<std::string, std::string> lines = source.by_hand;
  for (const Packages* group : {&source.entry.cuda, &source.entry.python}) {
    for (const Package& p : *group) {
      if (p.is_python())
        lines.emplace(p.name, p.requirement() + (with_hashes ? " --hash=sha256:" + hash_of(p) : ""));
      if (std::holds_alternative<LocalPath>(p.origin))
        left.push_back(fmt::format("{} is beside the manifest, so use this file in that folder", p.name));
      if (!p.is_from(Registry::library_index)) continue;
      // A build for the CPU may be of a library that is not in the stack.
      const auto library = std::ranges::find(source.libraries, p.file().index, &Library::id);
      left.push_back(fmt::format("{} {} is on {}'s own index, which pip must be given", p.name, p.version,
                                 library == source.libraries.end() ? p.name : library->title));
    }
  }
  Strings requirements;
  const manifest::Request& request = request_of(source);
  Strings indexes = request.indexes;
  for (const auto& bound : request.index_of) {
    if (!has(indexes, bound.second)) indexes.push_back(bound.second);
  }
  if (request.without_pypi && indexes.empty()) requirements.emplace_back("--no-index");
  for (const std::string& index : indexes)
    requirements.push_back(
        (request.without_pypi && requirements.empty() ? "--index-url " : "--extra-index-url ") + index);
  for (const std::string& page : request.find_links) requirements.push_back("--find-links " + page);
  if (request.names_indexes() && !request.without_pypi && !with_hashes)
    left.emplace_back(
        "which index each package is from. pip may take a different package of the same name and version "
        "from PyPI; uv does not");
  for (const auto& entry : lines) {
    if (!entry.second.empty()) requirements.push_back(join(words(redact(entry.second)), " "));
  }
  return requirements;
}

/// One quoted word to a line, so that no line of the text can end the instruction or start a section. Linux
/// limits a command to 128 KiB, so a long text takes several.
Strings commands_to_write(std::string_view text, const std::string& path) {
  Strings commands;
  for (const std::string& line : split(text.substr(0, text.size() - (text.ends_with('\n') ? 1 : 0)), '\n')) {
    if (commands.empty() || commands.back().size() > 60'000) commands.emplace_back("printf '%s\\n' \\\n");
    commands.back() += "      '" + replace_all(line, "'", R"('\'')") + "' \\\n";
  }
  for (std::size_t i = 0; i < commands.size(); ++i) commands[i] += (i == 0 ? "      > " : "      >> ") + path;
  return commands;
}

/// Each file is named, since a whole folder may hold secrets and ignored files. A Dockerfile gets a line for
/// each folder.
std::string lines_to_copy(const std::set<std::string>& paths, const std::string& recipe, Strings& left) {
  std::string lines;
  StringMap folders;
  for (const std::string& path : paths) {
    if (has({"envforge.yaml", "envforge.lock", recipe}, path) ||
        (path.starts_with("envforge-") && path.ends_with(".tar.gz")))
      continue;
    if (!made_of(path, "/._-+")) {
      left.push_back(path + " has a name that a recipe cannot copy");
    } else if (recipe == "Dockerfile") {
      folders[path.substr(0, path.rfind('/') + 1)] += fmt::format(" ./{} \\\n    ", path);
    } else {
      lines += fmt::format("    {0} /opt/envforge/manifest/{0}\n", path);
    }
  }
  for (const auto& [folder, files] : folders) lines += fmt::format("COPY{} ./{}\n", files, folder);
  return lines;
}

Exported container(const Exportable& source, const std::string& file) {
  if (source.entry.platform.is_windows())
    throw bad_input(fmt::format("{} is for Windows, and an image runs Linux", source.name),
                    "create it from the same manifest on Linux or under WSL2, and export that");
  Exported exported;
  for (const auto& entry : source.by_hand)
    exported.left.push_back(entry.first + " was changed by hand, and the image follows the lock");
  for (const std::string& address : manifest::addresses_in(source.manifest)) {
    if (!has_scheme(address) && !has(request_of(source).channels, address) &&
        (source.project_paths.empty() || has(request_of(source).indexes, address) ||
         has(request_of(source).find_links, address)))
      exported.left.push_back(
          address + " is not in the image; add a line that copies it in before `envforge create` runs");
  }
  Strings commands = commands_to_write(source.manifest.text, "envforge.yaml");
  append(commands, commands_to_write(lock::format_lock({manifest::digest(source.manifest), {source.entry}}),
                                     "envforge.lock"));
  const std::string steps = join(commands, file == "Dockerfile" ? "\nRUN " : "\n    ");
  exported.text = replace_all(replace_all(resource("templates/export/" + file), "@NAME@", source.name),
                              "@STACK@", source.entry.choice.stack.summary());
  exported.text = replace_all(exported.text, "@PROCESSOR@", source.entry.platform.processor_name());
  // Whoever exports the environment has consented to its builds already.
  const bool builds =
      !source.manifest.steps.empty() || std::ranges::any_of(source.entry.python, &Package::is_source);
  exported.text = replace_all(exported.text, "@CONSENT@", builds ? " --allow-build" : "");
  exported.text =
      replace_all(exported.text, "@COPY@\n", lines_to_copy(source.project_paths, file, exported.left));
  exported.text = replace_all(exported.text, "@WRITE@", steps);
  return exported;
}

}  // namespace

Exported to_requirements(const Exportable& source) {
  Exported exported;
  exported.text = fmt::format("# {}: {}\n", source.name, source.entry.choice.stack.summary());
  const Strings unhashed = names_without_hash(source);
  if (unhashed.empty())
    exported.text +=
        fmt::format("# The hashes are for Python {} on {}. Install with: pip install --no-deps -r FILE\n",
                    source.entry.python_series().text(), source.entry.platform.name());
  else
    exported.left.push_back(
        fmt::format("the hashes, because pip needs one for every package and {} has none. --format pylock "
                    "keeps the hashes",
                    join_with_or(unhashed)));
  for (const std::string& requirement : requirements_of(source, unhashed.empty(), exported.left))
    exported.text += requirement + "\n";
  for (const Package& shared : shared_with_conda(source)) exported.text += shared.requirement() + "\n";
  append(exported.left, left_by_pip(source));
  return exported;
}

Exported to_environment_yml(const Exportable& source) {
  const Stack& stack = source.entry.choice.stack;
  Exported exported;
  const Strings requirements = requirements_of(source, false, exported.left);
  Strings specs = request_of(source).conda;
  for (const Package& p : source.entry.interpreter) {
    if (p.name == "python") specs.insert(specs.begin(), {"python=" + p.version, "pip"});
  }
  for (const Package& p : source.entry.cuda) {
    if (p.is_from(Registry::conda_forge)) specs.push_back(p.name + "=" + p.version);
    if (!p.is_from(Registry::nvidia)) continue;
    const std::string spec = p.name == "cudnn" ? "cudnn=" + stack.cudnn.first(2).text()
                                               : (stack.cuda[0] < 12 ? "cudatoolkit=" : "cuda-libraries=") +
                                                     stack.cuda.first(2).text();
    if (has(specs, spec)) continue;
    specs.push_back(spec);
    exported.left.push_back(spec + " takes the place of NVIDIA's own archives");
  }
  std::string& text = exported.text;
  Strings channels = request_of(source).channels;
  channels.insert(channels.end() - std::ssize(request_of(source).later_channels), "conda-forge");
  channels.emplace_back("nodefaults");
  for (const Package& shared : shared_with_conda(source)) specs.push_back(shared.name + "=" + shared.version);
  text = fmt::format("# {}\nname: {}\nchannels: {}\ndependencies:\n", stack.summary(),
                     yaml::quote(source.name), yaml::flow_list(channels));
  for (const std::string& spec : specs) text += "  - " + yaml::quote(spec) + "\n";
  if (!requirements.empty()) text += "  - pip:\n";
  for (const std::string& requirement : requirements) text += "      - " + yaml::quote(requirement) + "\n";
  std::string variables;
  for (const auto& [name, value] : request_of(source).env) {
    if (contains(value, "${prefix}") || name == "PATH" || name == "LD_LIBRARY_PATH") {
      exported.left.push_back(name + ", because conda can neither expand ${prefix} nor add to a path");
    } else {
      variables += fmt::format("  {}: {}\n", name, yaml::quote(value));
    }
  }
  if (!variables.empty()) text += "variables:\n" + variables;
  if (!stack.forward_compat.empty())
    exported.left.emplace_back(
        "the choice of libcuda: put $CONDA_PREFIX/cuda-compat first on LD_LIBRARY_PATH, but only on a "
        "machine whose driver is too old");
  if (!source.entry.toolchain.empty() || !source.manifest.steps.empty())
    exported.left.emplace_back("the host compiler and the build steps");
  for (const Library& library : source.libraries) {
    if (library.needs_library_path)
      exported.left.push_back(fmt::format(
          "LD_LIBRARY_PATH and XLA_FLAGS, which {} may need and conda does not set", library.title));
  }
  return exported;
}

Exported to_dockerfile(const Exportable& source) {
  return container(source, "Dockerfile");
}

Exported to_apptainer(const Exportable& source) {
  return container(source, "apptainer.def");
}

}  // namespace envforge::convert
