#include "convert/export.h"

#include <fmt/format.h>

#include "util/encoding.h"
#include "util/resources.h"
#include "util/yaml.h"

namespace envforge::convert {
namespace {

const manifest::Request& request_of(const Exportable& source) {
  return source.manifest.rows.at(source.entry.choice.row);
}

Strings requirements_of(const Exportable& source, Strings& left) {
  std::map<std::string, std::string> lines = source.by_hand;
  for (const Packages* group : {&source.entry.cuda, &source.entry.python}) {
    for (const Package& p : *group) {
      if (p.is_python()) lines.emplace(p.name, p.name + "==" + p.version);
      if (p.is_from(Registry::library_index))
        left.push_back(fmt::format("{} {} is on {}'s own index, which pip must be given", p.name, p.version,
                                   std::ranges::find(source.libraries, p.file().index, &Library::id)->title));
    }
  }
  Strings requirements;
  for (const auto& entry : lines) {
    if (!entry.second.empty()) requirements.push_back(join(words(redact(entry.second)), " "));
  }
  return requirements;
}

/// One quoted word to a line, so that no line of the text can end the instruction or start a section.
std::string write_file(std::string_view text, std::string_view path) {
  std::string command = "printf '%s\\n' \\\n";
  for (const std::string& line : split(text.substr(0, text.size() - (text.ends_with('\n') ? 1 : 0)), '\n'))
    command += "      '" + replace_all(line, "'", R"('\'')") + "' \\\n";
  return command + "      > " + std::string(path);
}

Exported container(const Exportable& source, const std::string& file) {
  Exported exported;
  for (const auto& entry : source.by_hand)
    exported.left.push_back(entry.first + " was changed by hand, and the image follows the lock");
  const std::string steps = fmt::format(
      "{}\n{}{}", write_file(decode_text(source.manifest.text, "the manifest"), "envforge.yaml"),
      file == "Dockerfile" ? "RUN " : "    ",
      write_file(lock::format_lock({manifest::digest(source.manifest), {source.entry}}), "envforge.lock"));
  exported.text = replace_all(replace_all(resource("templates/export/" + file), "@NAME@", source.name),
                              "@STACK@", source.entry.choice.stack.summary());
  exported.text = replace_all(exported.text, "@WRITE@", steps);
  return exported;
}

}  // namespace

Exported to_requirements(const Exportable& source) {
  Exported exported;
  exported.text = fmt::format("# {}: {}\n", source.name, source.entry.choice.stack.summary());
  for (const std::string& requirement : requirements_of(source, exported.left))
    exported.text += requirement + "\n";
  Strings others = request_of(source).conda;
  for (const Package& package : source.entry.cuda) {
    if (!package.is_python()) others.push_back(package.name);
  }
  if (!others.empty())
    exported.left.push_back("pip cannot install these, which --format conda includes: " + join(others, ", "));
  if (!request_of(source).env.empty()) exported.left.emplace_back("the manifest's variables");
  return exported;
}

Exported to_environment_yml(const Exportable& source) {
  const Stack& stack = source.entry.choice.stack;
  Exported exported;
  const Strings requirements = requirements_of(source, exported.left);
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
    exported.left.push_back(spec + "  takes the place of  NVIDIA's own archives");
  }
  std::string& text = exported.text;
  text = fmt::format("# {}\nname: {}\nchannels: [conda-forge, nodefaults]\ndependencies:\n", stack.summary(),
                     yaml::quote(source.name));
  for (const std::string& spec : specs) text += "  - " + yaml::quote(spec) + "\n";
  if (!requirements.empty()) text += "  - pip:\n";
  for (const std::string& requirement : requirements) text += "      - " + yaml::quote(requirement) + "\n";
  std::string variables;
  for (const auto& [name, value] : request_of(source).env) {
    if (contains(value, "${prefix}") || name.ends_with("PATH")) {
      exported.left.push_back(name + ", as conda can neither expand ${prefix} nor add to a path");
    } else {
      variables += fmt::format("  {}: {}\n", name, yaml::quote(value));
    }
  }
  if (!variables.empty()) text += "variables:\n" + variables;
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
