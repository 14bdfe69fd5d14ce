#include "commands/init.h"

#include <fmt/format.h>

#include "locking/no_stack.h"
#include "os/disk.h"
#include "util/resources.h"
#include "workspace/manifests.h"
#include "workspace/names.h"

namespace envforge {

namespace {

std::string fill_template(const std::string& name, const Libraries& libraries, const plan::HostPlan& plan,
                          const Stack& stack) {
  const auto choice = [](std::string_view key, const Version& version) {
    return version.empty() ? fmt::format("# {}: \"3.12\"", key)
                           : fmt::format("# {}: \"{}\"", key, version.text());
  };
  std::string text(resource("templates/manifest.yaml"));
  text = replace_all(text, "@FRAMEWORK@",
                     stack.framework().id.empty() ? "# framework: " + libraries.default_library().id
                                                  : fmt::format("framework: {} {}", stack.framework().id,
                                                                stack.framework().version.text()));
  text = replace_all(text, "@PYTHON@", choice("python", stack.python));
  text = replace_all(text, "@CUDA@", choice("cuda", stack.cuda));
  text = replace_all(text, "@CUDNN@", choice("cudnn", stack.cudnn));
  text = replace_all(text, "@NAME@", yaml::quote(name));
  return replace_all(text, "@HOST@", join(words(printable(plan.host.summary())), " "));
}

}  // namespace

Initialised init(Workspace& workspace, const InitOptions& options) {
  const fs::path path = options.manifest.empty() ? default_manifest : options.manifest;
  if (VersionSpec::parse(path.string()) && !path.empty())
    throw bad_input(
        fmt::format("`{}` looks like a version, but stands where the manifest's path does", path.string()),
        fmt::format(
            "put it in quotes with the framework, as in --framework \"{} {}\"",
            options.framework.empty() ? workspace.matrix().libraries.default_library().id : options.framework,
            path.string()));
  if (present(path))
    throw bad_input(fmt::format("{} exists already", path.string()), "edit it, or give another path");
  const plan::Matrix& matrix = workspace.matrix();
  std::string name = choose_name(options.name, real_path(path).parent_path().filename());
  if (options.name.empty()) name = free_name(workspace.home(), path, name);

  const std::string framework =
      options.framework.empty() ? matrix.libraries.default_library().id : options.framework;
  const manifest::Manifest draft = manifest::parse_manifest(
      fmt::format("{{name: x, framework: {}}}", yaml::quote(framework)), "--framework", matrix.vocabulary());
  const plan::Plan plan =
      require_plan(matrix, draft, choose_hosts(options.hosts, matrix, workspace.machine().host));
  // If a lab's hosts get several releases, the oldest is the most likely to serve all of them.
  const Stack stack = std::ranges::min(plan.choices(), {}, [](const Choice& choice) {
                        return choice.stack.framework().version;
                      }).stack;

  disk::write_new(path, fill_template(name, matrix.libraries, plan.hosts[0], stack));
  return {path, stack, plan.hosts[0].findings};
}

}  // namespace envforge
