#include "host/identical_hosts.h"

namespace envforge::host {

namespace {

std::set<std::string> models_of(const Host& host) {
  std::set<std::string> models;
  for (const Gpu& gpu : host.gpus) models.insert(gpu.name);
  return models;
}

/// More is nearer. It is zero for other GPUs.
int nearness(const IdenticalHosts& group, const Host& host) {
  if (group.like.capabilities() != host.capabilities() || !group.like.platform.is_same_kind(host.platform))
    return 0;
  return 1 + (has(group.names, host.name) ? 4 : 0) + (models_of(group.like) == models_of(host) ? 2 : 0) +
         (is_one_of(group, host) ? 1 : 0);
}

}  // namespace

bool is_same_machine(const Host& a, const Host& b) {
  return a.name == b.name && a.capabilities() == b.capabilities() && a.platform.is_same_kind(b.platform);
}

bool is_one_of(const IdenticalHosts& group, const Host& host) {
  const Host& like = group.like;
  return like.wsl2 == host.wsl2 && like.platform.is_same_kind(host.platform) &&
         like.capabilities() == host.capabilities() && like.driver.empty() == host.driver.empty() &&
         host.driver.starts_with(like.driver);
}

std::size_t stack_of_nearest_host(const std::vector<IdenticalHosts>& known, const Host& host,
                                  const std::vector<std::size_t>& stacks) {
  std::size_t chosen = stacks.at(0);
  int best = 0;
  for (const std::size_t stack : stacks) {
    for (const IdenticalHosts& group : known) {
      if (group.stack != stack || nearness(group, host) <= best) continue;
      best = nearness(group, host);
      chosen = stack;
    }
  }
  return chosen;
}

}  // namespace envforge::host
