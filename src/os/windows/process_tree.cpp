#include "os/process_tree.h"

#include <map>

#include "os/windows/win32.h"
// It needs windows.h first.
#include <tlhelp32.h>

namespace envforge {
namespace {

std::vector<PROCESSENTRY32W> all_processes() {
  std::vector<PROCESSENTRY32W> processes;
  const File snapshot = win32::own(::CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0), "the processes");
  PROCESSENTRY32W entry{};
  entry.dwSize = sizeof entry;
  for (BOOL more = ::Process32FirstW(win32::handle_of(snapshot), &entry); more != 0;
       more = ::Process32NextW(win32::handle_of(snapshot), &entry))
    processes.push_back(entry);
  return processes;
}

Strings modules_of(unsigned pid) {
  Strings names;
  const File snapshot = win32::own(::CreateToolhelp32Snapshot(TH32CS_SNAPMODULE, pid), "the modules");
  MODULEENTRY32W entry{};
  entry.dwSize = sizeof entry;
  for (BOOL more = ::Module32FirstW(win32::handle_of(snapshot), &entry); more != 0;
       more = ::Module32NextW(win32::handle_of(snapshot), &entry))
    names.push_back(lower(win32::narrow(entry.szModule)));
  return names;
}

double seconds_of(const FILETIME& time) {
  return static_cast<double>(std::uint64_t{time.dwHighDateTime} << 32U | time.dwLowDateTime) / 1e7;
}

/// Returns when the process started. Windows reuses the numbers of dead parents, so a "child" that is older
/// than `parent_start` is left out.
std::optional<double> add_process(unsigned pid, double parent_start, ProcessTree& tree) {
  const File process =
      win32::own(::OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION | SYNCHRONIZE, FALSE, pid), "a process");
  FILETIME start{}, end{}, kernel{}, user{};
  if (process.descriptor() < 0 || ::WaitForSingleObject(win32::handle_of(process), 0) != WAIT_TIMEOUT ||
      ::GetProcessTimes(win32::handle_of(process), &start, &end, &kernel, &user) == 0 ||
      seconds_of(start) < parent_start)
    return std::nullopt;
  tree.pids.push_back(pid);
  tree.cpu_seconds += seconds_of(kernel) + seconds_of(user);
  IO_COUNTERS io{};
  ::GetProcessIoCounters(win32::handle_of(process), &io);
  tree.bytes_moved += io.ReadTransferCount + io.WriteTransferCount;
  for (const std::string& module : modules_of(pid))
    tree.has_compiler = tree.has_compiler || module.starts_with("nvptxjitcompiler");
  return seconds_of(start);
}

}  // namespace

ProcessTree read_process_tree(const fs::path& /*proc*/, unsigned root) {
  std::multimap<unsigned, unsigned> children;
  for (const PROCESSENTRY32W& each : all_processes())
    children.emplace(each.th32ParentProcessID, each.th32ProcessID);
  ProcessTree tree;
  for (std::vector<std::pair<unsigned, double>> open{{root, 0}}; !open.empty();) {
    const auto [pid, parent_start] = open.back();
    open.pop_back();
    const std::optional<double> start = add_process(pid, parent_start, tree);
    for (auto child = children.extract(pid); child && start; child = children.extract(pid))
      open.emplace_back(child.mapped(), *start);
  }
  return tree;
}

std::string process_name(const fs::path& /*proc*/, unsigned pid) {
  for (const PROCESSENTRY32W& each : all_processes()) {
    if (each.th32ProcessID == pid) return win32::narrow(each.szExeFile);
  }
  return {};
}

// Windows has no supported way to read them.
std::vector<unsigned> own_ancestors() {
  return {};
}

StringMap variables_of_process(unsigned /*pid*/) {
  return {};
}

}  // namespace envforge
