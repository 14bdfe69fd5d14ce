#include "cli/output/document.h"

#include "cli/options.h"
#include "cli/output/render.h"

namespace envforge::cli {

Options output_options() {
  return Options{{output_option, Option::Kind::value, "Write to this file instead of printing", "FILE"},
                 {"--force", Option::Kind::flag, "Replace that file if it exists"}} +
         json_option();
}

std::string output_file(const Arguments& arguments) {
  return arguments.get(output_option, "-");
}

void deliver(const Document& document, const Arguments& arguments, Terminal& terminal) {
  const std::string file = output_file(arguments);
  if (file != "-") {
    save_document(document, file, arguments.has("--force"));
    terminal.note("Wrote " + file);
  }
  if (arguments.has("--json")) {
    terminal.print(
        check::format_json({{"ok", true}, {"text", document.text}, {"not_carried", document.left_out}}));
    return;
  }
  if (file == "-") terminal.print_unwrapped(document.text);
  if (!document.left_out.empty()) terminal.note("Left out:\n  " + join(document.left_out, "\n  "));
}

}  // namespace envforge::cli
