#include "plan/planner.h"

#include <fmt/format.h>

#include "plan/candidates.h"
#include "plan/cover.h"
#include "plan/elsewhere.h"
#include "plan/forward_compat.h"
#include "plan/gpu_requirements.h"
#include "plan/implied.h"
#include "plan/ranking.h"

namespace envforge::plan {
namespace {

using manifest::Manifest;
using manifest::Request;

/// The stacks that a host accepts, best first: those that fit, and that equal its best one in the first two
/// entries of their rank.
std::vector<std::size_t> accepted_by(const host::Host& host, const std::vector<Candidate>& candidates,
                                     const Request& request, const Stack* previous) {
  std::vector<std::size_t> order = fitting(candidates, request, host, previous);
  if (order.empty()) return order;
  const Rank best = rank(candidates[order[0]], request, host);
  std::erase_if(order, [&](std::size_t i) {
    const Rank other = rank(candidates[i], request, host);
    return other[0] != best[0] || other[1] != best[1];
  });
  return order;
}

bool fits_only_with_cuda(const Matrix& matrix, Request request) {
  return std::exchange(request.without_cuda, false) && !gpu_requirements_in(matrix, request).empty() &&
         !candidates_for(matrix, request).stacks.empty();
}

/// The errors of the candidate that comes closest to fitting.
Findings closest_errors(const Matrix& matrix, const Request& request, const Candidates& candidates,
                        const host::Host& host) {
  Findings findings = host_errors(matrix, request, host);
  // An error that brings its own fix has nothing to do with versions.
  if (!findings.empty() && !findings[0].fix.empty()) return findings;
  findings = candidates.conflict;
  if (!findings.empty() && fits_only_with_cuda(matrix, request)) {
    for (Finding& finding : findings)
      finding.fix = "take `cuda: none` out of the manifest, or the package that needs CUDA";
  }
  if (!candidates.stacks.empty()) {
    const auto closeness = [&](const Candidate& c) {
      return std::pair(assess(c, host, request.allow_jit).faults(), rank(c, request, host));
    };
    findings =
        explain_fit(*std::ranges::min_element(candidates.stacks, {}, closeness), host, request.allow_jit);
    std::erase_if(findings, [](const Finding& finding) { return finding.severity != Severity::error; });
    // The manifest may not name the CUDA that is at fault, so the package that chose it is named.
    for (const GpuRequirement& need :
         findings.empty() ? std::vector<GpuRequirement>() : gpu_requirements_in(matrix, request)) {
      if (const PackageBuild& build = need.family.builds[0];
          need.family.builds.size() == 1 && !build.cuda.any() && build.gpus.any())
        findings.insert(findings.begin(),
                        {findings[0].cause, Severity::error,
                         fmt::format("`{}` is built for CUDA {}", need.asked.text(), build.cuda.text()), ""});
    }
  }
  add_new(findings, host_errors(matrix, request, host));
  return findings;
}

// NOLINTNEXTLINE(misc-no-recursion): it plans for Linux, which does not come here again
bool fits_under_wsl2(const Matrix& matrix, const manifest::Manifest& manifest, host::Host host) {
  host::set_system(host, "wsl2");
  return make_plan(matrix, manifest, {host}).ok();
}

void explain_refusal(const Matrix& matrix, const Manifest& manifest, const std::vector<Candidates>& rows,
                     HostPlan& plan) {
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const std::vector<Suggestion> suggestions = suggest_changes(matrix, manifest.rows[row], plan.host);
    Strings ways;
    for (const Suggestion& suggestion : suggestions) ways.push_back(suggestion.text());
    for (Finding finding : closest_errors(matrix, manifest.rows[row], rows[row], plan.host)) {
      if (rows.size() > 1) finding.message = fmt::format("matrix row {}: {}", row + 1, finding.message);
      for (const manifest::Framework& framework : manifest.rows[row].frameworks()) {
        const MissingBuilds* missing = matrix.missing_builds(framework.id);
        if (missing == nullptr || missing->instead.empty() || !finding.fix.empty()) continue;
        if (plan.host.platform.is_windows() && !fits_under_wsl2(matrix, manifest, plan.host)) continue;
        finding.fix = missing->instead;
        if (!matrix.rows_of(framework.id).empty() && !ways.empty() && !has(ways, missing->instead))
          ways.push_back(missing->instead);
      }
      if (ways.empty() && !finding.fix.empty()) {
        plan.findings.push_back(std::move(finding));
        continue;
      }
      finding.fix = ways.empty() ? "no other version or driver helps: change the packages or the framework, "
                                   "or plan for other GPUs"
                                 : join(ways, "; or ");
      finding.alternatives = ways;
      if (rows.size() == 1 && std::ranges::any_of(suggestions, [](const Suggestion& each) {
            return each.only_moves_versions() || !each.variants.empty();
          })) {
        finding.alternatives.emplace_back(relax_advice);
        finding.fix = join(finding.alternatives, "; or ");
      }
      plan.findings.push_back(std::move(finding));
    }
    if (plan.suggestions.empty()) plan.suggestions = suggestions;
  }
}

/// Says why the key does nothing for a host whose driver is older than the package's.
void explain_idle_forward_compat(const Matrix& matrix, const Request& request, HostPlan& plan) {
  const host::Host& host = plan.host;
  if (!request.allow_forward_compat || request.without_cuda || host.driver.empty() || host.gpus.empty() ||
      matrix.forward_compat.empty())
    return;
  const ForwardCompatRow& newest = matrix.forward_compat.back();
  const ForwardCompatRow* usable = forward_compat_for(matrix, host);
  const bool is_enough = usable != nullptr && (usable->version[0] == newest.version[0] ||
                                               (plan.choice && !plan.choice->stack.forward_compat.empty()));
  if (reaches(host.driver, matrix.cuda.back().floor.for_linux) || is_enough) return;
  plan.findings.push_back(
      {Cause::harmless, Severity::info,
       fmt::format(
           "`forward_compat: allow` cannot give this host CUDA {}, because NVIDIA's package does not fit: ",
           newest.version[0]) +
           obstacle_to(newest, matrix.gpus, host),
       ""});
}

/// Candidates have only the newest release of each table row, and an installed one may be older.
void add_same_release(const Matrix& matrix, Request request, const Stack& previous,
                      std::vector<Candidate>& candidates) {
  if (request.framework.empty() || request.framework != previous.framework().id) return;
  for (const StackLibrary& library : previous.libraries)
    request.add_framework({library.id, VersionSpec(library.version)});
  const std::vector<Candidate> same = candidates_for(matrix, request).stacks;
  candidates.insert(candidates.end(), same.begin(), same.end());
}

/// Gives the hosts that have no stack yet one from `row`, where any fits.
void assign_row(const Matrix& matrix, const Manifest& manifest, std::size_t row,
                const std::vector<Candidate>& candidates, const Stack* previous,
                std::vector<HostPlan>& plans) {
  const Request& request = manifest.rows[row];
  std::vector<HostPlan*> served;
  std::vector<std::vector<std::size_t>> accepted;
  for (HostPlan& plan : plans) {
    if (plan.choice || !host_errors(matrix, request, plan.host).empty()) continue;
    std::vector<std::size_t> stacks = accepted_by(plan.host, candidates, request, previous);
    if (stacks.empty()) continue;
    served.push_back(&plan);
    accepted.push_back(std::move(stacks));
  }
  const std::vector<std::size_t> shared = fewest_stacks(accepted);
  for (std::size_t i = 0; i < served.size(); ++i) {
    HostPlan& plan = *served[i];
    const Candidate& chosen = candidates[*std::ranges::find_first_of(accepted[i], shared)];
    plan.choice = {row, chosen.stack};
    plan.reasons = reasons_for(matrix, chosen, candidates, request, plan.host);
    plan.findings = check_fit(matrix, manifest, *plan.choice, plan.host);
  }
}

/// All the hosts are of the matrix's platform.
Plan plan_one_platform(const Matrix& matrix, const Manifest& written, const std::vector<host::Host>& hosts,
                       const Stack* previous) {
  Manifest manifest = written;
  for (Request& row : manifest.rows) row = with_implied(matrix, row, previous);

  // A lab has many hosts but few kinds of host.
  std::map<Strings, std::size_t> kinds;
  std::vector<HostPlan> by_kind;
  const auto kind_of = [](const host::Host& host) {
    Strings kind{host.kind()};
    // Findings name the GPU, so two models of one compute capability are planned apart.
    for (const host::Gpu& gpu : host.gpus) kind.push_back(gpu.name);
    return kind;
  };
  for (const host::Host& host : hosts) {
    if (kinds.try_emplace(kind_of(host), by_kind.size()).second) by_kind.push_back({host, {}, {}, {}, {}});
  }
  std::vector<Candidates> rows;
  for (std::size_t row = 0; row < manifest.rows.size(); ++row) {
    rows.push_back(candidates_for(matrix, manifest.rows[row]));
    if (previous != nullptr) add_same_release(matrix, manifest.rows[row], *previous, rows.back().stacks);
    assign_row(matrix, manifest, row, rows.back().stacks, previous, by_kind);
  }
  for (HostPlan& plan : by_kind) {
    if (!plan.choice) explain_refusal(matrix, manifest, rows, plan);
    explain_idle_forward_compat(matrix, manifest.rows[plan.choice ? plan.choice->row : 0], plan);
    if (!plan.choice) continue;
    for (Finding finding : namesakes_in(matrix, manifest.rows[plan.choice->row])) {
      finding.severity = Severity::warning;
      plan.findings.push_back(std::move(finding));
    }
    for (const std::string& sentence : describe_implied(matrix, written.rows[plan.choice->row]))
      plan.findings.push_back({Cause::harmless, Severity::info, sentence, ""});
  }
  Plan plan;
  for (const host::Host& host : hosts) {
    plan.hosts.push_back(by_kind[kinds.at(kind_of(host))]);
    plan.hosts.back().host = host;
  }
  return plan;
}

}  // namespace

