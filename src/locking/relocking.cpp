#include "locking/relocking.h"

#include <fmt/format.h>

#include <set>

#include "locking/layering.h"
#include "manifest/hashes.h"
#include "plan/completeness.h"
#include "plan/elsewhere.h"
#include "plan/implied.h"
#include "plan/keeping.h"
#include "plan/lock_entries.h"

namespace envforge {

namespace {

using host::Hosts;

/// Gives a text such as "compute capability 6.1 or 7.0 with driver 525.60.13".
std::string describe_stand_ins(const Hosts& hosts) {
  const std::string platform = hosts.at(0).platform.suffix().empty() ? "" : " on " + hosts[0].platform.name();
  if (hosts[0].gpus.empty()) return "other machines" + platform;
  Strings gpus;
  for (const host::Host& host : hosts) gpus.push_back(capability_text(host.gpus.at(0).capability));
  return fmt::format("GPUs of compute capability {}{} with drivers from {} on", join_with_or(gpus), platform,
                     std::ranges::min(hosts, {}, &host::Host::driver).driver.text());
}

class Relocker {
 public:
  Relocker(const Locker& locker, const lock::Lock& old, const Hosts& hosts, const RelockOptions& options)
      : locker_(locker),
        matrix_(locker.matrix()),
        manifest_(locker.manifest()),
        hosts_(hosts),
        options_(options),
        lock_{manifest::digest(manifest_), {}},
        old_(old.entries),
        same_manifest_(old.manifest == lock_.manifest && old.outdated.empty()),
        keeps_old_entries_(old.manifest == lock_.manifest && !options.moves_versions() &&
                           plan::find_wrong_hash(old.entries, manifest_).empty() &&
                           !plan::folders_need_more(old.entries, manifest_)) {
    old_.insert(old_.end(), old.outdated.begin(), old.outdated.end());
    if (keeps_old_entries_) lock_ = old;
  }

  Result<lock::Lock> run() {
    for (manifest::Request row : manifest_.rows) {
      // This machine's own places may have the real package, which only resolving shows.
      const site::Site& site = locker_.locations().site;
      if (!(site.value(site::Kind::extra_index) + site.value(site::Kind::links)).empty()) row.pip.clear();
      if (const Findings findings = plan::namesakes_in(matrix_, row);
          !findings.empty() && !keeps_old_entries_)
        return does_not_fit(findings[0].message, findings[0].fix);
    }
    // The hosts at hand come first, so that a mistake in the manifest is an error and not a row of warnings.
    const plan::Plan plan = require_plan(matrix_, manifest_, unserved(hosts_));
    Strings remarks = plan.hosts.empty() || !options_.names_remarks ? Strings() : manifest_.remarks;
    std::erase_if(remarks, [&](const std::string& each) { return !locker_.is_new(each); });
    if (!remarks.empty())
      locker_.note("Not taken from the project's dependency files:\n  " + join(remarks, "\n  "));
    if (Stop stop = serve_hosts(plan)) return *stop;
    for (const lock::Entry& entry : old_) {
      if (!keeps_old_entries_ && !options_.prune) serve_absent(entry);
    }
    std::erase_if(lock_.outdated,
                  [&](const lock::Entry& entry) { return options_.prune || has_entry_like(entry); });
    if (options_.prune) prune();
    plan::add_gpus(lock_, matrix_, manifest_, hosts_);
    return lock_;
  }

 private:
  [[nodiscard]] Hosts unserved(Hosts hosts) const {
    std::erase_if(hosts, [&](const host::Host& host) {
      return plan::entry_for(lock_, matrix_, manifest_, host) != nullptr;
    });
    return hosts;
  }

  [[nodiscard]] bool has_entry_like(const lock::Entry& entry) const {
    return std::ranges::any_of(lock_.entries, [&](const lock::Entry& each) {
      return each.choice == entry.choice && entry.platform.can_run(each.platform);
    });
  }

  [[nodiscard]] bool is_raised(const std::string& name) const {
    return has(options_.raise, name) || has(options_.raise, manifest::package_name(name));
  }

