// Turns the site's settings into what each client reads. A client sees nothing else of the site's own files
// and variables.
#pragma once

#include "clients/locations.h"
#include "clients/search_order.h"

namespace envforge {

/// `env` without the clients' own variables, and with the site's proxies and certificates under every name
/// that a client or a build script may read.
Environ connection_variables(Environ env, const Locations& locations);
/// The variables that give pip the site's indexes.
Environ pip_index_variables(const SearchOrder& order, const site::Site& site);
/// The start of a uv.toml that gives uv the site's indexes.
std::string uv_index_settings(const SearchOrder& order, const site::Site& site);
/// The lines of a .condarc that give micromamba the site's channels.
std::string conda_settings(const Locations& locations);

}  // namespace envforge
