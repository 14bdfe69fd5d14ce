// The order of Python's versions, as PEP 440 defines it.
#pragma once

#include "manifest/requirement.h"

namespace envforge::manifest {

/// Whether an installed version meets the requirement's `versions`. A conda version such as 1.1.1w counts as
/// a later form of its numbers.
bool is_met_by(const Requirement& requirement, std::string_view version);

}  // namespace envforge::manifest