bool Plan::ok() const {
  return std::ranges::all_of(hosts, [](const HostPlan& plan) { return plan.choice.has_value(); });
}

std::vector<Plan::Group> Plan::groups() const {
  std::vector<Group> all;
  for (const HostPlan& plan : hosts) {
    if (!plan.choice) continue;
    auto group = std::ranges::find_if(all, [&](const Group& each) { return each.serves(plan); });
    if (group == all.end()) group = all.insert(all.end(), {*plan.choice, {}});
    group->hosts.push_back(plan.host);
  }
  return all;
}

std::vector<Choice> Plan::choices() const {
  std::vector<Choice> distinct;
  for (const HostPlan& plan : hosts) {
    if (plan.choice && std::ranges::find(distinct, *plan.choice) == distinct.end())
      distinct.push_back(*plan.choice);
  }
  return distinct;
}

Plan make_plan(const Matrix& matrix, const Manifest& written, const std::vector<host::Host>& hosts,
               const Stack* previous) {
  std::map<std::string, host::Hosts> by_platform;
  std::map<std::string, std::vector<std::size_t>> places;
  for (std::size_t i = 0; i < hosts.size(); ++i) {
    by_platform[hosts[i].platform.name()].push_back(hosts[i]);
    places[hosts[i].platform.name()].push_back(i);
  }
  Plan plan{std::vector<HostPlan>(hosts.size())};
  for (const auto& [name, own] : by_platform) {
    Plan part = plan_one_platform(matrix.for_platform(own[0].platform), written, own, previous);
    for (std::size_t i = 0; i < own.size(); ++i) plan.hosts[places.at(name)[i]] = std::move(part.hosts[i]);
  }
  return plan;
}

