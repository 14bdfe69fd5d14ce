#include "home/listing.h"

#include <fmt/format.h>

#include "os/file_hash.h"
#include "os/open_folder.h"
#include "util/error.h"

namespace envforge {
namespace {

constexpr std::string_view heading = "envforge-listing ";
constexpr unsigned listing_format = 1;

Error damaged_listing(const fs::path& file) {
  return failure(file.string() + " is damaged", "run `envforge verify --repair` on the environment");
}

/// What follows the heading.
std::string_view records_in(std::string_view text, const fs::path& file) {
  const std::string_view first = take_until(text, '\n');
  if (!first.starts_with(heading) || text.empty()) throw damaged_listing(file);
  require_format(parse_number(first.substr(heading.size())).value_or(0), listing_format, file.string());
  return text;
}

void add_record(std::string_view line, const fs::path& file, Listing& listing) {
  const auto tabs = std::ranges::count(line, '\t');
  const std::string_view path = take_until(line, '\t');
  const std::string_view kind = take_until(line, '\t');
  if (!is_contained_path(path) || tabs != (kind == "l" ? 2 : 4)) throw damaged_listing(file);
  FileRecord& record = listing.emplace_hint(listing.end(), path, FileRecord())->second;
  (kind == "l" ? record.target : record.hash) = take_until(line, '\t');
  record.size = parse_number(take_until(line, '\t')).value_or(0);
  record.modified = parse_number(line).value_or(0);
  record.executable = kind == "x";
}

}  // namespace

bool is_bytecode(std::string_view path) {
  return contains(path, "__pycache__/");
}

Listing scan_tree(const fs::path& root, const Listing& known, ThreadPool& pool) {
  return scan_files(root, files_under(root), known, pool);
}

Listing scan_files(const fs::path& root, const Strings& paths, const Listing& known, ThreadPool& pool) {
  const OpenFolder folder(root);
  Listing listing;
  std::vector<Listing::value_type*> unhashed;
  for (const std::string& path : paths) {
    if (is_bytecode(path)) continue;
    const FileStatus status = folder.status_of(path);
    const std::string target = status.kind == FileStatus::Kind::link ? link_target(root / path) : "";
    if (!is_contained_path(path) || status.kind == FileStatus::Kind::other ||
        target.find_first_of("\t\n") != std::string::npos) {
      throw failure(
          fmt::format("a package holds {}, which is not an ordinary file with an ordinary name", path),
          "leave that package out");
    }
    if (!target.empty()) {
      listing[path] = {.target = target};
      continue;
    }
    const auto old = known.find(path);
    const bool same = old != known.end() && !old->second.is_link() && old->second.size == status.size;
    listing[path] = {"", same ? old->second.hash : "", status.size, status.modified, status.executable};
    if (!same) unhashed.push_back(&*listing.find(path));
  }
  // Starting threads would cost more than it saves on a few files.
  constexpr std::size_t batch = 50;
  pool.for_each((unhashed.size() + batch - 1) / batch, [&](std::size_t number) {
    for (std::size_t i = number * batch; i < std::min((number + 1) * batch, unhashed.size()); ++i)
      unhashed[i]->second.hash = content_hash_of_file(root / unhashed[i]->first);
  });
  return listing;
}

std::string format_listing(const Listing& listing) {
  fmt::memory_buffer text;
  const auto out = fmt::appender(text);
  fmt::format_to(out, "{}{}\n", heading, listing_format);
  for (const auto& [path, record] : listing) {
    if (record.is_link()) {
      fmt::format_to(out, "{}\tl\t{}\n", path, record.target);
    } else {
      fmt::format_to(out, "{}\t{}\t{}\t{}\t{}\n", path, record.executable ? 'x' : 'f', record.hash,
                     record.size, record.modified);
    }
  }
  // The count shows a listing that was cut short.
  fmt::format_to(out, "end {}\n", listing.size());
  return fmt::to_string(text);
}

Listing read_listing(const fs::path& file) {
  const std::string text = read_file(file);
  std::string_view rest = records_in(text, file);
  Listing listing;
  std::string_view line = take_until(rest, '\n');
  for (; !rest.empty(); line = take_until(rest, '\n')) add_record(line, file, listing);
  if (line != fmt::format("end {}", listing.size())) throw damaged_listing(file);
  return listing;
}

std::optional<FileRecord> find_in_listing(const fs::path& file, const std::string& path) {
  const std::string text = read_file(file);
  std::ignore = records_in(text, file);
  const std::size_t start = text.find("\n" + path + "\t");
  const std::size_t end = start == std::string::npos ? start : text.find('\n', start + 1);
  if (end == std::string::npos) return std::nullopt;
  Listing listing;
  add_record(std::string_view(text).substr(start + 1, end - start - 1), file, listing);
  return listing.at(path);
}

bool looks_unchanged(const FileStatus& status, const FileRecord& record) {
  return status.kind == FileStatus::Kind::file && !record.is_link() && status.size == record.size &&
         status.modified == record.modified && (status.executable || !record.executable);
}

Damage inspect(const fs::path& path, const FileRecord& record, Depth depth) {
  const FileStatus status = status_of(path);
  if (status.kind == FileStatus::Kind::absent) return Damage::missing;
  if (record.is_link()) return link_target(path) == record.target ? Damage::none : Damage::changed;
  if (status.kind != FileStatus::Kind::file || status.size != record.size ||
      (record.executable && !status.executable))
    return Damage::changed;
  if (depth == Depth::quick && looks_unchanged(status, record)) return Damage::none;
  if (is_private_to_others(path)) return Damage::none;
  return content_hash_of_file(path) == record.hash ? Damage::none : Damage::changed;
}

std::map<std::string, Damage> find_damage(const fs::path& root, const Listing& listing, Depth depth,
                                          const std::function<void(std::uint64_t)>& on_read) {
  const OpenFolder folder(root);
  std::map<std::string, Damage> found;
  for (const auto& [path, record] : listing) {
    if (depth == Depth::quick && looks_unchanged(folder.status_of(path), record)) continue;
    if (const Damage damage = inspect(root / path, record, depth); damage != Damage::none)
      found[path] = damage;
    if (on_read) on_read(record.size);
  }
  return found;
}

}  // namespace envforge
