#include "plan/serving.h"

#include <fmt/format.h>

#include <numeric>
#include <span>

#include "plan/ranking.h"

namespace envforge::plan {

namespace {

/// The first version that no longer starts with `version`.
Version just_after(const Version& version) {
  const std::size_t last = version.size() - 1;
  return Version(fmt::format("{}{}", last == 0 ? "" : version.first(last).text() + ".", version[last] + 1));
}

/// A machine whose GPU has been changed gets its new stack first, unless others depend on the old one.
bool takes_first_place(const ServedStack& added, const ServedStack& first) {
  const host::Host& newcomer = added.hosts.at(0);
  return !newcomer.gpus.empty() && std::ranges::all_of(first.hosts, [&](const host::Host& host) {
    return host.name == newcomer.name || host.name == host::described_name;
  });
}

}  // namespace

bool is_same_stack(const lock::Entry& a, const lock::Entry& b) {
  return a.choice == b.choice && a.platform == b.platform;
}

std::vector<host::IdenticalHosts> identical_hosts_of(const Matrix& matrix, const ServedStacks& stacks) {
  std::vector<host::IdenticalHosts> all;
  for (std::size_t i = 0; i < stacks.size(); ++i) {
    std::map<std::string, std::size_t> places;
    for (const host::Host& host : stacks[i].hosts) {
      const auto [place, is_new] = places.try_emplace(host.kind() + host.summary(), all.size());
      if (is_new) all.push_back({i, matrix.gpus.with_models(host), {}});
      all[place->second].names.push_back(host.name);
    }
  }
  return all;
}

StackRanker::StackRanker(const Matrix& matrix, const manifest::Manifest& manifest, const ServedStacks& stacks)
    : matrix_(matrix), manifest_(manifest) {
  for (const ServedStack& stack : stacks)
    rows_and_stacks_.emplace_back(stack.entry.choice.row,
                                  look_up(matrix, stack.entry.choice.stack, stack.entry.platform));
}

std::vector<std::size_t> StackRanker::fitting(const host::Host& host) const {
  std::vector<std::tuple<std::size_t, Rank, std::size_t>> ranked;
  for (std::size_t i = 0; i < rows_and_stacks_.size(); ++i) {
    const auto& [row, candidate] = rows_and_stacks_[i];
    const manifest::Request& request = manifest_.rows.at(row);
    if (assess(candidate, host, request.allow_jit).faults() == 0 &&
        host_errors(matrix_, request, host).empty())
      ranked.emplace_back(row, rank(candidate, request, host), i);
  }
  std::ranges::sort(ranked);
  std::vector<std::size_t> places;
  places.reserve(ranked.size());
  for (const auto& each : ranked) places.push_back(std::get<2>(each));
  return places;
}

std::set<Version> StackRanker::turning_points(const host::Host& host) const {
  std::set<Version> points;
  // A short version would stand for a current release of its branch.
  const auto add = [&](const Version& driver) {
    points.emplace(fmt::format("{}.{}.{}", driver[0], driver[1], driver[2]));
  };
  add({});
  for (const auto& [row, candidate] : rows_and_stacks_) {
    for (const VersionSpec::Clause& clause : manifest_.rows.at(row).driver.clauses()) {
      add(clause.version);
      add(just_after(clause.version));
    }
    points.merge(turning_points_of(candidate, host));
  }
  for (const host::Gpu& gpu : host.gpus) {
    const host::GpuFamily* family = matrix_.gpus.family(gpu.capability);
    if (family == nullptr) continue;
    add(Version(std::to_string(family->first_driver)));
    add(Version(std::to_string(family->last_driver + numbers_in_branch)));
  }
  return points;
}

std::optional<std::size_t> stack_for(const Matrix& matrix, const manifest::Manifest& manifest,
                                     const ServedStacks& stacks, const host::Host& host) {
  std::vector<std::size_t> fitting = StackRanker(matrix, manifest, stacks).fitting(host);
  std::erase_if(fitting, [&](std::size_t i) { return !host.platform.can_run(stacks[i].entry.platform); });
  if (fitting.empty()) return std::nullopt;
  if (host.gpus.empty()) std::ranges::sort(fitting);
  if (fitting.size() == 1) return fitting[0];
  return host::stack_of_nearest_host(identical_hosts_of(matrix, stacks), matrix.gpus.with_models(host),
                                     fitting);
}

std::size_t given_stack(const Matrix& matrix, const ServedStacks& stacks, const host::Host& host) {
  if (stacks.size() < 2) return 0;
  std::vector<std::size_t> all(stacks.size());
  std::iota(all.begin(), all.end(), 0);
  return host::stack_of_nearest_host(identical_hosts_of(matrix, stacks), matrix.gpus.with_models(host), all);
}

std::vector<Assignment> with_others(const ServedStacks& installed, std::vector<Assignment> wanted) {
  const std::size_t given = wanted.size();
  for (const ServedStack& stack : installed) {
    for (const host::Host& host : stack.hosts) {
      const auto is_it = [&](const Assignment& each) { return host::is_same_machine(each.host, host); };
      if (std::ranges::none_of(std::span(wanted).first(given), is_it)) wanted.push_back({host, &stack.entry});
    }
  }
  return wanted;
}

ServedStacks arrange(const Matrix& matrix, const ServedStacks& installed,
                     const std::vector<Assignment>& wanted) {
  ServedStacks groups;
  for (const Assignment& each : wanted) {
    auto group = std::ranges::find_if(
        groups, [&](const ServedStack& g) { return is_same_stack(g.entry, *each.entry); });
    if (group == groups.end()) group = groups.insert(groups.end(), {*each.entry, {}});
    group->hosts.push_back(each.host);
  }
  ServedStacks stacks(installed.size());
  ServedStacks changed;
  for (ServedStack& group : groups) {
    const auto same = std::ranges::find_if(
        installed, [&](const ServedStack& old) { return is_same_stack(old.entry, group.entry); });
    group.follows = same != installed.end() ? static_cast<std::size_t>(same - installed.begin())
                                            : given_stack(matrix, installed, group.hosts[0]);
    (same != installed.end() ? stacks[group.follows] : changed.emplace_back()) = group;
  }
  ServedStacks added;
  for (const ServedStack& group : changed) {
    const bool is_free = group.follows < stacks.size() && stacks[group.follows].hosts.empty();
    (is_free ? stacks[group.follows] : added.emplace_back()) = group;
  }
  std::erase_if(stacks, [](const ServedStack& stack) { return stack.hosts.empty(); });
  for (const ServedStack& group : added)
    stacks.insert(!installed.empty() && takes_first_place(group, stacks[0]) ? stacks.begin() : stacks.end(),
                  group);
  return stacks;
}

host::Host merged(const host::Hosts& hosts) {
  host::Host all = hosts.at(0);
  for (const host::Host& host : hosts) {
    if (host.driver != all.driver || host.wsl2 != all.wsl2) all.driver = {};
    for (const host::Gpu& gpu : host.gpus) {
      if (!all.capabilities().contains(gpu.capability)) all.gpus.push_back(gpu);
    }
  }
  return all;
}

}  // namespace envforge::plan