  [[nodiscard]] bool is_raised(const StackLibrary& library) const {
    return std::ranges::any_of(options_.raise, [&](const std::string& name) {
      const Library* known = &matrix_.libraries.at(library.id);
      return matrix_.libraries.named(name) == known || matrix_.libraries.in_package(name) == known;
    });
  }

  /// The entry without what is to be raised, and with what is to be adopted.
  [[nodiscard]] lock::Entry loosened(lock::Entry entry) const {
    Stack& stack = entry.choice.stack;
    const bool moves_library =
        std::erase_if(stack.libraries, [&](const StackLibrary& each) { return is_raised(each); }) > 0;
    if (moves_library || is_raised("cuda")) stack.cuda = {};
    if (moves_library || is_raised("cuda") || is_raised("cudnn")) stack.cudnn = {};
    const auto is_free = [&](const Package& package) {
      return is_raised(package.name) || (moves_library && matrix_.libraries.has_package(package.name)) ||
             std::ranges::find(options_.adopted, package.name, &Package::name) != options_.adopted.end();
    };
    for (Packages* list : {&entry.cuda, &entry.interpreter, &entry.python}) std::erase_if(*list, is_free);
    if (is_raised("cuda") || is_raised("cudnn")) entry.cuda.clear();
    entry.python.insert(entry.python.end(), options_.adopted.begin(), options_.adopted.end());
    return entry;
  }

  [[nodiscard]] bool raises_stack_of(const lock::Entry& entry) const {
    return options_.raise_all || loosened(entry).choice != entry.choice;
  }

  /// Whether the entry was resolved from what the row says now.
  [[nodiscard]] bool is_current(const lock::Entry& entry, std::size_t row) const {
    if (!manifest::find_wrong_hash(manifest_.rows[row], entry.packages()).empty() ||
        plan::folders_need_more(entry, manifest_.rows[row]))
      return false;
    std::vector<Stack> plans =
        plan::plans_leading_to(matrix_.for_platform(entry.platform), manifest_.rows[row], entry.choice.stack);
    if (!plans.empty()) plans.push_back(entry.choice.stack);
    return std::ranges::any_of(plans, [&](const Stack& stack) {
      return split(inputs_digest(manifest_.rows[row], stack), '-')[0] == split(entry.inputs, '-')[0];
    });
  }

  /// The row that still allows the entry's stack. Rows may have been added or moved.
  [[nodiscard]] std::optional<std::size_t> row_allowing(const lock::Entry& entry) const {
    if (raises_stack_of(entry)) return std::nullopt;
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < manifest_.rows.size(); ++row) {
      if (!plan::plans_leading_to(matrix_.for_platform(entry.platform), manifest_.rows[row],
                                  entry.choice.stack)
               .empty())
        rows.insert(row == entry.choice.row ? rows.begin() : rows.end(), row);
    }
    if (rows.empty()) return std::nullopt;
    const auto current = std::ranges::find_if(rows, [&](std::size_t row) { return is_current(entry, row); });
    return current == rows.end() ? rows[0] : *current;
  }

  [[nodiscard]] plan::Plan plan_from(const lock::Entry& entry, const Hosts& hosts) const {
    if (options_.raise_all) return plan::make_plan(matrix_, manifest_, hosts);
    const Stack previous = loosened(entry).choice.stack;
    manifest::Manifest manifest = manifest_;
    // Raising one framework must not raise the other.
    for (const StackLibrary& library : previous.libraries.size() < entry.choice.stack.libraries.size()
                                           ? previous.libraries
                                           : std::vector<StackLibrary>()) {
      for (manifest::Request& row : manifest.rows) {
        if (row.has_framework(library.id) && row.version_of(library.id).admits(library.version))
          row.version_of(library.id) = VersionSpec(library.version);
      }
    }
    return plan::plan_least_change(matrix_, manifest, hosts, previous);
  }

