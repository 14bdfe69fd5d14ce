#include "audit/clashes.h"

#include <fmt/format.h>

#include <unordered_map>

namespace envforge::audit {

std::vector<Clash> find_clashes(const std::vector<Distribution>& distributions) {
  std::unordered_map<std::string_view, std::pair<const Distribution*, const OwnedFile*>> owners;
  std::map<std::pair<const Distribution*, const Distribution*>, Clash> clashes;
  for (const Distribution& distribution : distributions) {
    for (const OwnedFile& file : distribution.files) {
      if (file.path.ends_with(".pyc")) continue;
      const auto [owner, its_file] = owners.try_emplace(file.path, &distribution, &file).first->second;
      // Packages that share a folder each bring its empty __init__.py.
      if (owner == &distribution || (file.size == 0U && its_file->size == 0U)) continue;
      Clash& clash = clashes.try_emplace({owner, &distribution}, Clash{owner, &distribution}).first->second;
      const bool differs = file.hash.empty() || file.hash != its_file->hash;
      // The file that is named as an example is the one that matters most.
      clash.files.insert(differs && (!clash.contents_differ || is_library_name(file.path))
                             ? clash.files.begin()
                             : clash.files.end(),
                         file.path);
      clash.contents_differ = clash.contents_differ || differs;
    }
  }
  std::vector<Clash> all;
  all.reserve(clashes.size());
  for (auto& entry : clashes) all.push_back(std::move(entry.second));
  return all;
}

Finding describe(const Clash& clash, const std::vector<const Distribution*>& on_gpu,
                 const PackageCommands& commands) {
  const bool is_ours = commands.installer == Installer::envforge;
  const std::string& example = clash.files.at(0);
  const auto inside = example.rfind("site-packages/");
  Severity severity = clash.contents_differ ? Severity::warning : Severity::info;
  Fix fix{is_ours ? "take one of them out of `pip`, if no other package needs it"
                  : "uninstall both, and install only the one that you need"};
  if (!clash.contents_differ)
    fix.text = "their copies are equal, so this matters only if one of the two is removed";
  // Which of the two builds runs, and so whether the GPU is used, then depends on the order of installing.
  if (clash.contents_differ && !on_gpu.empty() && is_library_name(example) && !is_ours)
    severity = Severity::error;
  if (severity == Severity::error && on_gpu.size() == 1)
    fix = run_this(commands.replace({clash.first->name, clash.second->name},
                                    on_gpu[0]->name + "==" + on_gpu[0]->version));
  return with_fix(
      Cause::version_conflict, severity,
      fmt::format("{} {} and {} {} both install {}{}", clash.first->name, clash.first->version,
                  clash.second->name, clash.second->version,
                  inside == std::string::npos ? example : example.substr(inside + 14),
                  clash.files.size() > 1 ? " and " + counted(clash.files.size() - 1, "other file") : ""),
      fix);
}

}  // namespace envforge::audit
