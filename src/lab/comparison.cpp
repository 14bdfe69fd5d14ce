#include "lab/comparison.h"

#include <fmt/format.h>

namespace envforge::lab {
namespace {

/// Each value with the results that have it.
using Votes = std::map<std::string, std::vector<const Result*>>;
/// Versions by name and source, since conda and PyPI may both have a name.
using Versions = std::map<std::pair<std::string, std::string>, std::string>;

void mark_outdated(std::vector<Result>& results, std::chrono::hours max_age) {
  Time newest;
  // A machine whose clock is ahead must not make all the others look old.
  for (const Result& result : results)
    newest = std::max(newest, std::min(result.time.value_or(Time()), time_now()));
  for (Result& result : results) {
    if (result.state != Result::State::answered || !result.time || newest - *result.time <= max_age) continue;
    const auto hours = std::chrono::floor<std::chrono::hours>(newest - *result.time).count();
    Result old{result.file, result.host, Result::State::outdated, check::Verdict::unchecked, result.time};
    old.environment = result.environment;
    old.cause = fmt::format("the machine did not answer this time: its result is {} older than the newest",
                            hours < 48 ? counted(static_cast<std::size_t>(hours), "hour")
                                       : counted(static_cast<std::size_t>(hours / 24), "day"));
    result = std::move(old);
  }
}

void add_silent_hosts(std::vector<Result>& results, const host::Hosts& hosts) {
  std::set<std::string> heard;
  for (const Result& result : results) heard.insert({result.file, result.host});
  for (const host::Host& host : hosts) {
    if (!heard.insert(host.name).second) continue;
    results.push_back({host.name, host.name, Result::State::no_answer});
    results.back().cause = "the machine did not answer: there is no result for it";
  }
}

Versions versions_of(const Result& result) {
  Versions versions;
  for (const InstalledPackage& package : result.packages.value())
    versions[{package.name, package.source}] = package.version;
  return versions;
}

Versions versions_of(const lock::Entry& entry) {
  Versions versions;
  for (const Packages* list : {&entry.cuda, &entry.interpreter, &entry.python, &entry.toolchain}) {
    for (const Package& package : *list) versions[{package.name, package.source_name()}] = package.version;
  }
  return versions;
}

/// What was changed by hand or by a build step is no difference between locks, so it is left out.
std::vector<DriftedPackage> drifted_from(const Versions& expected, const Versions& installed,
                                         const Strings& by_hand) {
  std::set<std::string> unlocked;
  for (const std::string& change : by_hand) unlocked.insert(change.substr(0, change.find(' ')));
  std::map<std::string, DriftedPackage> found;
  for (const Versions* side : {&expected, &installed}) {
    const Versions& other = side == &expected ? installed : expected;
    for (const auto& [key, version] : *side) {
      if (!InstalledPackage{key.first, version, key.second}.is_from_lock()) unlocked.insert(key.first);
      if (other.contains(key) && other.at(key) == version) continue;
      DriftedPackage& package = found[key.first];
      package.name = key.first;
      (side == &expected ? package.expected : package.installed) = version;
    }
  }
  std::vector<DriftedPackage> drifted;
  for (const auto& [name, package] : found) {
    if (!unlocked.contains(name)) drifted.push_back(package);
  }
  return drifted;
}

class DriftFinder {
 public:
  DriftFinder(const std::vector<Compared>& rows, const lock::Lock* lock) : lock_(lock) {
    std::map<Strings, Votes> votes;
    for (const Compared& row : rows) {
      const Result& result = row.result;
      if (result.entry.empty()) continue;
      votes[{result.environment}][result.manifest].push_back(&result);
      votes[stack_key(result, result.manifest)][result.entry].push_back(&result);
    }
    for (const auto& [question, answers] : votes) {
      Count& count = counts_[question];
      for (const auto& [answer, voters] : answers) {
        count.of_each[answer] = voters.size();
        if (voters.size() > count.most)
          std::tie(count.most, count.usual) = std::pair(voters.size(), voters[0]);
      }
    }
    if (lock == nullptr) return;
    for (const lock::Entry& entry : lock->entries) locked_[lock::digest(entry)] = versions_of(entry);
  }

