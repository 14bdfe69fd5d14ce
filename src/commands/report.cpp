#include "lab/report.h"

#include "cli/options.h"
#include "cli/output/render.h"
#include "lab/comparison.h"
#include "lab/report_page.h"
#include "lock/lock_file.h"
#include "os/console.h"
#include "workspace/hosts.h"
#include "workspace/workspace.h"

namespace envforge::cli {

namespace {

/// On a terminal, what matters most must be in the columns that fit.
std::vector<Strings> with_headings(std::vector<Strings> rows, const Strings& first = {}) {
  for (std::size_t place = 0; place < first.size() && output_is_terminal(); ++place) {
    const std::ptrdiff_t from = std::ranges::find(rows.at(0), first[place]) - rows[0].begin();
    for (Strings& row : rows)
      std::rotate(row.begin() + static_cast<std::ptrdiff_t>(place), row.begin() + from,
                  row.begin() + from + 1);
  }
  if (!rows.empty() && output_is_terminal()) std::ranges::transform(rows[0], rows[0].begin(), upper);
  return rows;
}

Json gpus_json(const std::vector<lab::GpuFigures>& gpus) {
  Json list = Json::array();
  for (const lab::GpuFigures& gpu : gpus)
    list.push_back({{"index", gpu.index},
                    {"bus_id", gpu.bus_id},
                    {"name", gpu.name},
                    {"figures", gpu.figures},
                    {"failed", gpu.failed},
                    {"slow", !gpu.behind.empty()}});
  return list;
}

Json result_json(const lab::Compared& row) {
  const lab::Result& r = row.result;
  Json faults = Json::array();
  for (const auto& [message, fix] : r.faults)
    faults.push_back({{"message", message}, {"fix", text_or_null(fix)}});
  Json drifted = Json::array();
  for (const auto& [name, installed, expected] : row.drifted)
    drifted.push_back(
        {{"name", name}, {"installed", text_or_null(installed)}, {"expected", text_or_null(expected)}});
  return {{"host", r.host},
          {"gpu", text_or_null(r.gpu)},
          {"driver", text_or_null(r.driver)},
          {"forward_compat", text_or_null(r.forward_compat)},
          {"stack", text_or_null(r.stack)},
          {"verdict", r.verdict_name()},
          {"cause", text_or_null(r.cause)},
          {"images_per_second", r.images_per_second > 0 ? Json(r.images_per_second) : Json()},
          {"drift", row.drift},
          {"slow", !row.slow.empty()},
          {"deep", gpus_json(r.gpus)},
          {"environment", text_or_null(r.environment)},
          {"time", r.time ? Json(format_time(*r.time)) : Json()},
          {"faults", faults},
          {"drifted", drifted}};
}

Json results_json(const std::vector<lab::Compared>& results) {
  Json hosts = Json::array();
  for (const lab::Compared& row : results) hosts.push_back(result_json(row));
  return {{"ok", std::ranges::all_of(results, &lab::Result::ok, &lab::Compared::result)}, {"hosts", hosts}};
}

Exit report_results(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  Strings given = arguments.all("FILE");
  std::string page = arguments.get("--html");
  // In `report --html a.json b.json`, both are results.
  if (page.ends_with(".json")) given.push_back(std::exchange(page, ""));
  if (given.empty())
    throw bad_input("there is no result to report",
                    "give the files that `envforge check NAME --json` wrote on each machine");
  const std::string lock_file = arguments.get("--lock");
  const lock::Lock lock = lock_file.empty() ? lock::Lock() : lock::read_lock(lock::lock_path_for(lock_file));
  lab::Expectations expected{
      lock_file.empty() ? nullptr : &lock, {}, std::chrono::hours(arguments.number("--max-age", 24))};
  if (arguments.has("--host"))
    expected.hosts = choose_hosts({arguments.all("--host"), "", {}}, workspace.matrix(), host::Host());
  const std::vector<lab::Compared> results = lab::compare_results(lab::read_results(given), expected);
  if (!page.empty()) {
    lab::write_results_page(page, results);
    terminal.note("Wrote " + page);
  }
  if (arguments.has("--json")) {
    terminal.print(check::format_json(results_json(results)));
  } else if (arguments.has("--html") && page.empty()) {
    terminal.print_unwrapped(lab::results_page(results));
  } else {
    const std::string gpus = format_table(with_headings(lab::gpu_rows(results)));
    terminal.print(format_table(with_headings(lab::result_rows(results),
                                              {"Host", "Verdict", "Images/s", "Driver", "GPU"})) +
                   (gpus.empty() ? "" : "\n" + gpus) + lab::results_summary(results) + "\n");
  }
  return Exit::done;
}

}  // namespace

Command report_command() {
  const Options own{
      {"FILE", Option::Kind::values, "The output of `check --json` from each machine, or a folder of them"},
      {"--host", Option::Kind::values, "Expect a result from these machines: host files, or a folder of them",
       "FILE"},
      {"--max-age", Option::Kind::value,
       "Mark a result as outdated if it is this much older than the newest (default: 24)", "HOURS"},
      {"--lock", Option::Kind::value, "Mark the machines whose packages differ from this lock", "FILE"},
      {"--html", Option::Kind::optional, "Write one self-contained page, to this file or the standard output",
       "[FILE]"}};
  return {"report", "Put a lab's check results in one table",
          "envforge report results/*.json --lock lab.lock --html lab.html", own + json_option(),
          report_results};
}

}  // namespace envforge::cli
