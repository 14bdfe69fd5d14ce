// A lab's compared results as one HTML page.
#pragma once

#include "lab/comparison.h"

namespace envforge::lab {

std::string results_page(std::vector<Compared> results);

/// Writes results_page to `file`. It replaces only an earlier page.
void write_results_page(const fs::path& file, const std::vector<Compared>& results);

}  // namespace envforge::lab
