#include "lab/gpu_figures.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace envforge::lab {

namespace {

struct Column {
  const char* figure;
  const char* heading;
  bool is_speed;
};

constexpr std::array<Column, 7> figure_columns{{{"tflops", "TFLOPS", true},
                                                {"to_gpu_gb_s", "GB/s in", true},
                                                {"from_gpu_gb_s", "GB/s out", true},
                                                {"last_clock_mhz", "MHz", false},
                                                {"peak_watts", "Watts", false},
                                                {"peak_celsius", "Celsius", false},
                                                {"tested_gb", "GB tested", false}}};

std::string rounded(double value) {
  return value >= 100 ? fmt::format("{:.0f}", value) : fmt::format("{:.3g}", value);
}

std::string on_one_line(const nlohmann::json& text) {
  return join(words(text.get<std::string>()), " ");
}

}  // namespace

std::vector<GpuFigures> read_gpu_figures(const nlohmann::json& report) {
  std::vector<GpuFigures> gpus;
  for (const auto& run : report.value("deep", nlohmann::json())) {
    for (const auto& device : run.at("gpus")) {
      const GpuFigures blank{device.at("index"), on_one_line(device.at("bus_id")),
                             on_one_line(device.at("name")), device.at("uuid")};
      const auto known = std::ranges::find_if(
          gpus, [&](const GpuFigures& each) { return each.index == blank.index && each.uuid == blank.uuid; });
      GpuFigures& gpu = known == gpus.end() ? gpus.emplace_back(blank) : *known;
      const std::string part = on_one_line(run.at("part"));
      if (run.at("verdict") == "failed" && !has(gpu.failed, part)) gpu.failed.push_back(part);
      if (run.at("gpus").size() > 1) continue;
      if (run.at("shared").get<bool>() || device.at("is_instance").get<bool>() || gpu.name.empty())
        gpu.is_comparable = false;
      for (const Column& column : figure_columns) {
        if (run.at("figures").contains(column.figure))
          gpu.figures[column.figure] = run["figures"][column.figure];
      }
    }
  }
  return gpus;
}

void mark_those_behind(const std::vector<GpuFigures*>& gpus) {
  for (const Column& column : figure_columns) {
    std::map<std::string, std::vector<GpuFigures*>> by_model;
    for (GpuFigures* gpu : gpus) {
      if (column.is_speed && gpu->is_comparable && gpu->figures.contains(column.figure))
        by_model[gpu->name].push_back(gpu);
    }
    const auto speed_of = [&](const GpuFigures* gpu) { return gpu->figures.at(column.figure); };
    for (auto& [model, group] : by_model) {
      std::ranges::sort(group, {}, speed_of);
      // For a GPU in the slower half, this is the median of the others.
      const double usual = speed_of(group[group.size() / 2]);
      for (GpuFigures* gpu : group) {
        if (speed_of(gpu) < usual * slow_below)
          gpu->behind.push_back(fmt::format("{:.0f}% of the usual {} {}", speed_of(gpu) / usual * 100,
                                            rounded(usual), column.heading));
      }
    }
  }
}

Strings gpu_headings() {
  Strings headings{"GPU", "Bus id", "Model"};
  for (const Column& column : figure_columns) headings.emplace_back(column.heading);
  headings.emplace_back("Notes");
  return headings;
}

Strings gpu_cells(const GpuFigures& gpu) {
  Strings cells{std::to_string(gpu.index), gpu.bus_id, gpu.name};
  for (const Column& column : figure_columns)
    cells.push_back(gpu.figures.contains(column.figure) ? rounded(gpu.figures.at(column.figure)) : "-");
  Strings notes;
  if (!gpu.failed.empty()) notes.push_back("FAILED: " + join(gpu.failed, ", "));
  if (!gpu.behind.empty()) notes.push_back("SLOW: " + join(gpu.behind, "; "));
  if (!gpu.is_comparable) notes.emplace_back("not compared, because other programs were using it");
  cells.push_back(join(notes, "\n"));
  return cells;
}

}  // namespace envforge::lab
