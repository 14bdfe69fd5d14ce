#include "home/listing.h"

#include <fmt/format.h>

#include "os/file_hash.h"
#include "util/error.h"

namespace envforge {
namespace {

constexpr std::string_view heading = "envforge-listing ";
constexpr unsigned listing_format = 1;

}  // namespace

bool is_bytecode(std::string_view path) {
  return contains(path, "__pycache__/");
}

Listing scan_tree(const fs::path& root, const Listing& known, ThreadPool& pool) {
  Listing listing;
  std::vector<Listing::value_type*> unhashed;
  for (const std::string& path : files_under(root)) {
    if (is_bytecode(path)) continue;
    const FileStatus status = status_of(root / path);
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
  std::string text = fmt::format("{}{}\n", heading, listing_format);
  for (const auto& [path, record] : listing) {
    text += record.is_link() ? fmt::format("{}\tl\t{}\n", path, record.target)
                             : fmt::format("{}\t{}\t{}\t{}\t{}\n", path, record.executable ? 'x' : 'f',
                                           record.hash, record.size, record.modified);
  }
  // The count shows a listing that was cut short.
  return text + fmt::format("end {}\n", listing.size());
}

Listing read_listing(const fs::path& file) {
  const auto damaged = [&] {
    return failure(file.string() + " is damaged", "run `envforge verify --repair` on the environment");
  };
  const Strings lines = words(read_file(file), "\n");
  if (lines.size() < 2 || !lines[0].starts_with(heading)) throw damaged();
  require_format(parse_number(lines[0].substr(heading.size())).value_or(0), listing_format, file.string());
  if (lines.back() != fmt::format("end {}", lines.size() - 2)) throw damaged();
  Listing listing;
  for (std::size_t i = 1; i + 1 < lines.size(); ++i) {
    const Strings fields = split(lines[i], '\t');
    if (!is_contained_path(fields[0])) throw damaged();
    if (fields.size() == 3 && fields[1] == "l") {
      listing[fields[0]] = {.target = fields[2]};
    } else if (fields.size() == 5) {
      listing[fields[0]] = {"", fields[2], parse_number(fields[3]).value_or(0),
                            parse_number(fields[4]).value_or(0), fields[1] == "x"};
    } else {
      throw damaged();
    }
  }
  return listing;
}

Damage inspect(const fs::path& path, const FileRecord& record, Depth depth) {
  const FileStatus status = status_of(path);
  if (status.kind == FileStatus::Kind::absent) return Damage::missing;
  if (record.is_link()) return link_target(path) == record.target ? Damage::none : Damage::changed;
  if (status.kind != FileStatus::Kind::file || status.size != record.size ||
      status.executable != record.executable)
    return Damage::changed;
  if (depth == Depth::quick && status.modified == record.modified) return Damage::none;
  return content_hash_of_file(path) == record.hash ? Damage::none : Damage::changed;
}

std::map<std::string, Damage> find_damage(const fs::path& root, const Listing& listing, Depth depth) {
  std::map<std::string, Damage> found;
  for (const auto& [path, record] : listing) {
    if (const Damage damage = inspect(root / path, record, depth); damage != Damage::none)
      found[path] = damage;
  }
  return found;
}

}  // namespace envforge
