#include "workspace/package_graph.h"

#include <fmt/format.h>

#include "activate/launch.h"
#include "generation/conda_packages.h"
#include "generation/contents.h"
#include "generation/dependencies.h"
#include "model/wheel_metadata.h"

namespace envforge {

namespace {

class GraphReader {
 public:
  explicit GraphReader(const Generation& stack)
      : stack_(stack), entry_(stack.entry()), folders_(metadata_folders(stack)) {}

  PackageGraph read(const manifest::Request& request, const Libraries& libraries) {
    add_conda_packages();
    for (const auto& [name, folder] : folders_) {
      const std::string metadata = try_read_file(folder / "METADATA").value_or("");
      graph_[name] = {join(metadata_values(metadata, "Version"), "")};
      for (const std::string& line : metadata_values(metadata, "Requires-Dist")) {
        if (const auto need = manifest::parse_requirement(line)) declared_[name].push_back(*need);
      }
    }
    for (const auto& each : folders_) add_needs(each.first, "");
    add_reasons(request, libraries);
    return graph_;
  }

 private:
  void add_conda_packages() {
    for (const Packages* list : {&entry_.toolchain, &entry_.interpreter, &entry_.cuda}) {
      for (const Package& package : *list) {
        if (!package.is_python()) graph_[package.name] = {package.version, {}, {}, true};
      }
    }
    const fs::path python = activate::read_launch(stack_.root()).interpreter;
    if (python.empty()) return;
    for (const CondaPackage& package :
         conda_packages_in(on_windows ? python.parent_path() : python.parent_path().parent_path())) {
      for (const std::string& need : package.needs) {
        if (graph_.contains(package.name) && graph_.contains(need)) add_need(package.name, {need, ""});
      }
    }
  }

  void add_need(const std::string& name, const PackageNode::Need& need) {
    std::vector<PackageNode::Need>& needs = graph_.at(name).needs;
    const auto place = std::ranges::lower_bound(needs, need.name, {}, &PackageNode::Need::name);
    if (place == needs.end() || place->name != need.name)
      needs.insert(place, need);
    else if (!contains(place->versions, need.versions))
      place->versions += (place->versions.empty() ? "" : ",") + need.versions;
  }

  // NOLINTNEXTLINE(misc-no-recursion): each extra is followed once
  void add_needs(const std::string& name, const std::string& extra) {
    if (!declared_.contains(name) || !followed_.emplace(name, extra).second) return;
    for (const manifest::Requirement& need : declared_.at(name)) {
      // Packages spell an extra with either `_` or `-`.
      const auto holds_for = [&](const std::string& spelling) {
        return manifest::marker_holds(need.marker, {entry_.platform, entry_.python_series(), spelling})
            .value_or(true);
      };
      if (!graph_.contains(need.name) ||
          !(extra.empty() ? holds_for("-") : holds_for(extra) || holds_for(replace_all(extra, "-", "_"))))
        continue;
      if (need.name != name) add_need(name, {need.name, need.versions});
      for (const std::string& more : need.extras) add_needs(need.name, more);
    }
  }

  void explain(const std::string& name, const std::string& reason, bool is_asked_for) {
    if (!graph_.contains(name)) return;
    graph_[name].reasons.push_back(reason);
    graph_[name].is_asked_for = graph_[name].is_asked_for || is_asked_for;
  }

  [[nodiscard]] std::string name_of_asked(const manifest::Requirement& asked) const {
    for (const Package& package : asked.name.empty() ? entry_.python : Packages()) {
      const auto* local = std::get_if<LocalPath>(&package.origin);
      const auto* git = std::get_if<GitCommit>(&package.origin);
      const auto* remote = std::get_if<UrlFile>(&package.origin);
      if ((local != nullptr && (fs::path(local->path) / "").lexically_normal() ==
                                   (fs::path(asked.location) / "").lexically_normal()) ||
          (git != nullptr && contains(redact(asked.location), git->url)) ||
          (remote != nullptr && contains(redact(asked.location), remote->url)))
        return package.name;
    }
    return asked.name;
  }

  void add_reasons(const manifest::Request& request, const Libraries& libraries) {
    for (const manifest::Requirement& asked : manifest::parse_requirements(request.pip)) {
      if (manifest::marker_holds(asked.marker, {entry_.platform, entry_.python_series()}) == false) continue;
      explain(name_of_asked(asked), fmt::format("in the manifest as `{}`", redact(asked.text())), true);
      for (const std::string& extra : asked.extras) add_needs(name_of_asked(asked), extra);
    }
    for (const std::string& spec : request.conda)
      explain(manifest::conda_name(manifest::without_channel(spec)),
              fmt::format("under `conda` in the manifest as `{}`", redact(spec)), true);
    for (const PackageChange& change : package_changes(stack_))
      explain(change.name, "installed by hand", true);
    for (const auto& each : folders_) {
      const Library* library = libraries.in_package(each.first);
      if (library != nullptr && request.has_framework(library->id))
        explain(each.first, "the manifest's framework", true);
    }
    for (const Package& package : entry_.cuda) explain(package.name, "a part of the stack's CUDA", false);
    for (const Package& package : entry_.toolchain) explain(package.name, "a part of the compiler", false);
    explain("python", "the stack's Python", false);
    for (auto& [name, node] : graph_) {
      if (node.reasons.empty() && dependents_of(graph_, name).empty())
        node.reasons.emplace_back("added by envforge or by a build step");
    }
  }

  const Generation& stack_;
  lock::Entry entry_;
  std::map<std::string, fs::path> folders_;
  std::map<std::string, manifest::Requirements> declared_;
  std::set<std::pair<std::string, std::string>> followed_;
  PackageGraph graph_;
};

}  // namespace

PackageGraph read_package_graph(const Generation& stack, const manifest::Request& request,
                                const plan::Matrix& matrix) {
  return GraphReader(stack).read(request, matrix.libraries);
}

std::vector<PackageNode::Need> dependents_of(const PackageGraph& graph, const std::string& name) {
  std::vector<PackageNode::Need> dependents;
  for (const auto& [other, node] : graph) {
    if (const auto need = std::ranges::find(node.needs, name, &PackageNode::Need::name);
        need != node.needs.end())
      dependents.push_back({other, need->versions});
  }
  return dependents;
}

}  // namespace envforge
