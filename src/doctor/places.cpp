#include "doctor/places.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <cmath>
#include <span>

#include "os/files.h"
#include "util/encoding.h"
#include "util/yaml_tables.h"

namespace envforge::doctor {

namespace {

using Role = Activity::Role;
using Shares = std::map<Activity, double>;

constexpr std::size_t most_places = 10;
constexpr double smallest_share = 0.01;
constexpr double share_worth_a_cure = 0.2;
/// A pipeline that works this much of the time sets the pace. It also holds the interpreter lock, which slows
/// every line.
constexpr double busy_pipeline = 0.6;

double total_of(const Shares& shares) {
  double total = 0;
  for (const auto& each : shares) total += each.second;
  return total;
}

Shares with_role(const Window& window, Role role, bool with_waiting) {
  Shares shares = window.samples;
  std::erase_if(shares, [&](const auto& each) {
    return each.first.role != role || (!with_waiting && !each.first.wait.empty());
  });
  return shares;
}

/// The main threads, without a parent that only waits for the others.
Shares main_threads(const Window& window, bool is_hung) {
  Shares all = with_role(window, Role::main, true);
  if (!is_hung) std::erase_if(all, [](const auto& each) { return each.first.is_importing; });
  std::set<unsigned> working;
  for (const auto& each : all) {
    if (each.first.wait != "child") working.insert(each.first.pid);
  }
  std::erase_if(all, [&](const auto& each) {
    return each.first.wait == "child" && working.size() > working.count(each.first.pid);
  });
  return all;
}

/// The threads whose work a main thread waits for. There are none if the wait is its own affair.
Shares awaited_by(const Activity& main, const Window& window, bool is_hung) {
  Shares feeders = with_role(window, Role::feeder, true);
  Shares pipeline = feeders;
  std::erase_if(pipeline, [](const auto& each) { return !each.first.is_in_pipeline; });
  if (total_of(pipeline) >= busy_pipeline * window.ticks) return pipeline;
  if (main.wait == "data") return feeders;
  if (main.wait == "child") return feeders.empty() ? with_role(window, Role::thread, true) : feeders;
  // A thread that still runs beside a hang may have nothing to do with it.
  return main.wait == "queue" && !is_hung ? with_role(window, Role::thread, false) : Shares();
}

/// How much of the window the GPU was idle. Before its first work the job only starts up, which does not
/// count.
double idle_part(const Window& window, const std::vector<Sample>& samples) {
  const auto first_work = std::ranges::find_if(
      samples, [](const Sample& each) { return each.on_gpu && each.utilisation.value_or(0) > 0; });
  if (first_work == samples.end()) return 1;
  double idle = 0;
  double count = 0;
  for (auto each = std::ranges::lower_bound(samples, window.from, {}, &Sample::seconds);
       each != samples.end() && each->seconds <= window.to; ++each, ++count)
    idle += each < first_work ? 0 : 1 - (each->on_gpu ? each->utilisation.value_or(0) / 100.0 : 0);
  return count == 0 ? 0 : idle / count;
}

std::string code_at(const Place& place) {
  constexpr std::uint64_t largest_source = std::uint64_t{4} << 20U;
  constexpr std::size_t longest_code = 200;
  if (!is_file(place.file) || status_of(place.file).size > largest_source) return {};
  const Strings lines = split(try_read_file(place.file).value_or(""), '\n');
  if (place.line == 0 || place.line > lines.size()) return {};
  return printable(as_utf8(redact(trim(lines[place.line - 1])).substr(0, longest_code)));
}

class PlaceFinder {
 public:
  PlaceFinder(const Stacks& stacks, const Observation& seen, const WatchVerdict& verdict, unsigned cores)
      : stacks_(stacks),
        verdict_(verdict),
        cores_(cores),
        is_hung_(verdict.stall.has_value()),
        has_gpu_(std::ranges::any_of(seen.samples, &Sample::on_gpu)) {
    const auto in_hang = [&](const Window& window) {
      return (std::min(window.to, verdict.stall->second) - std::max(window.from, verdict.stall->first)) /
             (window.to - window.from);
    };
    double most = 0;
    for (const Window& window : is_hung_ ? std::span(stacks.windows) : std::span<const Window>())
      most = std::max(most, in_hang(window));
    for (const Window& window : stacks.windows)
      add(window,
          is_hung_ ? static_cast<double>(in_hang(window) >= 0.9 * most) : idle_part(window, seen.samples));
  }

