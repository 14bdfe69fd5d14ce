#include "lab/results.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <set>

#include "os/disk.h"
#include "util/encoding.h"
#include "util/error.h"
#include "util/markup.h"
#include "util/resources.h"

namespace envforge::lab {
namespace {

struct Reading {
  Result result;
  std::string file;
  std::string manifest;
  std::string entry;
  Strings
      versions;  ///< of its stack; the summary would not do, since its wording may differ between releases
  std::map<std::string, double> speeds;  ///< the slowest of each model
};

std::string text_at(const nlohmann::json& object, const char* key) {
  return object.is_object() && object.contains(key) && object[key].is_string()
             ? join(words(object[key].get<std::string>()), " ")
             : "";
}

void read_check(const nlohmann::json& report, Reading& reading) {
  Result& result = reading.result;
  result.verdict = report.at("ok").get<bool>()
                       ? check::parse_verdict(report.at("gpu").get<std::string>()).value()
                       : check::Verdict::failed;
  if (!text_at(report, "host").empty()) result.host = text_at(report, "host");
  result.driver = text_at(report, "driver");
  result.cause = report.contains("error") ? text_at(report["error"], "message") : "";
  for (const auto& finding : report.at("findings")) {
    if (result.cause.empty() && text_at(finding, "severity") == "error")
      result.cause = text_at(finding, "cause") + ": " + text_at(finding, "message");
  }
  Strings gpus;
  for (const auto& device : report.value("devices", nlohmann::json::array())) {
    gpus.push_back(text_at(device, "name"));
    if (result.verdict == check::Verdict::passed && !device.value("ok", true))
      result.unused_gpus.push_back(fmt::format("GPU {}", device.value("index", 0U)));
    const double speed = device.value("images_per_second", 0.0);
    if (speed <= 0) continue;
    double& slowest = reading.speeds.try_emplace(gpus.back(), speed).first->second;
    slowest = std::min(slowest, speed);
    result.images_per_second =
        result.images_per_second == 0 ? speed : std::min(result.images_per_second, speed);
  }
  if (gpus.empty()) gpus = report.value("gpus", Strings());
  Strings kinds;
  for (const std::string& gpu : std::set<std::string>(gpus.begin(), gpus.end())) {
    const auto count = std::ranges::count(gpus, gpu);
    kinds.push_back(count > 1 ? fmt::format("{} x {}", count, gpu) : gpu);
  }
  result.gpu = join(kinds, ", ");
  result.gpus = read_gpu_figures(report);
  const nlohmann::json environment = report.value("environment", nlohmann::json());
  if (!environment.is_object()) return;
  result.stack = text_at(environment, "summary");
  for (const char* key : {"framework", "framework_version", "build", "python", "cuda", "cudnn"})
    reading.versions.push_back(text_at(environment.value("stack", nlohmann::json()), key));
  reading.manifest = text_at(environment, "manifest");
  reading.entry = text_at(environment, "entry");
  for (const std::string& change : environment.value("by_hand", Strings()))
    result.drift.push_back("by hand: " + change);
}

Reading read_result(const fs::path& file) {
  const std::string bytes = read_input(file, "result of `check --json`", std::size_t{16} << 20U);
  Reading reading;
  reading.file = reading.result.host = file.stem();
  try {
    read_check(nlohmann::json::parse(decode_text(bytes, file.string())), reading);
  } catch (const std::exception&) {
    // A node that died leaves an empty file, and must not hide the others.
    reading = {};
    reading.file = reading.result.host = file.stem();
    reading.result.cause = file.filename().string() + " holds no result of `envforge check --json`";
  }
  return reading;
}

/// Whether more of `all` have some other value than have `own`.
bool is_in_minority(const std::string& own, const Strings& all) {
  std::map<std::string_view, std::size_t> counts;
  for (const std::string& value : all) ++counts[value];
  const std::size_t of_own = counts[own];
  return std::ranges::any_of(counts, [&](const auto& count) { return count.second > of_own; });
}

std::string drift_of(const Reading& reading, const std::vector<Reading>& all, const lock::Lock* lock) {
  if (reading.entry.empty()) return {};
  if (lock != nullptr) {
    if (reading.manifest != lock->manifest) return "made from another manifest";
    const auto is_it = [&](const lock::Entry& entry) { return lock::digest(entry) == reading.entry; };
    return std::ranges::any_of(lock->entries, is_it) ? "" : "its packages are not the lock's";
  }
  Strings manifests;
  Strings entries;
  for (const Reading& other : all) {
    if (!other.entry.empty()) manifests.push_back(other.manifest);
    if (other.manifest == reading.manifest && other.versions == reading.versions)
      entries.push_back(other.entry);
  }
  if (is_in_minority(reading.manifest, manifests)) return "another manifest than most";
  return is_in_minority(reading.entry, entries) ? "other packages than most with this stack" : "";
}

std::string slowness_of(const Reading& reading, const std::vector<Reading>& all) {
  for (const auto& [model, speed] : reading.speeds) {
    std::vector<double> others;
    for (const Reading& other : all) {
      if (&other != &reading && other.speeds.contains(model)) others.push_back(other.speeds.at(model));
    }
    std::ranges::sort(others);
    if (others.empty()) continue;
    const double usual = others[(others.size() - 1) / 2];
    if (speed < usual * slow_below)
      return fmt::format("{:.0f}% of the usual {:.0f} for this GPU", speed / usual * 100, usual);
  }
  return {};
}

}  // namespace

std::vector<Result> compare_results(const std::vector<fs::path>& files, const lock::Lock* lock) {
  std::vector<Reading> all;
  for (const fs::path& file : files) all.push_back(read_result(file));
  std::vector<Result> results;
  for (const Reading& reading : all) {
    Result& result = results.emplace_back(reading.result);
    if (const std::string drift = drift_of(reading, all, lock); !drift.empty())
      result.drift.insert(result.drift.begin(), drift);
    result.slow = slowness_of(reading, all);
    // Containers and cloned machines share a name.
    if (reading.file != result.host &&
        std::ranges::count(all, result.host, [](const Reading& other) { return other.result.host; }) > 1)
      result.host = fmt::format("{} ({})", reading.file, result.host);
  }
  std::vector<GpuFigures*> gpus;
  for (Result& result : results) {
    for (GpuFigures& gpu : result.gpus) gpus.push_back(&gpu);
  }
  mark_those_behind(gpus);
  for (Result& result : results) {
    for (const GpuFigures& gpu : result.gpus) {
      if (!gpu.behind.empty())
        result.slow +=
            fmt::format("{}GPU {} is behind its twins", result.slow.empty() ? "" : "; ", gpu.index);
    }
  }
  std::ranges::stable_sort(results, {}, &Result::host);
  return results;
}

std::vector<Strings> result_rows(const std::vector<Result>& results) {
  std::vector<Strings> rows{{"Host", "GPU", "Driver", "Stack", "Verdict", "Images/s", "Notes"}};
  for (const Result& r : results) {
    Strings notes;
    if (!r.cause.empty())
      notes.push_back(r.cause.size() > 200 ? r.cause.substr(0, r.cause.rfind(' ', 200)) + " ..." : r.cause);
    if (!r.drift.empty()) notes.push_back("DRIFT: " + join(r.drift, "; "));
    if (!r.unused_gpus.empty()) notes.push_back("NOT PASSED: " + join(r.unused_gpus, ", "));
    if (!r.slow.empty()) notes.push_back("SLOW: " + r.slow);
    rows.push_back({r.host, r.gpu, r.driver, r.stack, r.verdict_name(),
                    r.images_per_second > 0 ? fmt::format("{:.0f}", r.images_per_second) : "",
                    join(notes, "\n")});
    std::replace(rows.back().begin(), rows.back().end() - 1, std::string(), std::string("-"));
  }
  return rows;
}

std::vector<Strings> gpu_rows(const std::vector<Result>& results) {
  std::vector<Strings> rows;
  for (const Result& result : results) {
    for (const GpuFigures& gpu : result.gpus) {
      if (rows.empty()) append(rows.emplace_back(Strings{"Host"}), gpu_headings());
      append(rows.emplace_back(Strings{result.host}), gpu_cells(gpu));
    }
  }
  return rows;
}

std::string results_summary(const std::vector<Result>& results) {
  Strings parts;
  for (const char* verdict : {"passed", "failed", "not-tested", "unreadable"}) {
    if (const auto count = std::ranges::count(results, verdict, &Result::verdict_name))
      parts.push_back(fmt::format("{} {}", count, verdict));
  }
  return fmt::format("{}: {}", counted(results.size(), "machine"), join(parts, ", "));
}

void write_results_page(const fs::path& file, const std::vector<Result>& results) {
  if (present(file) && !contains(try_read_file(file).value_or(""), "<title>envforge report</title>"))
    throw bad_input(file.string() + " exists, and is not an earlier report", "give --html another file");
  disk::replace_file(real_path(file), results_page(results));
}

std::string results_page(const std::vector<Result>& results) {
  const auto html_row = [](const Strings& cells, bool is_heading, const std::string& kind) {
    std::string html = kind.empty() ? "<tr>" : fmt::format("<tr class=\"{}\">", html_text(kind));
    for (const std::string& cell : cells)
      html += fmt::format("<{0}>{1}</{0}>", is_heading ? "th" : "td", html_text(cell));
    return html + "</tr>\n";
  };
  std::string tables = "<table class=\"hosts\">\n";
  const std::vector<Strings> hosts = result_rows(results);
  for (std::size_t i = 0; i < hosts.size(); ++i)
    tables += html_row(hosts[i], i == 0, i == 0 ? "" : results[i - 1].verdict_name());
  tables += "</table>\n";
  if (const std::vector<Strings> gpus = gpu_rows(results); !gpus.empty()) {
    tables += "<h2>The deep check</h2>\n<table class=\"gpus\">\n";
    for (std::size_t i = 0; i < gpus.size(); ++i) tables += html_row(gpus[i], i == 0, "");
    tables += "</table>\n";
  }
  return replace_all(replace_all(resource("templates/report.html"), "@SUMMARY@", results_summary(results)),
                     "@TABLES@\n", tables);
}

}  // namespace envforge::lab