void suggest_forward_compat(const Matrix& matrix, Manifest manifest, Plan& plan) {
  host::Hosts hosts;
  for (const HostPlan& each : plan.hosts) hosts.push_back(each.host);
  if (std::ranges::all_of(manifest.rows, &Request::allow_forward_compat) ||
      std::ranges::none_of(
          hosts, [&](const host::Host& host) { return forward_compat_for(matrix, host) != nullptr; }))
    return;
  for (Request& row : manifest.rows) row.allow_forward_compat = true;
  const Plan with_it = make_plan(matrix, manifest, hosts);
  for (std::size_t i = 0; i < hosts.size(); ++i) {
    HostPlan& own = plan.hosts[i];
    const std::optional<Choice>& other = with_it.hosts[i].choice;
    if (!own.choice || !other || other == own.choice ||
        !uses_forward_compat(look_up(matrix, other->stack, hosts[i].platform), hosts[i]))
      continue;
    own.suggestions.push_back({{{"forward_compat", "allow"}}, {}, other->stack});
    own.findings.push_back(
        {Cause::harmless, Severity::info,
         "with NVIDIA's forward-compatibility package, this driver could run " + other->stack.summary(),
         own.suggestions.back().text() + "; if the project has a lock, then run `envforge lock --upgrade`"});
  }
}

