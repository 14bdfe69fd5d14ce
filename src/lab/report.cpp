#include "lab/report.h"

#include <fmt/format.h>

#include "os/disk.h"
#include "util/error.h"
#include "util/markup.h"
#include "util/resources.h"

namespace envforge::lab {
namespace {

/// A terminal has room only for the start of long texts and lists.
enum class Detail { brief, whole };

std::string shortened(const std::string& text, Detail detail) {
  return detail == Detail::brief && text.size() > 200 ? text.substr(0, text.rfind(' ', 200)) + " ..." : text;
}

std::string describe_drifted(const std::vector<DriftedPackage>& packages) {
  Strings phrases;
  for (const auto& [name, installed, expected] : packages) {
    if (installed.empty()) {
      phrases.push_back(fmt::format("{} {} is missing", name, expected));
    } else if (expected.empty() || expected == installed) {
      phrases.push_back(
          fmt::format("{} {} is {}", name, installed, expected.empty() ? "extra" : "from another source"));
    } else {
      phrases.push_back(fmt::format("{} is {}, not {}", name, installed, expected));
    }
  }
  return join(phrases, "; ");
}

Strings notes_on(const Compared& row, Detail detail) {
  const Result& result = row.result;
  Strings notes;
  if (result.faults.empty() && !result.cause.empty()) notes.push_back(result.cause);
  for (const auto& [message, fix] : result.faults) {
    notes.push_back(shortened(message, detail));
    if (!fix.empty()) notes.push_back("fix: " + shortened(fix, detail));
    if (detail == Detail::brief) break;
  }
  if (!row.drift.empty()) notes.push_back("DRIFT: " + join(row.drift, "; "));
  if (!row.drifted.empty()) notes.push_back(shortened(describe_drifted(row.drifted), detail));
  if (!result.unused_gpus.empty()) notes.push_back("NOT PASSED: " + join(result.unused_gpus, ", "));
  if (!result.forward_compat.empty())
    notes.push_back("runs through forward compatibility " + result.forward_compat);
  if (!row.slow.empty()) notes.push_back("SLOW: " + row.slow);
  return notes;
}

std::vector<Strings> rows_with(const std::vector<Compared>& results, Detail detail) {
  std::vector<Strings> rows{
      {"Host", "GPU", "Driver", "Stack", "Verdict", "Images/s", "Environment", "Checked", "Notes"}};
  for (const Compared& row : results) {
    const Result& r = row.result;
    rows.push_back({r.host, r.gpu, r.driver, r.stack, r.verdict_name(),
                    r.images_per_second > 0 ? fmt::format("{:.0f}", r.images_per_second) : "", r.environment,
                    r.time ? readable_time(*r.time) : "", join(notes_on(row, detail), "\n")});
    std::replace(rows.back().begin(), rows.back().end() - 1, std::string(), std::string("-"));
  }
  return rows;
}

std::string describe_times(const std::vector<Compared>& results) {
  std::set<Time> times;
  std::size_t undated = 0;
  for (const Compared& row : results) {
    if (row.result.state != Result::State::answered) continue;
    if (row.result.time) times.insert(*row.result.time);
    if (!row.result.time) ++undated;
  }
  std::string text = fmt::format("This page was written at {}.", readable_time(time_now()));
  if (!times.empty())
    text += fmt::format(" The oldest verdict on it is from {}.", readable_time(*times.begin()));
  if (undated > 0)
    text += fmt::format(" There is no date in {}, since an earlier envforge wrote them.",
                        counted(undated, "result"));
  return text;
}

}  // namespace

std::vector<Strings> result_rows(const std::vector<Compared>& results) {
  return rows_with(results, Detail::brief);
}

std::vector<Strings> gpu_rows(const std::vector<Compared>& results) {
  std::vector<Strings> rows;
  for (const Compared& row : results) {
    const Result& result = row.result;
    for (const GpuFigures& gpu : result.gpus) {
      if (rows.empty()) append(rows.emplace_back(Strings{"Host"}), gpu_headings());
      append(rows.emplace_back(Strings{result.host}), gpu_cells(gpu));
    }
  }
  return rows;
}

std::string results_summary(const std::vector<Compared>& results) {
  Strings parts;
  for (const char* verdict : {"passed", "failed", "not-tested", "no-answer", "outdated", "unreadable"}) {
    if (const auto count = std::ranges::count(results, verdict,
                                              [](const Compared& row) { return row.result.verdict_name(); }))
      parts.push_back(fmt::format("{} {}", count, verdict));
  }
  return fmt::format("{}: {}", counted(results.size(), "machine"), join(parts, ", "));
}

void write_results_page(const fs::path& file, const std::vector<Compared>& results) {
  if (present(file) && !contains(try_read_file(file).value_or(""), "<title>envforge report</title>"))
    throw bad_input(file.string() + " exists, and is not an earlier report", "give --html another file");
  disk::rewrite_file(file, results_page(results));
}

std::string results_page(const std::vector<Compared>& results) {
  const auto html_row = [](const Strings& cells, bool is_heading, const std::string& kind) {
    std::string html = kind.empty() ? "<tr>" : fmt::format("<tr class=\"{}\">", html_text(kind));
    for (const std::string& cell : cells)
      html += fmt::format("<{0}>{1}</{0}>", is_heading ? "th" : "td", html_text(cell));
    return html + "</tr>\n";
  };
  std::string tables = "<table class=\"hosts\">\n";
  const std::vector<Strings> hosts = rows_with(results, Detail::whole);
  for (std::size_t i = 0; i < hosts.size(); ++i)
    tables += html_row(hosts[i], i == 0, i == 0 ? "" : results[i - 1].result.verdict_name());
  tables += "</table>\n";
  if (const std::vector<Strings> gpus = gpu_rows(results); !gpus.empty()) {
    tables += "<h2>The deep check</h2>\n<table class=\"gpus\">\n";
    for (std::size_t i = 0; i < gpus.size(); ++i) tables += html_row(gpus[i], i == 0, "");
    tables += "</table>\n";
  }
  return replace_all(resource("templates/report.html"), "@RESULTS@\n",
                     fmt::format("<p>{}</p>\n<p>{}</p>\n{}", results_summary(results),
                                 html_text(describe_times(results)), tables));
}

}  // namespace envforge::lab
