#include "cli/options.h"
#include "cli/output/render.h"
#include "pipeline/checking.h"
#include "pipeline/nearest.h"

namespace envforge::cli {

namespace {

Exit run_checks(const Arguments& arguments, pipeline::Workspace& workspace, Terminal& terminal) {
  const bool is_foreign = arguments.has("--cuda-home");
  if (is_foreign ? arguments.has("NAME") : arguments.has("--python")) {
    throw bad_input("say what to check: an environment, or another CUDA",
                    "write `envforge check NAME`, or `envforge check --cuda-home DIR [--python EXE]`");
  }
  const pipeline::Checked checked = pipeline::check_installation(
      workspace, {is_foreign ? "" : pipeline::name_or_nearest(workspace, arguments.get("NAME")),
                  arguments.all("--cuda-home"), arguments.get("--python"), read_host_options(arguments),
                  read_check_options(arguments)});
  terminal.print(arguments.has("--json") ? check::format_json(checked.json) : format_report(checked.report));
  return exit_for_check(checked.report.ok());
}

}  // namespace

Command check_command() {
  const Options own{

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
