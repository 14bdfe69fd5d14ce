#include "os/process_tree.h"

#include <unistd.h>

#include <map>

namespace envforge {
namespace {

/// The fields of stat after the name, which may itself hold spaces and brackets.
Strings stat_fields(const fs::path& folder) {
  const std::string text = try_read_file(folder / "stat").value_or("");
  Strings fields = words(text.substr(text.rfind(')') + 1));
  fields.resize(15);
  return fields;
}

void add_process(const fs::path& folder, const Strings& fields, ProcessTree& tree) {
  for (std::size_t i = 11; i < 15; ++i)
    tree.cpu_seconds += static_cast<double>(parse_number(fields[i]).value_or(0)) /
                        static_cast<double>(::sysconf(_SC_CLK_TCK));
  tree.waits_for_disk = tree.waits_for_disk || fields[0] == "D";
  const Strings io = words(try_read_file(folder / "io").value_or(""));
  for (std::size_t i = 0; i + 1 < io.size(); i += 2) {
    if (io[i] == "rchar:" || io[i] == "wchar:") tree.bytes_moved += parse_number(io[i + 1]).value_or(0);
  }
  const std::string maps = try_read_file(folder / "maps").value_or("");
  tree.has_context = tree.has_context || contains(maps, "/dev/nvidia-uvm") || contains(maps, "/dev/dxg");
  tree.has_compiler = tree.has_compiler || contains(maps, "libnvidia-ptxjitcompiler");
}

}  // namespace

ProcessTree read_process_tree(const fs::path& proc, unsigned root) {
  std::multimap<std::uint64_t, unsigned> children;
  for (const std::string& name : names_in(proc)) {
    if (const auto pid = parse_number(name))
      children.emplace(parse_number(stat_fields(proc / name)[1]).value_or(0), static_cast<unsigned>(*pid));
  }
  ProcessTree tree;
  for (std::vector<unsigned> open{root}; !open.empty();) {
    const unsigned pid = open.back();
    open.pop_back();
    const Strings fields = stat_fields(proc / std::to_string(pid));
    if (fields[0].empty() || (pid == root && fields[0] == "Z")) continue;
    tree.pids.push_back(pid);
    add_process(proc / std::to_string(pid), fields, tree);
    for (auto child = children.extract(pid); child; child = children.extract(pid))
      open.push_back(child.mapped());
  }
  return tree;
}

std::string process_name(const fs::path& proc, unsigned pid) {
  return std::string(trim(try_read_file(proc / std::to_string(pid) / "comm").value_or("")));
}

std::vector<unsigned> children_of(unsigned parent) {
  std::vector<unsigned> children;
  for (const std::string& name : names_in("/proc")) {
    if (const auto pid = parse_number(name); pid && parse_number(stat_fields("/proc/" + name)[1]) == parent)
      children.push_back(static_cast<unsigned>(*pid));
  }
  return children;
}

std::vector<unsigned> own_ancestors() {
  std::vector<unsigned> ancestors;
  for (auto pid = static_cast<std::uint64_t>(::getppid()); pid != 0 && ancestors.size() < 100;
       pid = parse_number(stat_fields("/proc/" + std::to_string(pid))[1]).value_or(0))
    ancestors.push_back(static_cast<unsigned>(pid));
  return ancestors;
}

StringMap variables_of_process(unsigned pid) {
  StringMap variables;
  for (const std::string& entry :
       split(try_read_file(fs::path("/proc") / std::to_string(pid) / "environ").value_or(""), '\0')) {
    if (const auto equals = entry.find('='); equals != std::string::npos)
      variables.emplace(entry.substr(0, equals), entry.substr(equals + 1));
  }
  return variables;
}

}  // namespace envforge
