#include "generation/forward_compat_table.h"

#include "plan/forward_compat.h"
#include "plan/rules.h"

namespace envforge {

namespace {

/// A GPU that needs no help may still stand beside one that does, so both ways can be open.
std::vector<std::size_t> ways_to_run(const plan::Candidate& candidate, const host::Host& host) {
  std::vector<std::size_t> ways;
  if (!plan::needs_newer_driver(candidate, host)) ways.push_back(activate::with_own_driver);
  if (candidate.forward_compat != nullptr &&
      plan::obstacle_to(*candidate.forward_compat, *candidate.catalog, host).empty())
    ways.push_back(activate::with_forward_compat);
  return ways;
}

}  // namespace

activate::StackTable make_forward_compat_table(const plan::Matrix& matrix, const lock::Entry& entry,
                                               const std::string& name) {
  const plan::Candidate candidate = plan::look_up(matrix, entry.choice.stack, entry.platform);
  activate::StackTable table{name, {entry.platform, entry.platform}, {}, {}, matrix.gpus};
  std::set<std::pair<Capability, std::string>> gpus{{activate::later_gpus, ""}};
  for (const host::GpuFamily& family : matrix.gpus.families()) {
    gpus.emplace(family.capability, "");
    for (const std::string& model : family.data_centre) gpus.emplace(family.capability, model);
  }
  for (const auto& [capability, model] : gpus) {
    host::Host host{"", false, {}, entry.platform, {{model, capability}}};
    const std::size_t first = table.fits.size();
    for (const Version& driver : plan::turning_points_of(candidate, host)) {
      host.driver = driver;
      const std::vector<std::size_t> ways = ways_to_run(candidate, host);
      if (table.fits.size() == first || table.fits.back().stacks != ways)
        table.fits.push_back({false, host.gpus[0], driver, ways});
    }
  }
  return table;
}

}  // namespace envforge
