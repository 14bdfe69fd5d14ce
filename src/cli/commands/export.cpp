#include "cli/options.h"
#include "cli/output/document.h"

namespace envforge::cli {

namespace {

Exit export_environment(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  const std::string format = arguments.get("--format", arguments.get(output_option, "-"));
  deliver(export_environment(workspace, arguments.get("NAME"), format), arguments, terminal);
  return Exit::done;
}

}  // namespace

Command export_command() {
  const Options own{{"--format", Option::Kind::value,
                     "The default is by the output's name, or else requirements",
                     "requirements|conda|docker|apptainer"}};
  return {"export", "Write requirements.txt, environment.yml, a Dockerfile or an Apptainer definition",
          "envforge export vision -o environment.yml", name_option() + own + output_options(),
          export_environment};
}

}  // namespace envforge::cli