  [[nodiscard]] Places result() const {
    Places result{is_hung_ ? "Where the job waits"
                           : (verdict_.utilisation ? "Where the time goes while the GPU is idle"
                                                   : "Where the time goes"),
                  {},
                  {}};
    std::map<Place, double> by_place;
    for (const auto& [activity, time] : time_) by_place[activity.place] += time / total_of(time_);
    for (const auto& [place, share] : by_place) {
      if (share >= smallest_share) result.places.push_back({place, share, ""});
    }
    const std::optional<OddRank> odd = odd_rank();
    const auto is_odd = [&](const TimedPlace& each) { return odd && each.place == odd->place; };
    std::ranges::stable_sort(result.places, std::greater(), [&](const TimedPlace& each) {
      return std::pair(std::round(each.share * 100), is_odd(each));
    });
    if (result.places.size() > most_places) result.places.resize(most_places);
    for (TimedPlace& each : result.places) each.code = code_at(each.place);
    if (verdict_.state == JobState::busy && !odd) return result;
    if (odd) result.findings.push_back(odd->finding);
    for (const TimedPlace& each : odd&& is_hung_ ? std::vector<TimedPlace>() : result.places) {
      if (each.share >= share_worth_a_cure) add_cure(each, result.findings);
    }
    return result;
  }

 private:
  struct OddRank {
    Place place;
    Finding finding;
  };

  void add(const Window& window, double weight) {
    if (weight == 0) return;
    // Workers start late and end early, so the fullest window shows how many there are.
    workers_ = std::max(workers_, static_cast<std::size_t>(std::lround(window.workers / window.ticks + 0.2)));
    // Each process counts alike, however many of its samples could be read.
    const Shares mains = main_threads(window, is_hung_);
    std::map<unsigned, double> of_process;
    for (const auto& [main, count] : with_role(window, Role::main, true)) of_process[main.pid] += count;
    const double seconds = weight * window.ticks;
    for (const auto& [main, count] : mains) {
      const double time = is_hung_ ? seconds * count / of_process[main.pid] : weight * count;
      by_process_[main.pid][main] += time;
      const Shares awaited = awaited_by(main, window, is_hung_);
      if (awaited.empty()) time_[main] += time;
      for (const auto& [other, part] : awaited) {
        if (is_hung_ || !other.is_importing) time_[other] += time * part / total_of(awaited);
      }
    }
  }

  [[nodiscard]] std::string label_of(unsigned pid) const {
    if (stacks_.ranks.contains(pid)) return "rank " + stacks_.ranks.at(pid);
    std::size_t earlier = 0;
    for (const auto& [other, shares] : by_process_)
      earlier += other < pid && shares.begin()->first.is_spawned_rank ? 1U : 0U;
    return by_process_.at(pid).begin()->first.is_spawned_rank ? fmt::format("rank {}", earlier)
                                                              : fmt::format("process {}", pid);
  }

