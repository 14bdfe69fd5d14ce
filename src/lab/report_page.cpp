#include "lab/report_page.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "lab/report.h"
#include "os/disk.h"
#include "util/error.h"
#include "util/markup.h"
#include "util/resources.h"

namespace envforge::lab {

namespace {

std::string describe_times(const std::vector<Compared>& results) {
  std::set<Time> times;
  std::size_t undated = 0;
  for (const Compared& row : results) {
    if (row.result.state != Result::State::answered) continue;
    if (row.result.time) times.insert(*row.result.time);
    if (!row.result.time) ++undated;
  }
  std::string text = fmt::format("This page was written at {}.", readable_time(time_now()));
  if (!times.empty()) text += fmt::format(" Its oldest result is from {}.", readable_time(*times.begin()));
  if (undated > 0)
    text += fmt::format(" There is no date in {}, since an earlier envforge wrote them.",
                        counted(undated, "result"));
  return text;
}

/// The worst comes first.
enum class Trouble { failed, silent, slow, drifted, none };

Trouble trouble_of(const Compared& row) {
  if (row.result.state != Result::State::answered) return Trouble::silent;
  if (!row.result.ok() || !row.result.unused_gpus.empty()) return Trouble::failed;
  if (!row.slow.empty()) return Trouble::slow;
  return row.drift.empty() ? Trouble::none : Trouble::drifted;
}

std::string list_troubles(const std::vector<Compared>& results) {
  std::string html;
  for (const auto& [trouble, title] : {std::pair{Trouble::failed, "Failed"},
                                       {Trouble::silent, "Silent"},
                                       {Trouble::slow, "Slow"},
                                       {Trouble::drifted, "Drifted"}}) {
    Strings hosts;
    for (const Compared& row : results) {
      if (trouble_of(row) == trouble) hosts.push_back("<bdi>" + html_text(row.result.host) + "</bdi>");
    }
    if (!hosts.empty())
      html += fmt::format("<dt class=\"is-{}\">{}: {}</dt><dd>{}</dd>\n", lower(title), title, hosts.size(),
                          join(hosts, ", "));
  }
  return html.empty() ? "" : "<h2>Needs attention</h2>\n<dl>\n" + html + "</dl>\n";
}

/// Each GPU model has a line, with a bar to its median and a dot for each machine.
std::string speed_chart(const std::vector<Compared>& results) {
  std::map<std::string, std::multimap<double, const Compared*>> models;
  double most = 0;
  for (const Compared& row : results) {
    for (const auto& [model, speed] : row.result.speeds) {
      if (speed <= 0 || row.result.state != Result::State::answered) continue;
      models[model].emplace(speed, &row);
      most = std::max(most, speed);
    }
  }
  if (models.empty()) return {};
  constexpr int line_height = 46;
  const auto place_of = [&](double speed) { return 8 + 700 * speed / most; };
  std::string html = fmt::format(
      "<h2>Speed by GPU model</h2>\n<p>Each dot is a machine, and a slow one is red. The bar ends at the "
      "median.</p>\n"
      "<svg viewBox=\"0 0 720 {}\" role=\"img\" aria-label=\"Images per second for each GPU model\">\n",
      std::ssize(models) * line_height);
  int top = 0;
  for (const auto& [model, speeds] : models) {
    const std::ptrdiff_t count = std::ssize(speeds);
    const double median =
        (std::next(speeds.begin(), (count - 1) / 2)->first + std::next(speeds.begin(), count / 2)->first) / 2;
    html += fmt::format(
        R"(<text x="8" y="{}">{}: {:.0f} images/s, {}</text><rect x="8" y="{}" width="{:.1f}" height="16"/>)",
        top + 14, html_text(model), median, counted(speeds.size(), "machine"), top + 20,
        place_of(median) - 8);
    for (const auto& [speed, row] : speeds)
      html += fmt::format(R"(<circle cx="{:.1f}" cy="{}" r="5"{}><title>{}: {:.0f}</title></circle>)",
                          place_of(speed), top + 28,
                          !row->slow.empty() && speed < median ? R"( class="is-slow")" : "",
                          html_text(row->result.host), speed);
    html += "\n";
    top += line_height;
  }
  return html + "</svg>\n";
}

}  // namespace

void write_results_page(const fs::path& file, const std::vector<Compared>& results) {
  if (present(file) && !contains(try_read_file(file).value_or(""), "<title>envforge report</title>"))
    throw bad_input(file.string() + " exists, and is not an earlier report", "give --html another file");
  disk::rewrite_file(file, results_page(results));
}

std::string results_page(std::vector<Compared> results) {
  std::stable_sort(results.begin(), results.end(),
                   [](const Compared& a, const Compared& b) { return trouble_of(a) < trouble_of(b); });
  const auto html_row = [](const Strings& cells, bool is_heading, const std::string& kind) {
    std::string html = kind.empty() ? "<tr>" : fmt::format("<tr class=\"{}\">", html_text(kind));
    for (const std::string& cell : cells)
      html += fmt::format("<{0}>{1}</{0}>", is_heading ? "th" : "td", html_text(cell));
    return html + "</tr>\n";
  };
  std::string tables =
      list_troubles(results) + speed_chart(results) + "<h2>All machines</h2>\n<table class=\"hosts\">\n";
  const std::vector<Strings> hosts = whole_result_rows(results);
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
