#include "cleanup/pruning.h"

#include <fmt/format.h>

#include "activate/bases.h"
#include "activate/launch.h"
#include "cleanup/removal.h"
#include "os/disk.h"
#include "util/error.h"

namespace envforge {

std::set<unsigned> kept_numbers(const Environment& environment, unsigned keep) {
  const auto current = environment.current();
  if (!current) return {};
  std::map<unsigned, unsigned> previous;
  for (const Generation& generation : environment.generations()) {
    if (generation.is_complete()) previous[generation.number()] = generation.record().previous;
  }
  std::set<unsigned> kept{current->number()};
  // After a rollback, the way forward stays open too.
  if (keep > 0 && !previous.empty()) kept.insert(previous.rbegin()->first);
  // If the way back is not known, every generation may be it.
  if (keep > 0 && current->record().state != GenerationRecord::State::intact) {
    for (const auto& each : previous) kept.insert(each.first);
  }
  for (unsigned number = current->number(); keep > 0 && previous.contains(number); --keep) {
    number = previous[number];
    if (previous.contains(number)) kept.insert(number);
  }
  return kept;
}

std::map<fs::path, std::string> bases_in_use(const Home& home, unsigned keep) {
  std::map<fs::path, std::string> bases;
  for (const std::string& name : Environment::names(home)) {
    try {
      const Environment environment(home, name);
      for (const Generation& generation : environment.generations()) {
        const std::vector<fs::path> own = activate::bases_of(generation.root());
        if (own.empty() || !kept_numbers(environment, keep).contains(generation.number())) continue;
        for (const fs::path& base : own)
          bases.emplace(activate::generation_of(base), fmt::format("{}@{}", name, generation.number()));
      }
    } catch (const Error&) {
      // A layer that loses its base follows the base's current generation.
    }
  }
  return bases;
}

void prune_generations(const Home& home, const Environment& environment, unsigned keep,
                       Reporter& reporter) try {
  const std::set<unsigned> kept = kept_numbers(environment, keep);
  std::vector<Generation> old = environment.generations();
  // The newest stay even if no rollback leads to them, as after a repair or a rollback that was a mistake.
  old.erase(old.end() - std::min(std::ssize(old), static_cast<std::ptrdiff_t>(keep) + 1), old.end());
  std::erase_if(old,
                [&](const Generation& each) { return kept.contains(each.number()) || !each.is_complete(); });
  if (old.empty()) return;
  const std::map<fs::path, std::string> bases = bases_in_use(home, keep);
  for (const Generation& generation : old) {
    std::optional<FileLock> unused =
        bases.contains(generation.root()) ? std::nullopt : lock_if_unused(generation);
    if (!unused) continue;
    delete_generation(home, environment, generation, reporter);
    unused.reset();
    disk::try_remove(generation.root());
    reporter.detail(fmt::format("Deleted generation {} of {}", generation.number(), environment.name()));
  }
  environment.forward_to_current(old.back().number());
} catch (const Error& error) {
  reporter.warn(
      fmt::format("an old generation of {} stays until `envforge gc`: {}", environment.name(), error.what()));
}

}  // namespace envforge
