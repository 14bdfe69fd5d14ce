#include "commands/matrix.h"

#include <fmt/format.h>

#include "cli/options.h"
#include "cli/output/render.h"

namespace envforge::cli {

namespace {

Exit show_matrix(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  Json json = Json::object();
  Strings texts;
  for (const auto& [name, table] : matrix_tables(workspace, arguments.get("TABLE"), arguments.get("FILTER"),
                                                 read_host_options(arguments))) {
    json[name] = Json::array();
    for (std::size_t i = 1; i < table.size(); ++i) {
      Json& row = json[name].emplace_back();
      for (std::size_t column = 0; column < table[0].size(); ++column)
        row[table[0][column]] = text_or_null(table[i][column]);
    }
    texts.push_back(table.size() > 1 ? format_table(table) : fmt::format("No row of {} matches.\n", name));
  }
  terminal.print(arguments.has("--json") ? check::format_json(json) : join(texts, "\n"));
  return Exit::done;
}

}  // namespace

Command matrix_command() {
  const Options own{{"TABLE", Option::Kind::value, "cuda, cudnn, {frameworks} or gpus (default: all)"},
                    {"FILTER", Option::Kind::value, "A version or range; for gpus, part of a name"}};
  return {"matrix", "Show the version tables, or the rows that fit a given GPU and driver",
          "envforge matrix {framework} '>=2.7' --gpu 'GTX 1080 Ti'", own + host_options() + json_option(),
          show_matrix};
}

}  // namespace envforge::cli
