#include "manifest/steps.h"

#include <fmt/format.h>

#include "manifest/manifest.h"

namespace envforge::manifest {
namespace {

constexpr std::size_t max_steps = 256;

Step read_step(const yaml::Node& node) {
  node.allow_keys({"name", "run", "inputs", "needs"});
  Step step{std::string(trim(node.required("name").text())), node.required("run").text(),
            node["inputs"].texts(), node["needs"].texts()};
  if (!is_valid_name(step.name))
    throw node.error(fmt::format("`{}` is not a valid name for a step", step.name), std::string(name_rule));
  if (has(step.inputs, ""))
    throw node["inputs"].error("an input is empty", "name a file, a folder or a pattern");
  for (Strings* list : {&step.inputs, &step.needs}) {
    std::ranges::sort(*list);
    list->erase(std::unique(list->begin(), list->end()), list->end());
  }
  return step;
}

/// Each of `waiting` needs another of them, so following those needs must lead to a cycle.
std::string cycle_in(const std::vector<Step>& waiting) {
  Strings path{waiting[0].name};
  while (std::ranges::count(path, path.back()) == 1) {
    const Strings& needs = std::ranges::find(waiting, path.back(), &Step::name)->needs;
    path.push_back(
        std::ranges::find_if(waiting, [&](const Step& step) { return has(needs, step.name); })->name);
  }
  return join({std::ranges::find(path, path.back()), path.end()}, " needs ");
}

}  // namespace

std::vector<Step> read_steps(const yaml::Node& list) {
  if (list.items().size() > max_steps)
    throw list.error(fmt::format("`build` has over {} steps", max_steps), "let one step run make or ninja");
  std::vector<Step> waiting;
  Strings names;
  for (const yaml::Node& node : list.items()) {
    waiting.push_back(read_step(node));
    if (has(names, waiting.back().name))
      throw node.error(fmt::format("two steps are named `{}`", waiting.back().name), "rename one");
    names.push_back(waiting.back().name);
  }
  for (const yaml::Node& node : list.items()) {
    for (const std::string& need : node["needs"].texts()) {
      if (!has(names, need))
        throw node["needs"].error(fmt::format("there is no step `{}`", need), suggest(need, names));
    }
  }
  std::vector<Step> ordered;
  for (Strings done; !waiting.empty();) {
    const auto ready = std::ranges::find_if(waiting, [&](const Step& step) {
      return std::ranges::all_of(step.needs, [&](const std::string& need) { return has(done, need); });
    });
    if (ready == waiting.end())
      throw list.error("the build steps form a cycle: " + cycle_in(waiting), "take one of those `needs` out");
    done.push_back(ready->name);
    ordered.push_back(std::move(*ready));
    waiting.erase(ready);
  }
  return ordered;
}

}  // namespace envforge::manifest
