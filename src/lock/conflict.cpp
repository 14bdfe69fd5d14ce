#include "lock/conflict.h"

namespace envforge::lock {
namespace {

void merge_packages(Packages& ours, const Packages& theirs) {
  for (const Package& package : theirs) {
    const auto own = std::ranges::find(ours, package.name, &Package::name);
    if (own == ours.end()) {
      ours.push_back(package);
    } else if (Version::leading(own->version) < Version::leading(package.version)) {
      *own = package;
    }
  }
}

void merge_entry(Entry& ours, const Entry& theirs) {
  const auto differs = [&](Packages Entry::*list) { return ours.*list != theirs.*list; };
  // These lists are otherwise taken over whole, and a mixture of two may not fit together.
  if (differs(&Entry::interpreter)) ours.conda = {merged_mark};
  if (differs(&Entry::cuda)) ours.sources.clear();
  for (const auto list : {&Entry::cuda, &Entry::interpreter, &Entry::python, &Entry::build_tools})
    merge_packages(ours.*list, theirs.*list);
  if (ours.toolchain.empty()) ours.toolchain = theirs.toolchain;
  for (const Capability gpu : theirs.gpus) {
    if (std::ranges::find(ours.gpus, gpu) == ours.gpus.end()) ours.gpus.push_back(gpu);
  }
  std::ranges::sort(ours.gpus);
}

}  // namespace

std::optional<std::array<std::string, 2>> sides_of_conflict(std::string_view text) {
  if (!text.starts_with("<<<<<<<") && !contains(text, "\n<<<<<<<")) return std::nullopt;
  enum class Part { both, ours, base, theirs };
  Part part = Part::both;
  std::array<std::string, 2> sides;
  while (!text.empty()) {
    const std::string_view line = take_until(text, '\n');
    if (line.starts_with("<<<<<<<")) {
      part = Part::ours;
    } else if (line.starts_with("|||||||")) {
      part = Part::base;
    } else if (line.starts_with("=======")) {
      part = Part::theirs;
    } else if (line.starts_with(">>>>>>>")) {
      part = Part::both;
    } else {
      if (part == Part::both || part == Part::ours) sides[0].append(line) += '\n';
      if (part == Part::both || part == Part::theirs) sides[1].append(line) += '\n';
    }
  }
  return sides;
}

Lock merge_sides(Lock ours, const Lock& theirs) {
  for (const Entry& entry : theirs.entries) {
    const auto own = std::ranges::find_if(ours.entries, [&](const Entry& each) {
      return each.choice == entry.choice && each.platform.is_same_kind(entry.platform);
    });
    own == ours.entries.end() ? ours.entries.push_back(entry) : merge_entry(*own, entry);
  }
  if (ours.outdated.empty()) ours.outdated = theirs.outdated;
  ours.manifest = merged_mark;
  for (Entry& entry : ours.entries) entry.inputs = "merged";
  return ours;
}

}  // namespace envforge::lock
