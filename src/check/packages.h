// Imports each GPU package that the tables know, and runs one small operation in it.
#pragma once

#include "check/framework.h"

namespace envforge::check {

void check_package(const KnownPackage& package, const Installation& installation,
                   const FrameworkOptions& options, Report& report);

}  // namespace envforge::check
