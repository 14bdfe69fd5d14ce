#include "sync/optional_packages.h"

#include <fmt/format.h>

#include "manifest/editor.h"

namespace envforge {

bool leave_out_optional(ProjectFiles& files, const Error& error, Reporter& reporter) {
  const auto is_blamed = [&](const std::string& item) {
    const manifest::Requirement each = manifest::parse_requirement(item).value_or(manifest::Requirement());
    return !error.package().empty() && (each.name == error.package() || each.location == error.package());
  };
  const Strings& optional = files.manifest().optional;
  const auto item = std::ranges::find_if(optional, is_blamed);
  if (item == optional.end()) return false;
  manifest::Editor editor(files.bytes(), files.path());
  if (!editor.remove_items("pip", is_blamed) || !editor.remove_items("optional", is_blamed)) return false;
  reporter.warn(fmt::format("going on without `{}`, which is optional: {}", *item, error.what()));
  files.set_manifest(editor.text());
  return true;
}

}  // namespace envforge
