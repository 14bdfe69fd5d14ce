#include "manifest/harmless.h"

#include "util/url.h"
#include "util/yaml_tables.h"

namespace envforge::manifest {
namespace {

bool is_listed(std::string_view list, const std::string& name) {
  static const yaml::Node lists = yaml::builtin("manifests/consent/lists.yaml");
  return std::ranges::any_of(lists[list].children, [&](const yaml::Node& item) {
    const Strings ends = split(item.value, '*');
    return ends.size() == 1 ? name == ends[0] : name.starts_with(ends[0]) && name.ends_with(ends[1]);
  });
}

bool is_plain_value(const std::string& value) {
  return value.empty() || made_of(value, " _.,:;+=-");
}

/// The environment's own folders hold only what the lock has put there.
bool stays_in_prefix(const std::string& value) {
  return std::ranges::all_of(split(value, ':'), [](const std::string& folder) {
    return folder.starts_with("${prefix}/") && made_of(folder.substr(9), "/_.-") && !contains(folder, "..");
  });
}

}  // namespace

bool is_harmless_variable(const std::string& name, const std::string& value) {
  // A package could bring a folder with an `ls` of its own, so PATH is not among these.
  if (has({"LD_LIBRARY_PATH", "LIBRARY_PATH", "CPATH", "CUDNN_PATH", "CUDNN_HOME"}, name))
    return stays_in_prefix(value);
  if (name == "MPLBACKEND") return made_of(value, "");
  if (name == "XLA_FLAGS" || name == "TF_XLA_FLAGS")
    return is_plain_value(value) &&
           std::ranges::none_of(Strings{"dir", "ptx", "file", "path", "dump"},
                                [&](const std::string& word) { return contains(value, word); });
  if (is_listed("data_folders", name))
    return !has_scheme(value) && made_of(replace_all(value, "${prefix}", "/"), " /_.:~-");
  return is_listed("harmless_variables", name) && is_plain_value(value);
}

bool is_system_program(const std::string& name) {
  return is_listed("system_programs", name);
}

}  // namespace envforge::manifest