  /// In a hang, the ranks that are not where most are. Otherwise the one that all the others wait for.
  [[nodiscard]] std::optional<OddRank> odd_rank() const {
    struct Group {
      Strings labels;
      bool waits_for_ranks = false;
    };
    std::map<Place, Group> groups;
    for (const auto& [pid, shares] : by_process_) {
      if (label_of(pid).starts_with("process ") &&
          std::ranges::none_of(shares, [](const auto& each) { return each.first.wait == "ranks"; }))
        continue;
      const Activity& most =
          std::ranges::max_element(shares, {}, [](const auto& each) { return each.second; })->first;
      groups[most.place].labels.push_back(label_of(pid));
      groups[most.place].waits_for_ranks = most.wait == "ranks" || (is_hung_ && most.wait == "backward");
    }
    const auto waiting =
        std::ranges::count_if(groups, [](const auto& each) { return each.second.waits_for_ranks; });
    if (groups.size() < 2 || (!is_hung_ && (waiting == 0 || waiting == std::ssize(groups))))
      return std::nullopt;
    const auto odd = std::ranges::min_element(groups, {}, [](const auto& each) {
      return std::pair(each.second.waits_for_ranks, each.second.labels.size());
    });
    const auto stands_out = [&](const auto& each) {
      return &each == &*odd || each.second.waits_for_ranks != odd->second.waits_for_ranks ||
             each.second.labels.size() != odd->second.labels.size();
    };
    std::string message = std::ranges::all_of(groups, stands_out)
                              ? fmt::format("{} differs from the others", join(odd->second.labels, ", "))
                              : "the ranks are at different lines";
    for (const auto& [place, group] : groups)
      message +=
          fmt::format("\n{}: {} {}", join(group.labels, ", "),
                      group.waits_for_ranks ? "waits for the others at" : "is at", describe_place(place));
    return OddRank{odd->first,
                   {Cause::multi_gpu, Severity::warning, message,
                    is_hung_ ? "every rank must make the same collective calls in the same order. Look for "
                               "one under `if rank == ...`, after a "
                               "`continue`, or in a loop that is longer on one rank"
                             : "the others wait for it. Check that all ranks make the same collective calls, "
                               "and give them the same amount of work"}};
  }

  [[nodiscard]] Strings facts_of(const Activity& activity) const {
    Strings facts{is_hung_ ? "hung" : "slow", activity.role == Role::main ? "main" : "helper",
                  workers_ < cores_ ? "free_cores" : "no_free_cores"};
    if (has_gpu_) facts.emplace_back("gpu");
    if (activity.is_forked) facts.emplace_back("forked");
    if (stacks_.reads_network_files) facts.emplace_back("network_files");
    return facts;
  }

  void add_cure(const TimedPlace& timed, Findings& findings) const {
    const Activity& activity = std::ranges::max_element(time_, {}, [&](const auto& each) {
                                 return each.first.place == timed.place ? each.second : 0;
                               })->first;
    const Strings facts = facts_of(activity);
    const std::string where = is_hung_ ? "the job waits at " + describe_place(timed.place)
                                       : fmt::format("{:.0f}% of the time goes to {}", timed.share * 100,
                                                     describe_place(timed.place));
    const auto filled = [&](const yaml::Node& text) {
      return replace_all(replace_all(text.text(), "{cores}", std::to_string(cores_)), "{workers}",
                         counted(workers_, "worker"));
    };
    const yaml::Node table = yaml::builtin("manifests/watch/stacks.yaml");
    const auto rows = table["cures"].items();
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const yaml::Node& row = rows[i];
      if (!std::ranges::all_of(row["if"].texts(),
                               [&](const std::string& each) { return has(facts, each); }) ||
          (!row["frames"].empty() && !activity.cures.contains(i)) ||
          !RE2::PartialMatch(timed.code, row["code"].text()))
        continue;
      if (std::ranges::count(findings, filled(row["fix"]), &Finding::fix) == 0)
        findings.push_back({is_hung_ ? Cause::timeout : Cause::input_pipeline, Severity::warning,
                            where + "\n" + filled(row["says"]), filled(row["fix"])});
      return;
    }
    if (is_hung_)
      findings.push_back({Cause::timeout, Severity::warning, where,
                          "find out what that line waits for, and give it a timeout"});
  }

  const Stacks& stacks_;
  const WatchVerdict& verdict_;
  unsigned cores_;
  bool is_hung_;
  bool has_gpu_;
  Shares time_;
  std::map<unsigned, Shares> by_process_;  ///< of the main threads
  std::size_t workers_ = 1;
};

}  // namespace

Places find_places(const Stacks& stacks, const Observation& seen, const WatchVerdict& verdict,
                   unsigned cores) {
  return PlaceFinder(stacks, seen, verdict, cores).result();
}

std::string describe_place(const Place& place) {
  const fs::path here = real_path(".");
  const fs::path file =
      is_within(place.file, here) ? fs::path(place.file).lexically_relative(here) : fs::path(place.file);
  return printable(fmt::format("{}:{}{}", file.string(), place.line,
                               place.function == "<module>" ? "" : " in " + place.function));
}

}  // namespace envforge::doctor
