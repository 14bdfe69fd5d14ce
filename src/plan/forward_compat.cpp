#include "plan/forward_compat.h"

#include <fmt/format.h>

#include "plan/rules.h"

namespace envforge::plan {

namespace {

bool works_with_gpu(const ForwardCompatRow& package, const host::GpuCatalog& catalog, const host::Gpu& gpu) {
  return catalog.is_data_centre(gpu) && package.gpus.admits(Version(capability_text(gpu.capability)));
}

/// Planning asks this of thousands of stacks, so it writes no message.
bool works_on(const ForwardCompatRow& package, const host::GpuCatalog& catalog, const host::Host& host) {
  return !host.wsl2 && !host.platform.is_windows() && host.platform.glibc >= package.glibc &&
         (host.driver.empty() || package.branches.contains(host.driver[0])) && !host.gpus.empty() &&
         std::ranges::all_of(host.gpus,
                             [&](const host::Gpu& gpu) { return works_with_gpu(package, catalog, gpu); });
}

}  // namespace

std::string obstacle_to(const ForwardCompatRow& package, const host::GpuCatalog& catalog,
                        const host::Host& host) {
  if (works_on(package, catalog, host)) return {};
  if (host.wsl2 || host.platform.is_windows()) return "it does not work on Windows or under WSL2";
  if (host.gpus.empty()) return "this host has no GPU";
  for (const host::Gpu& gpu : host.gpus) {
    if (!catalog.is_data_centre(gpu))
      return gpu.name.empty()
                 ? fmt::format("it is only for data-centre GPUs, and {} may be another kind; name the model",
                               gpu.label())
                 : fmt::format("it is only for data-centre GPUs, and {} is not one", gpu.name);
    if (!works_with_gpu(package, catalog, gpu))
      return fmt::format("its release {} does not support {}", package.version.text(), gpu.label());
  }
  if (host.platform.glibc < package.glibc) return "it needs glibc " + package.glibc.text();
  Strings branches;
  for (const unsigned branch : package.branches) branches.push_back(std::to_string(branch));
  return fmt::format("its release {} works only with driver {}", package.version.text(),
                     join_with_or(branches));
}

const ForwardCompatRow* forward_compat_for(const Matrix& matrix, const host::Host& host) {
  const ForwardCompatRow* newest = nullptr;
  for (const ForwardCompatRow& package : matrix.forward_compat) {
    if (works_on(package, matrix.gpus, host)) newest = &package;
  }
  return newest;
}

void add_forward_compat(const Matrix& matrix, std::vector<Candidate>& candidates) {
  std::vector<Candidate> copies;
  for (const ForwardCompatRow& package : matrix.forward_compat) {
    for (const Candidate& candidate : candidates) {
      if (candidate.stack.cuda.empty() || package.driver < candidate.cuda->floor.for_linux) continue;
      Candidate& copy = copies.emplace_back(candidate);
      copy.stack.forward_compat = package.version;
      copy.forward_compat = &package;
      copy.catalog = &matrix.gpus;
    }
  }
  std::ranges::move(copies, std::back_inserter(candidates));
}

bool uses_forward_compat(const Candidate& candidate, const host::Host& host) {
  return candidate.forward_compat != nullptr && needs_newer_driver(candidate, host) &&
         works_on(*candidate.forward_compat, *candidate.catalog, host);
}

host::Host as_seen_by(const Candidate& candidate, host::Host host) {
  if (uses_forward_compat(candidate, host)) host.driver = candidate.forward_compat->driver;
  return host;
}

}  // namespace envforge::plan
