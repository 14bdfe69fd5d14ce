#include "cli/output/document.h"

#include "cli/inputs.h"
#include "cli/output/render.h"
#include "os/disk.h"

namespace envforge::cli {

Options output_options() {
  return Options{{output_option, Option::Kind::value, "Write this file, not the standard output", "FILE"},
                 {"--force", Option::Kind::flag, "Replace that file if it exists"}} +
         json_option();
}

void deliver(const std::string& text, const Strings& left, const Arguments& arguments, Terminal& terminal) {
  const std::string file = arguments.get(output_option, "-");
  if (file != "-") {
    if (present(file) && try_read_file(file) != text && !arguments.has("--force"))
      throw bad_input(file + " exists already", "give another path, or --force to replace it");
    disk::replace_file(real_path(file), text);
    terminal.note("Wrote " + file);
  }
  if (arguments.has("--json")) {
    terminal.print(check::format_json({{"ok", true}, {"text", text}, {"not_carried", left}}));
    return;
  }
  if (file == "-") terminal.print(text);
  if (!left.empty()) terminal.note("Not carried:\n  " + join(left, "\n  "));
}

}  // namespace envforge::cli
