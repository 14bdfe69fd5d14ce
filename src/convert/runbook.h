#pragma once

#include "lock/lock.h"

namespace envforge::convert {

/// A Markdown page for a colleague. An entry with no packages is one that has only been planned.
std::string format_runbook(const manifest::Manifest& manifest, const std::string& file,
                           const std::vector<lock::Entry>& entries, const plan::Matrix& matrix);

}  // namespace envforge::convert
