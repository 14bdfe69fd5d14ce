#include "doctor/watch_page.h"

#include <fmt/format.h>

#include <cmath>
#include <functional>

#include "os/files.h"
#include "util/markup.h"
#include "util/resources.h"

namespace envforge::doctor {

namespace {

constexpr double chart_left = 80;
constexpr double chart_width = 1000;
constexpr double chart_height = 90;
constexpr std::size_t most_points = 500;
constexpr double narrowest_frame = 0.004;

std::string time_chart(const std::string& title, const std::vector<Sample>& samples, double top,
                       const std::string& top_label, const std::function<double(const Sample&)>& measure) {
  const std::size_t count = std::min(samples.size(), most_points);
  const double end = samples.back().seconds;
  const double bottom = chart_height + 10;
  std::string points = fmt::format("{},{}", chart_left + chart_width * samples[0].seconds / end, bottom);
  for (std::size_t point = 0; point < count; ++point) {
    const std::size_t from = point * samples.size() / count;
    const std::size_t to = (point + 1) * samples.size() / count;
    double sum = 0;
    for (std::size_t i = from; i < to; ++i) sum += measure(samples[i]);
    points += fmt::format(" {:.1f},{:.1f}", chart_left + chart_width * samples[to - 1].seconds / end,
                          bottom - chart_height * std::min(1.0, sum / static_cast<double>(to - from) / top));
  }
  const double right = chart_left + chart_width;
  std::string svg = fmt::format(
      R"(<h2>{0}</h2><svg viewBox="0 0 1100 125" role="img" aria-label="{0}"><polygon points="{1} {2},{3}"/>)",
      title, points, right, bottom);
  for (const auto& [height, label] : {std::pair(10.0, top_label), std::pair(bottom, std::string("0"))})
    svg += fmt::format(
        R"(<line x1="{0}" x2="{1}" y1="{2}" y2="{2}"/><text x="{3}" y="{4}" text-anchor="end">{5}</text>)",
        chart_left, right, height, chart_left - 8, height + 4, label);
  for (const double part : {0.0, 0.25, 0.5, 0.75, 1.0})
    svg += fmt::format(R"(<text x="{}" y="120" text-anchor="middle">{:.{}f} s</text>)",
                       chart_left + chart_width * part, end * part, end < 10 ? 1 : 0);
  return svg + "</svg>\n";
}

std::string time_charts(const std::vector<Sample>& samples) {
  if (samples.empty()) return {};
  std::string html;
  if (std::ranges::any_of(samples, [](const Sample& each) { return each.utilisation.has_value(); }))
    html += time_chart("GPU use", samples, 100, "100%",
                       [](const Sample& each) { return each.utilisation.value_or(0); });
  if (const std::uint64_t total = samples.back().total; total > 0)
    html += time_chart("GPU memory", samples, static_cast<double>(total), format_bytes(total),
                       [](const Sample& each) { return static_cast<double>(each.used); });
  const double cores =
      std::max(1.0, std::round(std::ranges::max_element(samples, {}, &Sample::cores)->cores + 0.3));
  return html + time_chart("CPU use", samples, cores, counted(static_cast<std::size_t>(cores), "core"),
                           &Sample::cores);
}

// NOLINTNEXTLINE(misc-no-recursion): a frame holds those that it has called
std::string flame_frames(const Flame& caller, double all) {
  std::vector<const Flame*> called;
  for (const Flame& each : caller.called) {
    if (each.samples >= narrowest_frame * all) called.push_back(&each);
  }
  std::ranges::stable_sort(called, std::greater(), &Flame::samples);
  std::string html;
  for (const Flame* each : called)
    html += fmt::format(
        R"(<div class="frame" style="width:{0:.2f}%"><span class="{1}" title="{2}: {3:.1f}%">{2}</span>{4}</div>)",
        100 * each->samples / caller.samples, each->is_own ? "own" : "", html_text(each->name),
        100 * each->samples / all, flame_frames(*each, all));
  return html.empty() ? "" : R"(<div class="frames">)" + html + "</div>";
}

/// Messages put code between backticks.
std::string with_code(const std::string& text) {
  std::string html;
  const Strings parts = split(text, '`');
  for (std::size_t i = 0; i < parts.size(); ++i)
    html += i % 2 == 0 ? html_text(parts[i]) : "<code>" + html_text(parts[i]) + "</code>";
  return html;
}

std::string table_of_places(const Places& places) {
  std::string rows;
  for (const TimedPlace& each : places.places)
    rows += fmt::format("<tr><td>{:.0f}%<td>{}<td><code>{}</code>\n", each.share * 100,
                        html_text(describe_place(each.place)), html_text(each.code));
  return rows.empty() ? ""
                      : fmt::format("<h2>{}</h2>\n<table><tr><th>Share<th>Your line<th>Code\n{}</table>\n",
                                    places.title, rows);
}

}  // namespace

std::string watch_page(const Observation& seen, const WatchVerdict& verdict, const Places& places,
                       const Stacks& stacks) {
  std::string body =
      fmt::format("<h1>envforge watch: {}</h1>\n<p>{:.0f} s on {}</p>\n<ul>\n", name_of(verdict.state),
                  seen.samples.empty() ? 0 : seen.samples.back().seconds,
                  seen.gpu.empty() ? "a machine with no GPU" : html_text(seen.gpu));
  for (const Finding& each : verdict.findings)
    body += fmt::format("<li>{}\n<b>Fix:</b> {}</li>\n", with_code(each.message), with_code(each.fix));
  body += "</ul>\n" + table_of_places(places) + time_charts(seen.samples) + "<h2>Flame graph</h2>\n";
  if (stacks.windows.empty()) {
    body += fmt::format("<p>Python's stacks were not sampled: {}</p>\n", html_text(stacks.why_missing));
  } else {
    body +=
        "<p>Each box is a line of code, below the line that called it. Its width is its share of the "
        "samples, whether it worked or "
        "waited. Your own lines are orange. Point at a box to read all of it.</p>\n" +
        flame_frames(stacks.flame, stacks.flame.samples);
  }
  return replace_all(resource("templates/watch/page.html"), "@BODY@", body);
}

}  // namespace envforge::doctor
