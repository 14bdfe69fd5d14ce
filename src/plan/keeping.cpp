#include "plan/keeping.h"

#include <set>

#include "plan/candidates.h"
#include "plan/implied.h"
#include "plan/lock_entries.h"
#include "plan/rules.h"

namespace envforge::plan {

namespace {

/// Only the rows' drivers, GPUs and order, which say whom an entry is for.
manifest::Manifest only_selectors(const manifest::Manifest& manifest,
                                  const std::vector<lock::Entry>& entries) {
  manifest::Manifest bare;
  for (const lock::Entry& entry : entries) {
    while (bare.rows.size() <= std::min<std::size_t>(entry.choice.row, 1000)) {
      manifest::Request row;
      row.allow_jit = true;
      if (bare.rows.size() < manifest.rows.size()) {
        row.driver = manifest.rows[bare.rows.size()].driver;
        row.gpu = manifest.rows[bare.rows.size()].gpu;
      }
      bare.rows.push_back(row);
    }
  }
  return bare;
}

std::set<Version> known_drivers(const Matrix& matrix, const manifest::Manifest& manifest) {
  std::set<Version> drivers;
  for (const CudaRow& row : matrix.cuda)
    drivers.insert({row.floor.for_linux, row.releases.rbegin()->second.for_linux});
  for (const manifest::Request& row : manifest.rows) drivers.insert(row.driver.lowest());
  drivers.erase(Version());
  return drivers;
}

bool has_same_python(const Matrix& matrix, const Candidate& candidate, const manifest::Request& request,
                     const Version& python) {
  const Version& planned = candidate.stack.python;
  if (planned.empty() || python.empty()) return planned == python;
  const std::vector<Version> others = other_pythons(matrix, candidate, request);
  return python.starts_with(planned) || std::ranges::find(others, python.first(2)) != others.end();
}

}  // namespace

std::vector<Stack> plans_leading_to(const Matrix& matrix, const manifest::Request& row, const Stack& stack) {
  manifest::Request request = with_implied(matrix, row);
  if (request.frameworks().size() != stack.libraries.size()) return {};
  for (const StackLibrary& library : stack.libraries) {
    if (!request.has_framework(library.id) || !request.version_of(library.id).admits(library.version))
      return {};
    request.version_of(library.id) = VersionSpec(library.version);
  }
  // With a framework's own wheels, the stack has their real versions, which the tables may not know.
  for (const auto& [spec, version] : {std::pair{&request.cuda, stack.cuda}, {&request.cudnn, stack.cudnn}}) {
    if (version.empty()) continue;
    if (!spec->admits(version)) return {};
    if (!stack.own_wheels) *spec = VersionSpec(version);
  }
  std::vector<Stack> plans;
  for (const Candidate& candidate : candidates_for(matrix, request).stacks) {
    const Stack& planned = candidate.stack;
    const bool has_same_cuda = stack.own_wheels ? planned.cuda[0] == stack.cuda[0]
                                                : planned.cuda == stack.cuda && planned.cudnn == stack.cudnn;
    if (planned.libraries == stack.libraries && planned.own_wheels == stack.own_wheels &&
        planned.forward_compat == stack.forward_compat && has_same_cuda &&
        has_same_python(matrix, candidate, request, stack.python))
      plans.push_back(planned);
  }
  return plans;
}

const lock::Entry* earlier_entry_for(const Matrix& matrix, const manifest::Manifest& manifest,
                                     const std::vector<lock::Entry>& entries, const host::Host& host) {
  return entry_among(entries, matrix, only_selectors(manifest, entries), host);
}

std::vector<host::Host> stand_ins_for(const Matrix& matrix, const manifest::Manifest& manifest,
                                      const std::vector<lock::Entry>& entries, const lock::Entry& entry) {
  const host::Host bare{.name = "another machine", .driver = {}, .platform = entry.platform, .gpus = {}};
  const Candidate candidate = look_up(matrix, entry.choice.stack, entry.platform);
  const std::set<Version> drivers = known_drivers(matrix, manifest);
  std::vector<host::Host> hosts;
  for (const host::GpuFamily& family : matrix.gpus.families()) {
    host::Host host = bare;
    host.gpus = {{"", family.capability}};
    if (entry.choice.stack.cuda.empty() || assess(candidate, host, true).cuda != Support::native) continue;
    const auto oldest = std::ranges::find_if(drivers, [&](const Version& driver) {
      host.driver = driver;
      return assess(candidate, host, true).faults() == 0 &&
             earlier_entry_for(matrix, manifest, entries, host) == &entry;
    });
    if (oldest != drivers.end()) hosts.push_back(host);
  }
  return hosts.empty() ? std::vector{bare} : hosts;
}

Plan plan_least_change(const Matrix& all_tables, const manifest::Manifest& manifest,
                       const std::vector<host::Host>& hosts, Stack previous) {
  const Matrix& matrix = all_tables.for_platform(hosts.at(0).platform);
  manifest::Manifest implied = manifest;
  for (manifest::Request& row : implied.rows) row = with_implied(matrix, row);
  std::erase_if(previous.libraries, [&](const StackLibrary& library) {
    return std::ranges::none_of(implied.rows,
                                [&](const manifest::Request& row) { return row.has_framework(library.id); });
  });
  Plan plan = make_plan(matrix, implied, hosts, &previous);
  for (HostPlan& each : plan.hosts) {
    if (!each.choice || each.choice->stack.python.empty()) continue;
    const std::vector<Version> others =
        other_pythons(matrix, look_up(matrix, each.choice->stack), implied.rows[each.choice->row]);
    if (std::ranges::find(others, previous.python) != others.end())
      each.choice->stack.python = previous.python;
  }
  return plan;
}

}  // namespace envforge::plan