Findings check_fit(const Matrix& all_tables, const Manifest& manifest, const Choice& choice,
                   const host::Host& host) {
  const Matrix& matrix = all_tables.for_platform(host.platform);
  const Request& request = manifest.rows.at(choice.row);
  const Candidate candidate = look_up(matrix, choice.stack);
  // A manifest that only prefers to have no CUDA has got none here, so the driver need not support the GPU.
  Request limits;
  limits.gpu = request.gpu;
  limits.driver = request.driver;
  limits.without_cuda = choice.stack.cuda.empty();
  Findings findings = host_errors(matrix, limits, host);
  add_new(findings, explain_fit(candidate, host, request.allow_jit));
  add_new(findings, stack_warnings(matrix, candidate, request));
  for (const host::Gpu& gpu : host.gpus) {
    if (choice.stack.cuda.empty() || matrix.gpus.family(gpu.capability) != nullptr) continue;
    add_new(findings,
            {{Cause::beyond_matrix, Severity::warning,
              fmt::format("envforge's tables do not have {}, so this plan is a best guess", gpu.label()),
              "run `envforge check` on that machine"}});
  }
  if (host.platform.processor != Platform::arm && matrix.gpus.implies_arm(host))
    findings.push_back(
        {Cause::beyond_matrix, Severity::warning,
         fmt::format("this GPU comes only with an Arm processor, and the host is described as {}",
                     host.platform.processor_name()),
         "take `arch` out of the host's description"});
  if (host.gpus.empty() && !choice.stack.cuda.empty()) {
    findings.push_back({Cause::harmless, Severity::info,
                        "no NVIDIA GPU was found. The GPU build is chosen anyway; it also runs on the CPU",
                        "to plan for another machine, give --host FILE, or --driver and --gpu"});
  }
  std::ranges::stable_sort(findings, {}, &Finding::severity);
  return findings;
}

std::optional<std::size_t> pick(const Matrix& matrix, const Manifest& manifest,
                                const std::vector<Choice>& choices, const host::Host& host) {
  std::optional<std::size_t> found;
  std::pair<std::size_t, Rank> best;
  for (std::size_t i = 0; i < choices.size(); ++i) {
    const Choice& choice = choices[i];
    if (choice.row >= manifest.rows.size() || has_error(check_fit(matrix, manifest, choice, host))) continue;
    const std::pair score{
        choice.row, rank(look_up(matrix, choice.stack, host.platform), manifest.rows[choice.row], host)};
    if (!found || score < best) {
      found = i;
      best = score;
    }
  }
  return found;
}

}  // namespace envforge::plan
