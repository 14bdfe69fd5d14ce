#include "host/identical_hosts.h"

namespace envforge::host {

namespace {

std::set<std::string> models_of(const Host& host) {
  std::set<std::string> models;
  for (const Gpu& gpu : host.gpus) models.insert(gpu.name);
  return models;
}

/// More is nearer. It is zero for other GPUs.
int nearness(const Twins& twins, const Host& host) {
  if (twins.like.capabilities() != host.capabilities() || !twins.like.platform.is_same_kind(host.platform))
    return 0;
  return 1 + (has(twins.names, host.name) ? 4 : 0) + (models_of(twins.like) == models_of(host) ? 2 : 0) +
         (is_one_of(twins, host) ? 1 : 0);
}

}  // namespace

bool is_same_machine(const Host& a, const Host& b) {
  return a.name == b.name && a.capabilities() == b.capabilities() && a.platform.is_same_kind(b.platform);
}

bool is_one_of(const Twins& twins, const Host& host) {
  const Host& like = twins.like;
  return like.wsl2 == host.wsl2 && like.platform.is_same_kind(host.platform) &&
         like.capabilities() == host.capabilities() && like.driver.empty() == host.driver.empty() &&
         host.driver.starts_with(like.driver);
}

std::size_t stack_of_twin(const std::vector<Twins>& known, const Host& host,
                          const std::vector<std::size_t>& stacks) {
  std::size_t chosen = stacks.at(0);
  int best = 0;
  for (const std::size_t stack : stacks) {
    for (const Twins& twins : known) {
      if (twins.stack != stack || nearness(twins, host) <= best) continue;
      best = nearness(twins, host);
      chosen = stack;
    }
  }
  return chosen;
}

}  // namespace envforge::host
