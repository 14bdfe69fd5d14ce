// A lab's compared results, as tables and as a page.
#pragma once

#include "lab/comparison.h"

namespace envforge::lab {

/// Returns the table's rows, with the heading first.
std::vector<Strings> result_rows(const std::vector<Compared>& results);
/// The same, with no note cut short.
std::vector<Strings> whole_result_rows(const std::vector<Compared>& results);
/// The same for the table of `check --deep`, which has a row for each GPU. It is empty if no check was deep.
std::vector<Strings> gpu_rows(const std::vector<Compared>& results);
std::string results_summary(const std::vector<Compared>& results);
}  // namespace envforge::lab
