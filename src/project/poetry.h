// Poetry's dependency tables and Pipenv's, which have nearly the same form.
#pragma once

#include "project/dependencies.h"

namespace envforge::project {

/// `extras` are the extras and groups to add.
void read_poetry(const yaml::Node& poetry, const Strings& extras, const fs::path& folder,
                 Dependencies& found);
void read_pipfile(const yaml::Node& root, const Strings& extras, const fs::path& folder, Dependencies& found);
void read_pipfile_lock(const yaml::Node& root, const Strings& extras, const fs::path& folder,
                       Dependencies& found);

/// The place in a table with a `git`, `path`, `url` or `file` key, as pip writes it. It is empty if there is
/// none.
std::string location_in(const yaml::Node& table);

/// Reads only where the packages come from: the sources, and the packages that are bound to one of them.
void read_poetry_sources(const yaml::Node& poetry, const fs::path& folder, Dependencies& found);

}  // namespace envforge::project
