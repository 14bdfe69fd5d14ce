#pragma once

#include "host/detect.h"
#include "model/library.h"

namespace envforge::doctor {

/// Writes doctor's results as Markdown, without names and secrets. It replaces only an earlier report.
void write_forum_report(const fs::path& file, const std::string& builds, const std::string& verdict,
                        const host::Machine& machine, const Libraries& libraries, const Environ& env);

}  // namespace envforge::doctor
