#include "commands/package_reasons.h"

#include <fmt/format.h>

#include "cli/options.h"
#include "sync/nearest.h"
#include "sync/stacks_to_serve.h"

namespace envforge::cli {

namespace {

host::Host host_to_judge(Workspace& workspace, const Environment& environment, const HostOptions& options) {
  const host::Hosts hosts =
      hosts_for(workspace, options, usual_host(workspace, environment.require_current()));
  if (hosts.size() > 1)
    throw bad_input("this command can answer for only one machine", "give one --host, or several --gpu");
  return hosts.at(0);
}

}  // namespace

PackageReasons::PackageReasons(const Arguments& arguments, Workspace& workspace)
    : libraries_(workspace.matrix().libraries),
      name_(name_or_nearest(workspace, arguments.get("NAME"))),
      host_(host_to_judge(workspace, Environment(workspace.home(), name_), read_host_options(arguments))),
      held_(hold_current_for(workspace, Environment(workspace.home(), name_), host_)) {
  const manifest::Manifest manifest = stored_manifest(stack(), workspace.matrix());
  const lock::Entry entry = stack().entry();
  graph_ = read_package_graph(stack(), manifest.rows.at(entry.choice.row), workspace.matrix());
  if (has_error(plan::check_fit(workspace.matrix(), manifest, entry.choice, host_)))
    workspace.frontend().warn(fmt::format(
        "the stack of {} does not fit the machine ({}); `envforge plan` says why", name_, host_.summary()));
  parts_ = plan::find_holds(workspace.matrix(), manifest, entry.choice, host_);
  for (const Package& package : entry.cuda) of_cuda_.push_back(package.name);
}

const plan::HeldPart* PackageReasons::part_named(const std::string& package) const {
  const Library* library = libraries_.in_package(package);
  if (library == nullptr) library = libraries_.named(package);
  const auto part = std::ranges::find(parts_,
                                      library != nullptr       ? library->id
                                      : has(of_cuda_, package) ? "cuda"
                                                               : package,
                                      &plan::HeldPart::id);
  return part == parts_.end() ? nullptr : &*part;
}

const plan::HeldPart* PackageReasons::part_tied_to(const std::string& package) const {
  if (const plan::HeldPart* own = part_named(package); own != nullptr || !graph_.contains(package))
    return own;
  for (const auto& neighbours : {graph_.at(package).needs, dependents_of(graph_, package)}) {
    for (const PackageNode::Need& other : neighbours) {
      if (starts_with_any(other.versions, {"==", "~="}) && part_named(other.name) != nullptr)
        return part_named(other.name);
    }
  }
  return nullptr;
}

std::string describe_hold(const plan::HeldPart& part, const plan::Hold& hold) {
  const std::string newer = part.title + " " + hold.newer.text();
  const std::string why = hold.why.empty() ? "" : ": " + hold.why;
  switch (hold.by) {
    case plan::Hold::By::update:
      return fmt::format("{} fits too, and `envforge update {}` tries it", newer, part.id);
    case plan::Hold::By::manifest:
      return fmt::format("the manifest's versions rule out {}, which fits this machine", newer);
    case plan::Hold::By::index:
      return part.id == "cuda" ? newer + " comes with a build of the framework that is not on PyPI"
                               : fmt::format(
                                     "{} fits too, but its build is not on PyPI. To take it from {}'s own "
                                     "index, write `framework: {} {}`",
                                     newer, part.title, part.id, hold.newer.text());
    case plan::Hold::By::driver: return fmt::format("the driver rules out {}{}", newer, why);
    case plan::Hold::By::gpu: return fmt::format("the GPU rules out {}{}", newer, why);
  }
  return {};
}

std::string format_holds(const std::vector<plan::HeldPart>& parts) {
  std::string text;

  for (const plan::HeldPart& part : parts) {
    // What holds a framework holds its CUDA too.
    if (part.id == "cuda" && !text.empty()) continue;
    if (!part.holds.empty())
      text += fmt::format("{} {} is not the newest:\n", part.title, part.version.text());
    for (const plan::Hold& hold : part.holds) {
      text += "  " + describe_hold(part, hold) + "\n";
    }
  }
  return text;
}

Json holds_json(const std::vector<plan::HeldPart>& parts) {
  Json list = Json::array();
  for (const plan::HeldPart& part : parts) {
    for (const plan::Hold& hold : part.holds)
      list.push_back({{"part", part.id},
                      {"version", part.version.text()},
                      {"newer", hold.newer.text()},
                      {"by", plan::name_of(hold.by)},
                      {"message", describe_hold(part, hold)}});
  }
  return list;
}

}  // namespace envforge::cli
