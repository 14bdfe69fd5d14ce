#include "commands/check.h"

#include <fmt/format.h>

#include "cli/options.h"
#include "cli/output/render.h"
#include "sync/nearest.h"

namespace envforge::cli {

namespace {

check::Options read_depth(const Arguments& arguments) {
  check::Options options = read_check_options(arguments);
  if (!arguments.has("--deep")) {
    if (arguments.has("--part") || arguments.has("--load"))
      throw bad_input("--part and --load belong to the deep check", "add --deep");
    return options;
  }
  check::DeepOptions& deep = options.deep.emplace();
  deep.parts = words(lower(join(arguments.all("--part"), ",")), ", ");
  for (const std::string& part : deep.parts) {
    if (!has(check::deep_part_names(), part))
      throw bad_input(fmt::format("the deep check has no part `{}`", part),
                      suggest(part, check::deep_part_names()));
  }
  deep.load = std::chrono::seconds(arguments.number("--load", static_cast<unsigned>(deep.load.count())));
  if (deep.load.count() == 0)
    throw bad_input("--load must be one second or more",
                    "to leave the load out, name the other parts with --part");
  return options;
}

Exit run_checks(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  const bool is_foreign = arguments.has("--cuda-home");
  if (is_foreign ? arguments.has("NAME") : arguments.has("--python")) {
    throw bad_input("say what to check: an environment, or another CUDA",
                    "write `envforge check NAME`, or `envforge check --cuda-home DIR [--python EXE]`");
  }
  const Checked checked =
      check_installation(workspace, {is_foreign ? "" : name_or_nearest(workspace, arguments.get("NAME")),
                                     arguments.all("--cuda-home"), arguments.get("--python"),
                                     read_host_options(arguments), read_depth(arguments)});
  terminal.print(arguments.has("--json") ? check::format_json(checked.json) : format_report(checked.report));
  return exit_for_check(checked.report.ok());
}

}  // namespace

Command check_command() {
  const Options own{
      {"--deep", Option::Kind::flag,
       "Also test lower precisions, the math libraries, compilers, memory, links and a long load"},
      {"--part", Option::Kind::values, "With --deep, run only this part; repeatable", "PART"},
      {"--load", Option::Kind::value, "With --deep, the length of the load (default: 60)", "SECONDS"},

      {"--cuda-home", Option::Kind::values, "Check a CUDA that envforge did not install; repeatable", "DIR"},
      {"--python", Option::Kind::value, "With --cuda-home, check this interpreter's frameworks too", "EXE"},
      {"--gpu", Option::Kind::values, "Also say whether the libraries have code for this GPU; repeatable",
       "GPU"},
      {"--host", Option::Kind::values, "The same, for the GPUs in a host file; repeatable", "FILE"},
      {"--driver", Option::Kind::value, "Accepted beside --gpu; only this machine's driver is ever tested",
       "VERSION"}};
  return {"check", "Test an environment by training in it, and say what is wrong",
          "envforge check vision --require-gpu",
          optional_name_option() + own + check_options() + json_option(), run_checks};
}

}  // namespace envforge::cli
