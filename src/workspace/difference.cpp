#include "workspace/difference.h"

#include <fmt/format.h>

#include "generation/contents.h"
#include "util/hash.h"
#include "util/secrets.h"
#include "util/yaml.h"

namespace envforge {
namespace {

/// After this mark, a value has details that tell two files of one version apart. They are shown only if the
/// versions are equal.
constexpr char detail_mark = '\t';

std::string shown(const std::string& value, const std::string& other) {
  const auto plain = [](const std::string& text) { return text.substr(0, text.find(detail_mark)); };
  return plain(value) == plain(other) ? replace_all(value, {&detail_mark, 1}, " ") : plain(value);
}

}  // namespace

Snapshot snapshot_of(const Stack& stack) {
  Strings libraries;
  for (const StackLibrary& library : stack.libraries) libraries.push_back(library.label());
  Snapshot snapshot{{{"stack", "framework"}, join(libraries, ", ")},
                    {{"stack", "python"}, stack.python.text()},
                    {{"stack", "cuda"}, stack.cuda.text()},
                    {{"stack", "cudnn"}, stack.cudnn.text()},
                    {{"stack", "forward_compat"}, stack.forward_compat.text()}};
  std::erase_if(snapshot, [](const auto& entry) { return entry.second.empty(); });
  return snapshot;
}

Snapshot snapshot_of(const lock::Entry& entry) {
  Snapshot snapshot = snapshot_of(entry.choice.stack);
  const auto add = [&](const char* kind, const Packages& packages) {
    for (const Package& p : packages)
      snapshot[{kind, p.name}] =
          fmt::format("{}{}({} {})", p.version, detail_mark, p.source_name(), p.content_id().substr(0, 12));
  };
  add("cuda", entry.cuda);
  if (!entry.choice.stack.python.empty()) add("conda", entry.interpreter);
  add("pip", entry.python);
  add("toolchain", entry.toolchain);
  return snapshot;
}

Snapshot snapshot_of(const Generation& generation) {
  Snapshot snapshot = snapshot_of(generation.entry());
  for (const PackageChange& change : package_changes(generation)) {
    const std::pair key{snapshot.contains({"cuda", change.name}) ? "cuda" : "pip", change.name};
    snapshot.erase(key);
    if (!change.installed.empty()) snapshot[key] = change.installed + " (installed by hand)";
  }
  return snapshot;
}

void add_variables(const manifest::Request& request, Snapshot& snapshot) {
  for (const auto& [name, value] : request.env) {
    // Three digits of its hash show that a secret has changed, and are too few to find it by.
    snapshot[{"variable", name}] =
        is_secret(name, value) ? "a secret, #" + sha256_of(value).substr(0, 3) : yaml::quote(value);
  }
}

std::vector<Difference> differences(const Snapshot& from, const Snapshot& to) {
  Snapshot keys = from;
  keys.insert(to.begin(), to.end());
  std::vector<Difference> found;
  for (const auto& entry : keys) {
    const auto value_in = [&](const Snapshot& snapshot) {
      return snapshot.contains(entry.first) ? snapshot.at(entry.first) : "";
    };
    const std::string before = value_in(from);
    const std::string after = value_in(to);
    if (before != after)
      found.push_back({entry.first.first, entry.first.second, shown(before, after), shown(after, before)});
  }
  std::stable_partition(found.begin(), found.end(),
                        [](const Difference& difference) { return difference.kind == "stack"; });
  return found;
}

std::string summarise(const std::vector<Difference>& differences) {
  constexpr std::size_t most = 4;
  Strings parts;
  for (const Difference& each : std::span(differences).first(std::min(most, differences.size()))) {
    if (each.from.empty()) {
      parts.push_back(fmt::format("added {} {}", each.name, each.to));
    } else {
      parts.push_back(each.to.empty() ? fmt::format("removed {} {}", each.name, each.from)
                                      : fmt::format("{} {} -> {}", each.name, each.from, each.to));
    }
  }
  return join(parts, ", ") +
         (differences.size() > most ? fmt::format(" and {} more", differences.size() - most) : "");
}

std::vector<EntryChange> changes_between(const lock::Lock& from, const lock::Lock& to) {
  std::vector<lock::Entry> old = from.entries;
  old.insert(old.end(), from.outdated.begin(), from.outdated.end());
  std::erase_if(old, [&](const lock::Entry& entry) {
    return std::ranges::find(to.outdated, entry) != to.outdated.end();
  });
  std::vector<lock::Entry> now = to.entries;
  std::vector<EntryChange> changes;
  while (!old.empty() && !now.empty()) {
    std::optional<std::tuple<std::size_t, std::ptrdiff_t, std::ptrdiff_t>> nearest;
    for (auto a = old.begin(); a != old.end(); ++a) {
      for (auto b = now.begin(); b != now.end(); ++b) {
        const std::tuple pair(differences(snapshot_of(*a), snapshot_of(*b)).size(), a - old.begin(),
                              b - now.begin());
        nearest = std::min(nearest.value_or(pair), pair);
      }
    }
    const auto a = old.begin() + std::get<1>(nearest.value());
    const auto b = now.begin() + std::get<2>(nearest.value());
    EntryChange change{a->choice.stack.summary(), b->choice.stack.summary(),
                       differences(snapshot_of(*a), snapshot_of(*b))};
    if (!change.differences.empty()) changes.push_back(std::move(change));
    old.erase(a);
    now.erase(b);
  }
  for (const lock::Entry& entry : now) changes.push_back({"", entry.summary()});
  for (const lock::Entry& entry : old) changes.push_back({entry.summary(), ""});
  return changes;
}

}  // namespace envforge
