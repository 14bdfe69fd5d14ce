#include <fmt/format.h>

#include "cli/options.h"
#include "cli/output/render.h"
#include "plan/candidates.h"
#include "plan/ranking.h"
#include "workspace/hosts.h"
#include "workspace/workspace.h"

namespace envforge::cli {

namespace {

struct MatrixTable {
  std::string name;
  std::vector<Strings> rows;  ///< the first is the heading
};

/// The first row is the heading.
using Table = std::vector<Strings>;

/// Keeps the rows that match a version, and that are part of some stack for the described host.
class Filter {
 public:
  Filter(const plan::Matrix& matrix, VersionSpec versions, std::vector<host::Host> hosts)
      : matrix_(matrix), versions_(std::move(versions)), hosts_(std::move(hosts)) {}

  [[nodiscard]] const VersionSpec& versions() const { return versions_; }

  template <class Row, class Part>
  [[nodiscard]] std::vector<const Row*> usable(const std::vector<Row>& rows, const Part& part,
                                               const std::string& framework = "") const {
    manifest::Request request;
    request.framework = framework;
    const std::vector<plan::Candidate> candidates =
        hosts_.empty() ? std::vector<plan::Candidate>() : plan::candidates_for(matrix_, request).stacks;
    std::vector<const Row*> kept;
    for (const Row& row : rows) {
      const auto serves = [&](const host::Host& host) {
        return plan::host_errors(matrix_, request, host).empty() &&
               std::ranges::any_of(candidates, [&](const plan::Candidate& c) {
                 return std::invoke(part, c) == &row && plan::assess(c, host, false).faults() == 0;
               });
      };
      if (std::ranges::all_of(hosts_, serves)) kept.push_back(&row);
    }
    return kept;
  }

 private:
  const plan::Matrix& matrix_;
  VersionSpec versions_;
  std::vector<host::Host> hosts_;
};

std::string listed(const std::vector<Version>& versions) {
  Strings texts;
  for (const Version& version : versions) texts.push_back(version.text());
  return join(texts, " ");
}

Table cuda_table(const plan::Matrix& matrix, const Filter& filter) {
  Table table{{"cuda", "driver", "wsl2_driver", "compatible_from", "native", "ptx", "sources"}};
  for (const plan::CudaRow* row : filter.usable(matrix.cuda, &plan::Candidate::cuda)) {
    for (const auto& [version, driver] : row->releases) {
      if (!filter.versions().admits(version)) continue;
      table.push_back({version.text(), driver.for_linux.text(), driver.for_windows.text(),
                       row->floor.for_linux.text(), arch_list(row->code.sass), arch_list(row->code.ptx),
                       join(row->from, ", ")});
    }
  }
  return table;
}

Table cudnn_table(const plan::Matrix& matrix, const Filter& filter) {
  Table table{{"cudnn", "cuda", "native", "ptx", "sources"}};
  for (const plan::CudnnRow* row : filter.usable(matrix.cudnn, &plan::Candidate::cudnn)) {
    if (filter.versions().overlaps(row->version))
      table.push_back({row->version.text(), listed(row->cuda), arch_list(row->code.sass),
                       arch_list(row->code.ptx), join(row->from, ", ")});
  }
  return table;
}

Table framework_table(const plan::Matrix& matrix, const std::string& name, const Filter& filter) {
  Table table{{name, "build", "python", "cuda", "cudnn", "native", "ptx", "partly_native"}};
  for (const plan::LibraryRow* row : filter.usable(matrix.rows_of(name), &plan::Candidate::framework, name)) {
    for (const Version& release : row->releases) {
      if (!filter.versions().admits(release)) continue;
      table.push_back(
          {release.text(), row->build + (row->on_pypi && matrix.libraries.at(name).index ? " (PyPI)" : ""),
           row->python.text(), row->tested_cuda.empty() ? row->cuda.text() : row->tested_cuda.text(),
           row->tested_cudnn.empty() ? row->cudnn.text() : row->tested_cudnn.text(),
           arch_list(row->code.sass), arch_list(row->code.ptx), arch_list(row->code.partly_native)});
    }
  }
  return table;
}

Table gpu_table(const plan::Matrix& matrix, const std::string& word,
                const std::vector<host::Gpu>& described) {
  Table table{{"gpu", "capability", "architecture", "first_driver", "last_driver"}};
  const auto squeezed = [](const std::string& text) { return join(words(lower(text), " -"), ""); };
  for (const host::GpuFamily& family : matrix.gpus.families()) {
    if (!described.empty() &&
        std::ranges::find(described, family.capability, &host::Gpu::capability) == described.end())
      continue;
    for (const std::string& model : family.models) {
      const Strings row{model, capability_text(family.capability), family.architecture,
                        std::to_string(family.first_driver),
                        family.last_driver == 0 ? "" : std::to_string(family.last_driver)};
      if (contains(squeezed(model), squeezed(word)) || row[1] == word || lower(row[2]) == lower(word))
        table.push_back(row);
    }
  }
  return table;
}

Table build_table(const plan::Matrix& matrix, const std::string& name, const std::string& text,
                  const HostOptions& hosts) {
  if (name == "gpus") return gpu_table(matrix, text, described_gpus(hosts, matrix));
  const auto versions = VersionSpec::parse(text);
  if (!versions)
    throw bad_input(fmt::format("`{}` is not a version or a range", text),
                    "write it as in 2.12 or '>=2.4,<2.8'");
  const Filter filter(matrix, *versions,
                      hosts.any() ? choose_hosts(hosts, matrix, host::Host()) : std::vector<host::Host>());
  if (name == "cuda") return cuda_table(matrix, filter);
  return name == "cudnn" ? cudnn_table(matrix, filter) : framework_table(matrix, name, filter);
}

/// The matrix's table with this name, or all of them if `name` is empty. `filter` is a range of versions, or
/// part of a GPU's name. If hosts are described, only the rows that fit them are kept.
std::vector<MatrixTable> matrix_tables(Workspace& workspace, const std::string& name,
                                       const std::string& filter, const HostOptions& hosts) {
  const host::Host own{"", false, {}, Platform::of_this_program(), {}};
  const plan::Matrix& matrix =
      workspace.matrix().for_platform(choose_hosts(hosts, workspace.matrix(), own).at(0).platform);
  Strings names{"cuda", "cudnn"};
  append(names, matrix.libraries.ids());
  names.emplace_back("gpus");
  if (!name.empty()) {
    std::string wanted = lower(name) == "gpu" ? "gpus" : lower(name);
    if (const Library* library = matrix.libraries.named(wanted)) wanted = library->id;
    if (!has(names, wanted))
      throw bad_input(fmt::format("there is no table `{}`", wanted), suggest(wanted, names));
    names = {wanted};
  }
  std::vector<MatrixTable> tables;
  for (const std::string& each : names) tables.push_back({each, build_table(matrix, each, filter, hosts)});
  return tables;
}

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