  /// An entry for a new kind of host gets the versions of a similar one, so that a lab's machines agree.
  [[nodiscard]] const lock::Entry* similar_to(const Stack& stack) const {
    auto similar = std::ranges::find_if(
        old_, [&](const lock::Entry& e) { return e.choice.stack.python == stack.python; });
    // An entry may have an older Python than was planned for it.
    if (similar == old_.end())
      similar = std::ranges::find_if(
          old_, [&](const lock::Entry& e) { return e.choice.stack.libraries == stack.libraries; });
    return similar == old_.end() ? nullptr : &*similar;
  }

  Result<lock::Entry> resolve(const Choice& choice, const Hosts& hosts, const lock::Entry* earlier) const {
    for (const std::string& sentence : plan::describe_implied(matrix_, manifest_.rows.at(choice.row)))
      locker_.note(sentence);
    if (earlier == nullptr || options_.raise_all)
      return locker_.resolve(choice, hosts, nullptr, Interpreter::is_to_be_raised);
    lock::Entry loose = loosened(*earlier);
    const bool runs_there = std::ranges::all_of(
        hosts, [&](const host::Host& host) { return host.platform.can_run(earlier->platform); });
    if (!options_.moves_versions() && runs_there && earlier->choice.stack == choice.stack &&
        is_current(*earlier, choice.row))
      return loose;
    Interpreter interpreter = same_manifest_ ? Interpreter::is_right : Interpreter::may_be_right;
    if (loose.interpreter.size() < earlier->interpreter.size()) interpreter = Interpreter::is_to_be_raised;
    // With one archive gone from its list, none of them can be taken over unasked.
    if (loose.cuda.size() < earlier->cuda.size()) loose.sources.clear();
    // An entry that serves an older glibc goes on serving it, if its packages still can.
    Hosts all = hosts;
    if (earlier->platform.glibc < Platform().glibc && runs_there) all[0].platform = earlier->platform;
    return locker_.resolve(choice, all, &loose, interpreter);
  }

  Stop add(const Choice& choice, const Hosts& hosts, const lock::Entry* earlier) {
    Result<lock::Entry> resolved = resolve(choice, hosts, earlier);
    if (!resolved) return resolved.refusal();
    lock::Entry& entry = *resolved;
    entry.choice.row = choice.row;
    entry.gpus.clear();
    for (const Capability gpu :
         earlier != nullptr && !keeps_old_entries_ ? earlier->gpus : std::vector<Capability>())
      plan::add_gpus(entry, matrix_, manifest_, {{.name = "", .driver = {}, .gpus = {{"", gpu}}}});
    // An entry for an older glibc serves the newer one too.
    std::erase_if(lock_.entries, [&](const lock::Entry& e) {
      return e.choice == entry.choice && e.platform.is_same_kind(entry.platform);
    });
    lock_.entries.push_back(std::move(entry));
    return {};
  }

  Stop add_planned(const plan::Plan& plan, const lock::Entry* earlier) {
    for (const auto& [choice, takers] : plan.groups()) {
      if (Stop stop = add(choice, takers, earlier != nullptr ? earlier : similar_to(choice.stack)))
        return stop;
    }
    return {};
  }

  /// `fresh` is what the hosts would get if there were no lock.
  Stop serve_hosts(const plan::Plan& fresh) {
    Hosts newcomers;
    std::map<const lock::Entry*, std::pair<Hosts, Hosts>> staying_and_moving;
    for (const plan::HostPlan& each : fresh.hosts) {
      const lock::Entry* earlier = plan::earlier_entry_for(matrix_, manifest_, old_, each.host);
      if (earlier != nullptr) taken_.insert(earlier);
      if (earlier == nullptr || options_.raise_all) {
        newcomers.push_back(each.host);
        continue;
      }
      // The first row that fits a host is its own, whichever row it had before.
      const auto row = row_allowing(*earlier);
      const bool stays =
          row == each.choice.value().row &&
          !has_error(plan::check_fit(matrix_, manifest_, {*row, earlier->choice.stack}, each.host));
      (stays ? staying_and_moving[earlier].first : staying_and_moving[earlier].second).push_back(each.host);
    }
    for (const auto& [earlier, hosts] : staying_and_moving) {
      Stop stop = hosts.first.empty()
                      ? Stop()
                      : add({row_allowing(*earlier).value(), earlier->choice.stack}, hosts.first, earlier);
      if (!stop && !hosts.second.empty()) stop = add_planned(plan_from(*earlier, hosts.second), earlier);
      if (stop) return stop;
    }
    if (Stop stop = add_planned(require_plan(matrix_, manifest_, unserved(newcomers)), nullptr)) return stop;
    // A plan that has followed the packages elsewhere may have left a host out.
    return add_planned(require_plan(matrix_, manifest_, unserved(hosts_)), nullptr);
  }

