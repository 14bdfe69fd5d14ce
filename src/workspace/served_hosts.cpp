#include "workspace/served_hosts.h"

#include <fmt/format.h>

#include "activate/drift.h"
#include "activate/stack_table.h"
#include "host/host_file.h"
#include "os/disk.h"
#include "workspace/generations.h"
#include "workspace/stack_table.h"

namespace envforge {

namespace {

constexpr unsigned served_hosts_format = 1;

/// The hosts are sorted, so that the text does not depend on the node that writes it.
std::string format_served_hosts(const plan::ServedStacks& stacks, const host::GpuCatalog& catalog) {
  std::string text = fmt::format("format: {}\nstacks:\n", served_hosts_format);
  for (const plan::ServedStack& stack : stacks) {
    std::set<std::string> items;
    for (const host::Host& host : stack.hosts)
      items.insert("    - " + join(words(host::format_host(host, catalog), "\n"), "\n      ") + "\n");
    text += "  - hosts:\n" + join({items.begin(), items.end()}, "");
  }
  // This shows a file that was cut short.
  return text + fmt::format("count: {}\n", stacks.size());
}

/// Without the record, each stack still names one host. Earlier releases also noted the kinds of the others.
std::vector<host::Hosts> hosts_without_record(Workspace& workspace, const Generation& generation) {
  std::vector<host::Hosts> all;
  for (const Generation& stack : generation.stacks()) all.push_back({stored_host_or_own(workspace, stack)});
  const host::Hosts kinds = activate::recorded_kinds(generation.root());
  for (std::size_t i = 1; i < kinds.size(); ++i) {
    host::Host other = kinds[i];
    other.name = "another machine";
    other.platform.glibc = all[0][0].platform.glibc;
    if (std::ranges::any_of(all, [&](const host::Hosts& hosts) { return hosts[0].kind() == other.kind(); }))
      continue;
    for (const Generation& stack : generation.stacks()) {
      if (stack.record().state == GenerationRecord::State::lost ||
          !other.platform.is_same_kind(stack.entry().platform) ||
          plan::assess(plan::look_up(workspace.matrix(), stack.entry().choice.stack, other.platform), other,
                       true)
                  .faults() > 0)
        continue;
      all[stack.place()].push_back(other);
      break;
    }
  }
  return all;
}

std::vector<host::Hosts> served_hosts(Workspace& workspace, const Generation& generation) {
  const fs::path record = generation.hosts_path();
  std::vector<host::Hosts> all;
  try {
    if (present(record) || present(generation.spare_of(record)))
      generation.read_either_copy(
          record, [&](const fs::path& file) { all = read_served_hosts(file, workspace.matrix()); });
  } catch (const DamagedRecord& damage) {
    workspace.frontend().warn(fmt::format("{}, so the names of some hosts may be lost", damage.what()));
  }
  return all.empty() ? hosts_without_record(workspace, generation) : all;
}

void write_if_changed(const Generation& generation, const fs::path& file, const std::string& text) {
  // A generation that is still being built gets synced as a whole.
  if (!generation.is_complete()) {
    disk::write_new(file, text);
  } else if (try_read_file(file) != text) {
    disk::replace_file(file, text);
  }
}

}  // namespace

std::vector<host::Hosts> read_served_hosts(const fs::path& file, const plan::Matrix& matrix) {
  const std::string text = read_file(file);
  const yaml::Node root = yaml::parse(text, file);
  require_format(root.required("format").number(), served_hosts_format, file.string());
  std::vector<host::Hosts> all;
  for (const yaml::Node& stack : root["stacks"].items()) {
    host::Hosts& hosts = all.emplace_back();
    for (const yaml::Node& each : stack.required("hosts").items())
      hosts.push_back(host::read_host(each, file, matrix.gpus));
  }
  if (all.size() != root.required("count").number() || !text.ends_with('\n'))
    throw failure(file.string() + " is incomplete", "");
  return all;
}

plan::ServedStacks stored_stacks(Workspace& workspace, const Generation& generation) {
  plan::ServedStacks stacks;
  for (const host::Hosts& hosts : served_hosts(workspace, generation.whole()))
    stacks.push_back({generation.stack(stacks.size()).entry(), hosts, stacks.size()});
  return stacks;
}

plan::ServedStacks stacks_without_packages(Workspace& workspace, const Generation& generation) {
  plan::ServedStacks stacks;
  for (const host::Hosts& hosts : served_hosts(workspace, generation.whole()))
    stacks.push_back({generation.stack(stacks.size()).entry_without_packages(), hosts, stacks.size()});
  return stacks;
}

plan::ServedStacks readable_stacks(Workspace& workspace, const Generation& generation) {
  plan::ServedStacks stacks;
  try {
    for (const host::Hosts& hosts : served_hosts(workspace, generation.whole()))
      stacks.push_back({{}, hosts, stacks.size()});
  } catch (const DamagedRecord&) {
    // The caller builds afresh, and says so.
  }
  for (plan::ServedStack& stack : stacks) {
    try {
      stack.entry = generation.stack(stack.follows).entry();
    } catch (const DamagedRecord&) {
      // Its hosts take their entries from the lock.
    }
  }
  return stacks;
}

host::Hosts all_hosts(const plan::ServedStacks& stacks) {
  host::Hosts hosts;
  for (const plan::ServedStack& stack : stacks)
    hosts.insert(hosts.end(), stack.hosts.begin(), stack.hosts.end());
  return hosts;
}

bool has_same_hosts(Workspace& workspace, const Generation& generation, const plan::ServedStacks& stacks) {
  const host::GpuCatalog& catalog = workspace.matrix().gpus;
  // Reading a host gives each GPU the name that the tables have for it.
  plan::ServedStacks as_read = stacks;
  for (plan::ServedStack& stack : as_read) {
    for (host::Host& host : stack.hosts)
      host = host::parse_host(host::format_host(host, catalog), "", catalog);
  }
  return format_served_hosts(readable_stacks(workspace, generation), catalog) ==
         format_served_hosts(as_read, catalog);
}

void record_hosts(Workspace& workspace, const Generation& generation, const Recipe& recipe,
                  const plan::ServedStacks& stacks) {
  const plan::Matrix& matrix = workspace.matrix();
  activate::StackTable table = make_stack_table(matrix, recipe, stacks, workspace.machine().host);
  if (const auto fingerprint = host::fingerprint(workspace.env());
      fingerprint && workspace.machine().findings.empty()) {
    table.fingerprint = *fingerprint;
    table.writer = matrix.gpus.with_models(workspace.machine().host);
  }
  // The table comes first: if envforge is killed in between, the next command finds the hosts changed, and
  // writes both again.
  write_if_changed(generation, activate::table_path(generation.root()), activate::format_table(table));
  if (!present(generation.hosts_path()) || !has_same_hosts(workspace, generation, stacks)) {
    generation.write_record(generation.hosts_path(), format_served_hosts(stacks, matrix.gpus));
    for (std::size_t i = 0; i < stacks.size(); ++i)
      generation.stack(i).write_record(generation.stack(i).host_path(),
                                       host::format_host(stacks[i].hosts.at(0), matrix.gpus));
  }
  host::Hosts planned = all_hosts(stacks);
  // Where other machines use the environment too, one without a GPU is their login node.
  for (const plan::ServedStack& stack : planned.size() > 1 ? stacks : plan::ServedStacks())
    planned.push_back({"", false, {}, stack.entry.platform, {}});
  write_if_changed(generation, activate::machine_path(generation.root()),
                   activate::format_machine(workspace.machine(), planned, workspace.env()));
}

}  // namespace envforge
