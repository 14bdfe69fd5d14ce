#include "prefix/editable.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "audit/distributions.h"
#include "os/disk.h"
#include "util/resources.h"

namespace envforge::prefix {

void make_editable(const fs::path& site_packages, const std::string& name, const fs::path& project) {
  constexpr const char* finder = "_envforge_editable";
  StringMap folders;
  fs::path record;
  for (const audit::Distribution& distribution : audit::python_distributions(site_packages)) {
    if (distribution.name != name) continue;
    for (const audit::OwnedFile& file : distribution.files) {
      const fs::path relative = fs::path(file.path).lexically_relative(site_packages);
      if (file.path.ends_with(".dist-info/RECORD")) record = file.path;
      if (relative.extension() != ".py") continue;
      // The package may lie in the project itself, or in a folder of it such as src.
      Strings candidates = names_in(project);
      std::erase(candidates, "build");
      candidates.insert(candidates.begin(), "");
      const auto found = std::ranges::find_if(
          candidates, [&](const std::string& each) { return is_file(project / each / relative); });
      if (found != candidates.end())
        folders.emplace(fs::path(split(relative.string(), '/').front()).stem(), project / *found);
    }
  }
  if (!present(site_packages / (finder + std::string(".py"))))
    disk::write_new(site_packages / (finder + std::string(".py")),
                    resource("templates/python/editable_finder.py"));
  // As JSON the paths are plain ASCII text, which Python reads back unchanged.
  const std::string as_json = nlohmann::json(nlohmann::json(folders).dump(-1, ' ', true)).dump();
  const std::string hook = fmt::format("{}_{}.pth", finder, name);
  // pip then removes it together with the package.
  disk::replace_file(record, read_file(record) + hook + ",,\n");
  disk::write_new(site_packages / hook,
                  fmt::format("import json, {0}; {0}.install(json.loads({1}))\n", finder, as_json));
}

}  // namespace envforge::prefix
