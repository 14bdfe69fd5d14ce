#pragma once

#include "host/gpu_catalog.h"
#include "os/files.h"

namespace envforge::host {

/// If the file has no `name`, the host is named after the file.
Host parse_host(std::string_view bytes, const fs::path& file, const GpuCatalog& catalog);
Host read_host(const yaml::Node& root, const fs::path& file, const GpuCatalog& catalog);
std::string format_host(const Host& host, const GpuCatalog& catalog);

}  // namespace envforge::host
