#include "activate/redirect_folder.h"

#include "activate/forwarding.h"
#include "activate/launch.h"

namespace envforge::activate {
namespace {

constexpr std::string_view marker_start = "current-";

}  // namespace

fs::path current_marker(const fs::path& redirect) {
  for (const std::string& name : on_windows ? names_in(redirect / records_folder) : Strings()) {
    if (name.starts_with(marker_start) && parse_number(name.substr(marker_start.size())))
      return redirect / records_folder / name;
  }
  return {};
}

fs::path marker_for(const fs::path& redirect, const fs::path& generation) {
  return redirect / records_folder / (std::string(marker_start) + generation.filename().string());
}

fs::path generation_behind(const fs::path& redirect) {
  const std::string marker = current_marker(redirect).filename();
  if (marker.empty()) return {};
  return redirect.parent_path().parent_path() / "generations" / redirect.filename() /
         marker.substr(marker_start.size());
}

fs::path shown_environment_record(const fs::path& editor_folder) {
  return editor_folder / records_folder / "shown-environment";
}

fs::path folder_behind(const fs::path& folder) {
  const fs::path environment = on_windows ? read_environment_record(shown_environment_record(folder)) : "";
  return environment.empty() ? generation_behind(folder) : environment;
}

}  // namespace envforge::activate
