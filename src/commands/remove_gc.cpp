#include "commands/remove_gc.h"

#include <fmt/format.h>

#include "cleanup/removal.h"
#include "cleanup/sizes.h"
#include "generation/kernels.h"
#include "home/mount.h"
#include "os/interrupt.h"
#include "plan/lock_entries.h"
#include "workspace/locked_subject.h"
#include "workspace/stack_users.h"

namespace envforge {

namespace {

void warn_of_local_locks(Workspace& workspace) {
  if (const auto fault = find_local_locks(workspace.home().root(), workspace.env()))
    workspace.frontend().warn(fault->message + "; " + fault->fix);
}

std::vector<lock::Entry> entries_to_free(Workspace& workspace, const GarbageOptions& options) {
  const LockedSubject subject = open_locked_subject(workspace, options.stack);
  if (!options.hosts.any()) {
    if (subject.lock.entries.size() == 1) return subject.lock.entries;
    throw bad_input(fmt::format("{} has {}", options.stack, counted(subject.lock.entries.size(), "stack")),
                    "give --host the files of the machines whose stack is to be freed");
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
          fmt::format("{} has no stack for {}", options.stack, host.name),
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

}  // namespace

Removed remove_environment(Workspace& workspace, const std::string& name) {
  const Home& home = workspace.home();
  const Environment environment(home, name);
  // A removal that was cut short has left no link, but it can still be finished.
  if (!has(Environment::names(home), name) && environment.generations().empty() &&
      environment.prefix().empty())
    std::ignore = environment.require_current();
  warn_of_local_locks(workspace);
  defer_interrupts();
  return {remove_environment(home, environment, workspace.frontend()),
          remove_kernels(environment, workspace.env())};
}

CollectedGarbage collect_garbage(Workspace& workspace, GarbageOptions options) {
  CollectOptions& collecting = options.collecting;
  if (options.stack.empty() && options.hosts.any())
    throw bad_input("the hosts say which stack to free, and no environment is named",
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
  warn_of_local_locks(workspace);
  defer_interrupts();
  result.garbage = collect_garbage(workspace.home(), collecting, workspace.frontend());
  note_users(workspace.home(), entries, found, result);
  return result;
}

}  // namespace envforge
