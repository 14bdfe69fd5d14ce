#include <fmt/format.h>

#include "cli/inputs.h"
#include "cli/output/render.h"
#include "manifest/requirement.h"
#include "os/disk.h"
#include "pipeline/locking.h"
#include "util/resources.h"

namespace envforge::cli {
namespace {

std::string fill(const std::string& name, const plan::HostPlan& plan, const plan::Stack& stack) {
  const auto choice = [](std::string_view key, const Version& version) {
    return version.empty() ? fmt::format("# {}: \"3.12\"", key)
                           : fmt::format("# {}: \"{}\"", key, version.text());
  };
  std::string text(resource("templates/manifest.yaml"));
  text = replace_all(text, "@FRAMEWORK@",
                     stack.framework.empty()
                         ? "# framework: pytorch"
                         : fmt::format("framework: {} {}", stack.framework, stack.framework_version.text()));
  text = replace_all(text, "@PYTHON@", choice("python", stack.python));
  text = replace_all(text, "@CUDA@", choice("cuda", stack.cuda));
  text = replace_all(text, "@CUDNN@", choice("cudnn", stack.cudnn));
  text = replace_all(text, "@NAME@", yaml::quote(name));
  return replace_all(text, "@HOST@", join(words(printable(plan.host.summary())), " "));
}

Exit init(const Arguments& arguments, const Environ& env, Terminal& terminal) {
  const fs::path path = arguments.get("MANIFEST", "envforge.yaml");
  if (present(path))
    throw bad_input(fmt::format("{} exists already", path.string()), "edit it, or give another path");
  const plan::Matrix matrix = load_matrix(env);
  const std::string name =
      arguments.get("--name", manifest::name_from(real_path(path).parent_path().filename()));
  if (!manifest::is_valid_name(name))
    throw bad_input(fmt::format("`{}` cannot name an environment", name), std::string(manifest::name_rule));
  const std::string draft =
      fmt::format("{{name: x, framework: {}}}", yaml::quote(arguments.get("--framework", "pytorch")));
  const manifest::Manifest request = manifest::parse_manifest(draft, "--framework", {});
  const plan::Plan plan =
      plan::make_plan(matrix, request, choose_hosts(arguments, matrix, detect_machine(env, matrix).host));
  if (!plan.ok()) throw pipeline::NoStack(plan);
  // The oldest of a lab's releases is the one most likely to serve all of it.
  const plan::Stack stack = std::ranges::min(plan.choices(), {}, [](const plan::Choice& choice) {
                              return choice.stack.framework_version;
                            }).stack;
  disk::write_new(path, fill(name, plan.hosts[0], stack));
  report_findings(plan.hosts[0].findings, terminal);
  terminal.print(fmt::format("Wrote {}: {}\nNext: envforge create{}\n", path.string(), stack.summary(),
                             arguments.has("MANIFEST") ? " " + shell_quote(path.string()) : ""));
  return Exit::done;
}

}  // namespace

Command init_command() {
  const Options own{
      {"--framework", Option::Kind::value,
       "pytorch (the default), tensorflow, jax or none; a version may follow", "NAME"},
      {"--name", Option::Kind::value, "The environment's name (default: that of the folder)", "NAME"}};
  return {"init", "Write a commented manifest that fits this machine", "envforge init --framework tensorflow",
          manifest_option() + own + host_options(), init};
}

}  // namespace envforge::cli
