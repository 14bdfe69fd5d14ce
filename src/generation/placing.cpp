#include "generation/placing.h"

#include "activate/forwarding.h"
#include "audit/distributions.h"
#include "generation/owners.h"
#include "os/disk.h"

namespace envforge {
namespace {

bool ends_with_any(std::string_view path, std::initializer_list<std::string_view> endings) {
  return std::ranges::any_of(endings, [&](std::string_view ending) { return path.ends_with(ending); });
}

}  // namespace

bool is_compiled_library(std::string_view path) {
  return audit::is_library_name(path) || ends_with_any(path, {".a", ".lib", ".bc"});
}

bool is_header(std::string_view path) {
  return ends_with_any(path, {".h", ".hh", ".hpp", ".hxx", ".cuh", ".inl", ".ipp"});
}

bool is_text_name(std::string_view path) {
  return ends_with_any(path, {".py", ".pyi", ".pth", ".sh", ".cfg", ".conf", ".ini", ".json", ".toml", ".txt",
                              ".xml", ".yaml", ".yml"});
}

bool is_editable(std::string_view path, std::uint64_t size) {
  return is_text_name(path) || (size < (1U << 20U) && !is_header(path) && !is_compiled_library(path));
}

FilePlacer::FilePlacer(const fs::path& root, const std::vector<Generation>& relatives) : root_(root) {
  for (const Generation& stack : relatives) {
    try {
      if (stack.has_own_files())
        relatives_.push_back({OpenFolder(stack.root()), stack.listing(),
                              activate::stable_path_of(stack.root()) == activate::stable_path_of(root)
                                  ? interpreter_folder(stack)
                                  : ""});
    } catch (const Error&) {
      // Its listing is damaged, so nothing is taken from it.
    }
  }
}

bool FilePlacer::becomes_link(bool is_borrowed, std::string_view path, const FileRecord& record) {
  return record.is_link() || (is_borrowed && !on_windows && is_compiled_library(path));
}

bool FilePlacer::reuse(const std::string& to, const FileRecord& record) const {
  return std::ranges::any_of(relatives_, [&](const Relative& relative) {
    const auto theirs = relative.files.find(to);
    if (theirs == relative.files.end() || theirs->second.hash != record.hash) return false;
    const FileStatus status = relative.folder.status_of(to);
    return status.writable && looks_unchanged(status, record) && root_.link_from(relative.folder, to, to);
  });
}

bool FilePlacer::reuse_relocated(const std::string& to, const fs::path& entry, Listing& listing) const {
  return std::ranges::any_of(relatives_, [&](const Relative& relative) {
    const auto theirs = relative.files.find(to);
    // A text names its own generation.
    return relative.interpreter == entry && theirs != relative.files.end() &&
           is_file(relative.folder.path() / to) &&
           contains(File::open(relative.folder.path() / to).read_at(0, 4096), {"\0", 1}) &&
           reuse(to, theirs->second) && listing.insert(*theirs).second;
  });
}

void FilePlacer::place_link(const fs::path& target, const std::string& to) const {
  // A symbolic link counts against a quota of files, and a second name for one does not.
  const auto links = [&](const Relative& relative) {
    return link_target(relative.folder.path() / to) == target && root_.link_from(relative.folder, to, to);
  };
  if (std::ranges::none_of(relatives_, links)) disk::make_link(target, root_.path() / to);
}

void FilePlacer::place(StoredFiles& source, const std::string& from, const std::string& to,
                       const FileRecord& record) const {
  // Another user's file cannot be hard-linked. A library finds its neighbours by the path that it was opened
  // with, so a symbolic link serves.
  if (becomes_link(source.is_borrowed, to, record))
    return place_link(record.is_link() ? fs::path(record.target) : source.folder.path() / from, to);
  if (!source.is_borrowed && !is_editable(to, record.size) && !(source.copies_headers && is_header(to))) {
    source.may_reflink = source.may_reflink && disk::reflink(source.folder.path() / from, root_.path() / to);
    if (source.may_reflink || root_.link_from(source.folder, from, to)) return;
  }
  if (!reuse(to, record) && !root_.copy_from(source.folder, from, to))
    disk::copy_for_editing(source.folder.path() / from, root_.path() / to);
}

}  // namespace envforge
