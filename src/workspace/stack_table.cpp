#include "workspace/stack_table.h"

namespace envforge {

namespace {

/// A GPU with no name at all would count as every model that a row selects.
constexpr const char* unselected_model = "any other model";

std::set<std::pair<Capability, std::string>> gpus_to_list(const activate::StackTable& table,
                                                          const manifest::Manifest& manifest,
                                                          bool has_forward_compat) {
  std::set<std::pair<Capability, std::string>> gpus{{activate::later_gpus, ""}};
  for (const host::GpuFamily& family : table.catalog.families()) {
    gpus.emplace(family.capability, "");
    for (const std::string& model : has_forward_compat ? family.data_centre : Strings())
      gpus.emplace(family.capability, model);
  }
  for (const host::IdenticalHosts& group : table.known) {
    for (const Capability capability : group.like.capabilities()) gpus.emplace(capability, "");
  }
  for (const manifest::Request& row : manifest.rows) {
    for (const std::string& name : row.gpu.names) {
      if (const auto model = table.catalog.find(name)) gpus.emplace(model->capability, model->name);
    }
  }
  return gpus;
}

}  // namespace

activate::StackTable make_stack_table(const plan::Matrix& matrix, const Recipe& recipe,
                                      const plan::ServedStacks& stacks, const host::Host& own) {
  activate::StackTable table{recipe.name, {}, plan::identical_hosts_of(matrix, stacks), {}, matrix.gpus};
  for (const plan::ServedStack& stack : stacks) table.platforms.push_back(stack.entry.platform);
  std::set<bool> systems{own.wsl2};
  for (const host::IdenticalHosts& group : table.known) {
    systems.insert(group.like.wsl2);
    for (const host::Gpu& gpu : group.like.gpus) {
      // A host file may name a model that the tables lack, or give it another capability.
      const auto listed = table.catalog.find(gpu.name);
      if (!gpu.name.empty() && (!listed || listed->capability != gpu.capability))
        table.catalog.add_models(gpu.capability, "", {gpu.name});
    }
  }
  const plan::StackRanker ranker(matrix, recipe.manifest, stacks);
  const bool has_forward_compat = std::ranges::any_of(stacks, [](const plan::ServedStack& stack) {
    return !stack.entry.choice.stack.forward_compat.empty();
  });
  for (const auto& [capability, model] : gpus_to_list(table, recipe.manifest, has_forward_compat)) {
    for (const bool wsl2 : systems) {
      host::Host host{"", wsl2, {}, own.platform, {{model.empty() ? unselected_model : model, capability}}};
      const std::size_t first = table.fits.size();
      for (const Version& driver : ranker.turning_points(host)) {
        host.driver = driver;
        const std::vector<std::size_t> fitting = ranker.fitting(host);
        if (table.fits.size() == first || table.fits.back().stacks != fitting)
          table.fits.push_back({wsl2, {model, capability}, driver, fitting});
      }
    }
  }
  return table;
}

}  // namespace envforge
