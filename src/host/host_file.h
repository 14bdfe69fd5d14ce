#pragma once

#include "host/gpu_catalog.h"
#include "os/files.h"

namespace envforge::host {

/// A host with no `name` takes that of its file.
Host parse_host(std::string_view bytes, const fs::path& file, const GpuCatalog& catalog);
std::string format_host(const Host& host, const GpuCatalog& catalog);

}  // namespace envforge::host
