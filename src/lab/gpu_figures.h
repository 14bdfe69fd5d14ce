// The figures of `check --deep` for each GPU of a lab, and the GPUs that are well behind others of their
// model.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <vector>

#include "util/text.h"

namespace envforge::lab {

/// A figure below this share of the usual one is marked.
constexpr double slow_below = 0.7;

struct GpuFigures {
  unsigned index = 0;
  std::string bus_id;
  std::string name;
  std::string uuid;
  bool is_comparable = true;  ///< it is a whole GPU, and nothing else ran on it
  std::map<std::string, double> figures{};
  Strings failed{};  ///< the parts
  Strings behind{};  ///< a phrase for each figure in which it is well behind
};

/// Reads the output of `check --json`. There are no GPUs if the check was not deep.
std::vector<GpuFigures> read_gpu_figures(const nlohmann::json& report);

/// Compares each GPU with the median of the others of its model, in the same machine or in another.
void mark_those_behind(const std::vector<GpuFigures*>& gpus);

Strings gpu_headings();
Strings gpu_cells(const GpuFigures& gpu);

}  // namespace envforge::lab
