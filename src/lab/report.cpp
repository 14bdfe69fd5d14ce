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

std::vector<Strings> whole_result_rows(const std::vector<Compared>& results) {
  return rows_with(results, Detail::whole);
}

}  // namespace envforge::lab
