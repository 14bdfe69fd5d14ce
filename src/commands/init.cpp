#include <fmt/format.h>

#include "cli/options.h"
#include "locking/no_stack.h"
#include "model/stack.h"
#include "os/disk.h"
#include "util/resources.h"
#include "workspace/hosts.h"
#include "workspace/manifests.h"
#include "workspace/names.h"
#include "workspace/site_hosts.h"
#include "workspace/workspace.h"

namespace envforge::cli {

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

Exit init(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  const plan::Matrix& matrix = workspace.matrix();
  const fs::path path = arguments.get("MANIFEST").empty() ? default_manifest : arguments.get("MANIFEST");
  std::string framework = arguments.get("--framework");
  if (framework.empty()) framework = matrix.libraries.default_library().id;
  if (VersionSpec::parse(path.string()))
    throw bad_input(
        fmt::format("`{}` looks like a version, but envforge expects the manifest's path in that place",
                    path.string()),
        fmt::format("put it in quotes with the framework, as in --framework \"{} {}\"", framework,
                    path.string()));
  if (present(path))
    throw bad_input(fmt::format("{} exists already", path.string()), "edit it, or give another path");
  std::string name = choose_name(arguments.get("--name"), real_path(path).parent_path().filename());
  if (arguments.get("--name").empty()) name = free_name(workspace.home(), path, name);

  const manifest::Manifest draft = manifest::parse_manifest(
      fmt::format("{{name: x, framework: {}}}", yaml::quote(framework)), "--framework", matrix.vocabulary());
  const plan::Plan plan = require_plan(matrix, draft,
                                       choose_hosts(with_site_hosts(workspace, read_host_options(arguments)),
                                                    matrix, workspace.machine().host));
  // If a lab's hosts get several releases, the oldest is the most likely to serve all of them.
  const Stack stack = std::ranges::min(plan.choices(), {}, [](const Choice& choice) {
                        return choice.stack.framework().version;
                      }).stack;

  disk::write_new(path, fill_template(name, matrix.libraries, plan.hosts[0], stack));
  terminal.show(plan.hosts[0].findings);
  terminal.print(fmt::format("Wrote {}: {}\nNext: envforge create{}\n", path.string(), stack.summary(),
                             arguments.has("MANIFEST") ? " " + typed_path(path.string()) : ""));
  return Exit::done;
}

}  // namespace

Command init_command() {
  const Options own{
      {"--framework", Option::Kind::value,
       "{frameworks} or none (default: {framework}); a version may follow", "NAME"},
      {"--name", Option::Kind::value, "The environment's name (default: that of the folder)", "NAME"}};
  return {"init", "Write a commented manifest that fits this machine",
          "envforge init --framework {framework}", manifest_option() + own + host_options(), init};
}

}  // namespace envforge::cli