  void serve_absent(const lock::Entry& entry) {
    const auto row = row_allowing(entry);
    lock::Entry kept = entry;
    kept.choice.row = row.value_or(entry.choice.row);
    if (has_entry_like(kept)) return;
    const Hosts stand_ins = plan::stand_ins_for(matrix_, manifest_, old_, entry);
    const std::size_t entries_before = lock_.entries.size();
    std::string reason;
    Stop stop;
    if (row && !taken_.contains(&entry)) {
      stop = add(kept.choice, stand_ins, &entry);
      if (!stop) return;
    } else {
      if (unserved(stand_ins).empty()) return;
      const plan::Plan plan = plan_from(entry, unserved(stand_ins));
      if (!plan.ok()) reason = refusals_in(plan).at(0).message;
      stop = add_planned(plan, &entry);
    }
    if (stop) reason = stop->error.what();
    report_absent(entry, stand_ins, lock_.entries.size() > entries_before, reason);
  }

  void report_absent(const lock::Entry& entry, const Hosts& stand_ins, bool has_successor,
                     const std::string& reason) {
    Reporter& reporter = locker_.reporter();
    const std::string stack = entry.choice.stack.summary();
    const Hosts left = unserved(stand_ins);
    if (has_successor && taken_.contains(&entry))
      reporter.note(fmt::format(
          "Also locking {} for other machines that could use {}; `envforge lock --prune` drops it",
          lock_.entries.back().choice.stack.summary(), stack));
    if (reason.empty()) return;
    if (has_successor || taken_.contains(&entry)) {
      if (!left.empty())
        reporter.warn(fmt::format("the lock no longer has a stack for {}, which used {}: {}",
                                  describe_stand_ins(left), stack, reason));
      return;
    }
    reporter.warn(
        fmt::format("the entry for {} cannot be locked again, so {} cannot use the lock: {}\nIt stays there, "
                    "marked as outdated; `envforge lock --prune` drops it",
                    stack, describe_stand_ins(stand_ins), reason));
    lock_.outdated.push_back(entry);
  }

  void prune() { lock_.entries = plan::entries_taken(lock_, matrix_, manifest_, hosts_); }

  const Locker& locker_;
  const plan::Matrix& matrix_;
  const manifest::Manifest& manifest_;
  const Hosts& hosts_;
  const RelockOptions& options_;
  lock::Lock lock_;
  std::vector<lock::Entry> old_;
  bool same_manifest_;                  ///< every old entry was resolved from this manifest
  bool keeps_old_entries_;              ///< the old entries stay, and only new ones are added
  std::set<const lock::Entry*> taken_;  ///< the old entries of the hosts at hand
};

}  // namespace

Result<lock::Lock> relock(const Locker& locker, const lock::Lock& old, const std::vector<host::Host>& hosts,
                          const RelockOptions& options) {
  if (old.manifest == lock::merged_mark)
    locker.reporter().note("The lock has a merge conflict. Resolving it, with the versions of both sides");
  if (locker.manifest().base) return lock_layer(locker, old, hosts, options);
  Hosts all = hosts;
  for (const Platform& platform : locker.manifest().platforms) {
    if (std::ranges::none_of(all,
                             [&](const host::Host& host) { return host.platform.is_same_kind(platform); }))
      all.push_back({platform.name(), false, {}, platform, {}});
  }
  return Relocker(locker, old, all, options).run();
}

}  // namespace envforge