  void mark(Compared& row) const {
    const Result& result = row.result;
    const std::string reason = result.entry.empty() ? "" : reason_for(result);
    if (!reason.empty()) row.drift.push_back(reason);
    for (const std::string& change : result.by_hand) row.drift.push_back("by hand: " + change);
    if (reason.empty() || !result.packages) return;
    const Versions installed = versions_of(result);
    std::optional<std::vector<DriftedPackage>> nearest;
    const auto consider = [&](const Versions& expected) {
      std::vector<DriftedPackage> drifted = drifted_from(expected, installed, result.by_hand);
      if (!nearest || drifted.size() < nearest->size()) nearest = std::move(drifted);
    };
    for (const auto& entry : locked_) consider(entry.second);
    if (const Result* usual = lock_ == nullptr ? usual_for(result) : nullptr;
        usual != nullptr && usual->packages)
      consider(versions_of(*usual));
    if (nearest) row.drifted = *nearest;
  }

 private:
  struct Count {
    std::map<std::string, std::size_t> of_each;
    std::size_t most = 0;
    const Result* usual = nullptr;  ///< one of those with the most common answer
  };

  static Strings stack_key(const Result& result, const std::string& manifest) {
    Strings key{result.environment, manifest};
    append(key, result.versions);
    return key;
  }

  [[nodiscard]] bool is_in_minority(const Strings& question, const std::string& answer) const {
    return counts_.at(question).of_each.at(answer) < counts_.at(question).most;
  }

  /// A machine with the usual manifest, and with the same stack if there is one.
  [[nodiscard]] const Result* usual_for(const Result& result) const {
    const Result* usual = is_in_minority({result.environment}, result.manifest)
                              ? counts_.at({result.environment}).usual
                              : &result;
    const auto alike = counts_.find(stack_key(result, usual->manifest));
    return alike != counts_.end() ? alike->second.usual : usual;
  }

  [[nodiscard]] std::string reason_for(const Result& result) const {
    if (lock_ != nullptr) {
      if (result.manifest != lock_->manifest) return "made from another manifest";
      return locked_.contains(result.entry) ? "" : "its packages differ from the lock";
    }
    if (is_in_minority({result.environment}, result.manifest))
      return "its manifest differs from most machines'";
    return is_in_minority(stack_key(result, result.manifest), result.entry)
               ? "its packages differ from most machines' with this stack"
               : "";
  }

  const lock::Lock* lock_;
  std::map<std::string, Versions> locked_;
  std::map<Strings, Count> counts_;
};

void mark_slow_machines(std::vector<Compared>& rows) {
  std::map<std::string, std::vector<double>> by_model;
  for (const Compared& row : rows) {
    for (const auto& [model, speed] : row.result.speeds) by_model[model].push_back(speed);
  }
  for (auto& each : by_model) std::ranges::sort(each.second);
  for (Compared& row : rows) {
    for (const auto& [model, speed] : row.result.speeds) {
      // For a machine in the slower half, this is the median of the others.
      const double usual = by_model.at(model)[by_model.at(model).size() / 2];
      if (row.slow.empty() && speed < usual * slow_below)
        row.slow = fmt::format("{:.0f}% of the usual {:.0f} for this GPU", speed / usual * 100, usual);
    }
  }
}

void mark_slow_gpus(std::vector<Compared>& rows) {
  std::vector<GpuFigures*> gpus;
  for (Compared& row : rows) {
    for (GpuFigures& gpu : row.result.gpus) gpus.push_back(&gpu);
  }
  mark_those_behind(gpus);
  for (Compared& row : rows) {
    for (const GpuFigures& gpu : row.result.gpus) {
      if (!gpu.behind.empty())
        row.slow += fmt::format("{}GPU {} is slower than others of its model", row.slow.empty() ? "" : "; ",
                                gpu.index);
    }
  }
}

}  // namespace

std::vector<Compared> compare_results(std::vector<Result> results, const Expectations& expected) {
  mark_outdated(results, expected.max_age);
  add_silent_hosts(results, expected.hosts);
  name_apart(results);
  std::ranges::stable_sort(results, {}, &Result::host);
  std::vector<Compared> rows;
  rows.reserve(results.size());
  for (Result& result : results) rows.push_back({std::move(result)});
  const DriftFinder drift(rows, expected.lock);
  for (Compared& row : rows) drift.mark(row);
  mark_slow_machines(rows);
  mark_slow_gpus(rows);
  return rows;
}

}  // namespace envforge::lab
