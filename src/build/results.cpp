#include "build/results.h"

#include <fmt/format.h>

#include "build/state.h"
#include "home/listing.h"
#include "os/disk.h"
#include "util/error.h"

namespace envforge::build {
namespace {

void copy_entry(const fs::path& from, const fs::path& to) {
  disk::remove(to);
  if (const fs::path target = link_target(from); !target.empty()) {
    disk::make_link(target, to);
  } else {
    disk::copy_file(from, to);
  }
}

/// Scripts, links and run paths name the generation that they were made in, and gc will take that away.
void restore_entry(const fs::path& from, const fs::path& to, const std::string& old_root,
                   const std::string& new_root) {
  constexpr std::uint64_t largest_rewritten = std::uint64_t{256} << 20U;
  const auto moved = [&](std::string text) {
    for (const char* end : {"/", "\n", "\"", "'"}) text = replace_all(text, old_root + end, new_root + end);
    return text;
  };
  const FileStatus status = status_of(from);
  disk::remove(to);
  if (status.kind == FileStatus::Kind::link) {
    disk::make_link(moved(link_target(from)), to);
  } else if (status.size > largest_rewritten) {
    disk::copy_file(from, to);
  } else {
    const std::string bytes = read_file(from);
    // In a binary, nothing may move.
    const bool rewritable = old_root.size() == new_root.size() || bytes.find('\0') == std::string::npos;
    disk::write_new(to, rewritable ? moved(bytes) : bytes, status.executable ? 0777 : 0666);
  }
}

}  // namespace

Stamps stamps_of(const fs::path& generation) {
  Stamps stamps;
  for (const std::string& path : files_under(generation)) {
    if (path.starts_with(".envforge/") || is_bytecode(path)) continue;
    const FileStatus status = status_of(generation / path);
    if (status.kind == FileStatus::Kind::link)
      stamps[path] = "link " + link_target(generation / path).string();
    if (status.kind == FileStatus::Kind::file)
      stamps[path] = fmt::format("{} {} {}", status.size, status.modified, status.executable);
  }
  return stamps;
}

Stamps changes_between(const Stamps& before, const Stamps& after) {
  Stamps changes;
  for (const auto& [path, stamp] : after) {
    if (!before.contains(path) || before.at(path) != stamp) changes[path] = stamp;
  }
  for (const auto& entry : before) {
    if (!after.contains(entry.first)) changes[entry.first] = "";
  }
  return changes;
}

void keep_results(const fs::path& generation, const std::string& step, const Stamps& changes) {
  for (const auto& [path, stamp] : changes) {
    try {
      if (!stamp.empty()) copy_entry(generation / path, step_folder(generation, step) / "files" / path);
    } catch (const Error&) {
      // It was a passing file of a step that is still running.
      if (present(generation / path)) throw;
    }
  }
}

void carry_results(const fs::path& from, const fs::path& to, const std::string& step,
                   const Readers& readers) {
  const StepState state = read_state(from, step).value();
  for (const std::string& path : state.removed) {
    if (is_contained_path(path)) disk::remove(to / path);
  }
  const fs::path kept = step_folder(from, step);
  for (const std::string& path : files_under(kept)) {
    if (!readers.are_everyone && !path.starts_with("files/")) {
      disk::write_new_for(readers, step_folder(to, step) / path, read_file(kept / path));
    } else if (link_target(kept / path).empty()) {
      disk::share_file(kept / path, step_folder(to, step) / path);
    } else {
      copy_entry(kept / path, step_folder(to, step) / path);
    }
    if (path.starts_with("files/")) restore_entry(kept / path, to / path.substr(6), state.root, to);
  }
}

}  // namespace envforge::build
