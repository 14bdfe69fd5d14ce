#include <fmt/format.h>

#include "cleanup/collect.h"
#include "cleanup/removal.h"
#include "cleanup/sizes.h"
#include "cli/options.h"
#include "cli/output/render.h"
#include "generation/kernels.h"
#include "home/mount.h"
#include "os/interrupt.h"
#include "plan/lock_entries.h"
#include "workspace/hosts.h"
#include "workspace/locked_subject.h"
#include "workspace/stack_users.h"
#include "workspace/workspace.h"

namespace envforge::cli {

namespace {

struct GarbageOptions {
  CollectOptions collecting;
  std::string
      stack{};  ///< an environment or a manifest; only the packages of its stack for `hosts` are freed
  HostOptions hosts{};
  Strings users{};  ///< the homes and the results of those who use this home as their shared store
};

struct CollectedGarbage {
  std::vector<Garbage> garbage;
  Strings stacks{};        ///< the summaries of those that were to be freed
  std::uint64_t held = 0;  ///< the size of what stays only for `users`
  Strings users{};         ///< those who still need packages that would otherwise be freed
  Strings unread{};
};

std::vector<lock::Entry> entries_to_free(Workspace& workspace, const GarbageOptions& options) {
  const LockedSubject subject = open_locked_subject(workspace, options.stack);
  if (!options.hosts.any()) {
    if (subject.lock.entries.size() == 1) return subject.lock.entries;
    throw bad_input(fmt::format("{} has {}", options.stack, counted(subject.lock.entries.size(), "stack")),
                    "add --host, with the host files of the machines whose stack you want to free");
  }
  std::vector<lock::Entry> entries;
  for (const host::Host& host : choose_hosts(options.hosts, workspace.matrix(), workspace.machine().host)) {
    const std::optional<std::size_t> place =
        plan::stack_for(workspace.matrix(), subject.manifest, subject.installed, host);
    const lock::Entry* entry =
        place ? &subject.installed[*place].entry
              : plan::entry_for(subject.lock, workspace.matrix(), subject.manifest, host);
    if (entry == nullptr)
      throw bad_input(
          fmt::format("{} has no stack for {}", options.stack, host.label()),
          "free a stack before you prune the lock; or leave --stack out, to free all that nobody needs");
    if (std::ranges::find(entries, *entry) == entries.end()) entries.push_back(*entry);
  }
  return entries;
}

/// Notes who keeps packages from being freed. What this home's other stacks need would stay anyway, so it
/// makes nobody a user.
void note_users(const Home& home, const std::vector<lock::Entry>& entries, const StackUsers& found,
                CollectedGarbage& result) {
  std::set<std::string> at_stake;
  for (const lock::Entry& entry : entries)
    std::ranges::copy(keys_of(entry), std::inserter(at_stake, at_stake.end()));
  for (const StackUser& user : found.users) {
    if (entries.empty()) at_stake.insert(user.borrowed.begin(), user.borrowed.end());
  }
  std::erase_if(at_stake, [&](const std::string& key) { return !present(home.store() / key); });
  std::vector<std::pair<std::string, Strings>> needs;
  for (const StackUser& user : found.users) {
    if (user.generation.empty())
      needs.emplace_back(user.label, Strings(user.borrowed.begin(), user.borrowed.end()));
    if (user.generation.empty() ||
        std::ranges::find(result.garbage, user.generation, &Garbage::name) != result.garbage.end())
      continue;
    if (std::ranges::any_of(entries, [&](const lock::Entry& entry) { return user.has_stack(entry); })) {
      needs.emplace_back(user.label, keys_of(*user.entry));
    } else {
      for (const std::string& key : keys_of(*user.entry)) at_stake.erase(key);
    }
  }
  std::set<std::string> held;
  for (auto& [label, keys] : needs) {
    std::erase_if(keys, [&](const std::string& key) { return !at_stake.contains(key); });
    held.insert(keys.begin(), keys.end());
    if (!keys.empty() && !has(result.users, label)) result.users.push_back(label);
  }
  for (const std::string& key : held) result.held += size_of(home.store() / key / "files", true);
}

CollectedGarbage collect_garbage(Workspace& workspace, GarbageOptions options) {
  CollectOptions& collecting = options.collecting;
  if (options.stack.empty() && options.hosts.any())
    throw bad_input("--host chooses a stack to free, but you have not said of which environment",
                    "add --stack NAME, or --stack MANIFEST");
  const std::vector<lock::Entry> entries =
      options.stack.empty() ? std::vector<lock::Entry>() : entries_to_free(workspace, options);
  const StackUsers found =
      entries.empty() && options.users.empty() ? StackUsers() : find_stack_users(workspace, options.users);
  if (!found.unread.empty() && !collecting.dry_run && !collecting.shared_packages)
    throw failure(
        fmt::format("nothing was freed, since it is not known what these use: {}", join(found.unread, ", ")),
        "run this as a user who may read them, or add --force to go on without them");
  collecting.shared_packages = collecting.shared_packages || !options.users.empty();
  for (const StackUser& user : found.users)
    collecting.spared.insert(user.borrowed.begin(), user.borrowed.end());
  CollectedGarbage result{{}, {}, 0, {}, found.unread};
  if (!entries.empty()) collecting.only.emplace();
  for (const lock::Entry& entry : entries) {
    result.stacks.push_back(entry.summary());
    std::ranges::copy(keys_of(entry), std::inserter(*collecting.only, collecting.only->end()));
  }
  workspace.warn_of_local_locks();
  defer_interrupts();
  result.garbage = collect_garbage(workspace.home(), collecting, workspace.frontend());
  note_users(workspace.home(), entries, found, result);
  return result;
}

Exit collect(const Arguments& arguments, Workspace& workspace, Terminal& terminal) {
  const CollectOptions options{arguments.number("--keep", 1), arguments.has("--dry-run"),
                               arguments.has("--force")};
  const CollectedGarbage result = collect_garbage(
      workspace, {options, arguments.get("--stack"), read_host_options(arguments), arguments.all("--users")});
  std::vector<Strings> rows;
  Json items = Json::array();
  std::uint64_t total = 0;
  for (const Garbage& garbage : result.garbage) {
    rows.push_back({garbage.kind, garbage.name, format_bytes(garbage.bytes)});
    items.push_back({{"kind", garbage.kind}, {"name", garbage.name}, {"bytes", garbage.bytes}});
    total += garbage.bytes;
  }
  if (arguments.has("--json")) {
    terminal.print(check::format_json({{"ok", true},
                                       {"dry_run", options.dry_run},
                                       {"bytes", total},
                                       {"items", items},
                                       {"used_by", result.users},
                                       {"held_bytes", result.held},
                                       {"unread", result.unread}}));
  } else {
    for (const std::string& stack : result.stacks) terminal.print("Stack: " + stack + "\n");
    terminal.print(format_users(result.users));
    if (!result.users.empty())
      terminal.print(fmt::format("Keeping {} for them.\n", format_bytes(result.held)));
    terminal.print(rows.empty() ? "Nothing to free.\n"
                                : fmt::format("{}{} {}.\n", format_table(rows),
                                              options.dry_run ? "Would free" : "Freed", format_bytes(total)));
  }
  return Exit::done;
}

}  // namespace

Command gc_command() {
  const Options own{
      {"--dry-run", Option::Kind::flag, "Say what would be freed"},
      {"--force", Option::Kind::flag, "In the shared store, free packages that other users may need"},
      {"--keep", Option::Kind::value, "Earlier generations to keep for rollback (default: 1)", "N"},
      {"--stack", Option::Kind::value,
       "Free only the packages that this environment or manifest uses on the hosts of --host", "NAME"}};
  return {"gc", "Free disk space: delete old generations and unused packages", "envforge gc --dry-run",
          own + users_option() + host_options() + json_option(), collect};
}

}  // namespace envforge::cli
