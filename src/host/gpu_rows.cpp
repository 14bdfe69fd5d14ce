// The catalog's YAML. It stands apart so that the launcher needs no YAML parser.
#include "host/gpu_catalog.h"

namespace envforge::host {

void GpuCatalog::add(const yaml::Node& rows) {
  for (const yaml::Node& row : rows.items()) {
    row.allow_keys({"capability", "architecture", "first_driver", "last_driver", "first_cuda", "last_cuda",
                    "models", "with_arm", "throttling", "jetson", "data_centre", "source"});
    const auto capability = parse_capability(row.required("capability").text());
    if (!capability) throw row["capability"].error("this is not a compute capability", "write it as in 8.6");
    GpuFamily& family = add_models(*capability, row["architecture"].text(), row["models"].texts());
    if (!row["first_driver"].empty()) family.first_driver = row["first_driver"].version()[0];
    if (!row["last_driver"].empty()) family.last_driver = row["last_driver"].version()[0];
    if (!row["first_cuda"].empty()) family.first_cuda = row["first_cuda"].version();
    if (!row["last_cuda"].empty()) family.last_cuda = row["last_cuda"].version();
    if (!row["jetson"].empty()) family.is_jetson = row["jetson"].flag();
    append(family.with_arm, row["with_arm"].texts());
    append(family.throttling, row["throttling"].texts());
    if (row["data_centre"].texts() == Strings{"all"})
      family.is_all_data_centre = true;
    else
      for (const std::string& name : row["data_centre"].texts()) {
        // A site may name an edition of a card, which the tables take for that card.
        if (!has(family.models, name)) add_models(*capability, "", {name});
        family.data_centre.push_back(name);
      }
  }
}

}  // namespace envforge::host
