#include "clients/solved_files.h"

#include <fmt/format.h>

#include "clients/direct.h"
#include "manifest/hashes.h"
#include "os/interrupt.h"
#include "util/hash.h"
#include "util/url.h"

namespace envforge {

namespace {

/// A folder of wheels, unlike an index, states no hashes or sizes.
void measure(const Clients& clients, const std::string& location, IndexFile& file) {
  const auto stream =
      fetch::open_stream(location, 0, clients.locations().network, clients.reporter(), throw_if_interrupted);
  Sha256 hash;
  file.size = 0;
  for (auto bytes = stream->next(); !bytes.empty(); bytes = stream->next()) {
    hash.add(bytes);
    file.size += bytes.size();
  }
  file.sha256 = hash.finish();
}

/// PyPI states each file's size, but most other indexes do not. The lock should be the same behind a copy of
/// PyPI, and the space that an install needs is judged from it.
std::uint64_t ask_size(const Clients& clients, const PipProblem& problem, const PylockFile& listed,
                       const IndexFile& file) {
  const site::Site& site = clients.locations().site;
  const bool has_own_index =
      !(site.value(site::Kind::index) + site.value(site::Kind::extra_index) + site.value(site::Kind::links))
           .empty();
  if (file.registry == Registry::pypi && !has_own_index) return 0;
  return fetch::size_at(location_of(clients, problem, listed), clients.locations().network);
}

Package with_file(const Clients& clients, const PipProblem& problem, const PylockEntry& entry,
                  const PylockFile& listed, const std::string& place) {
  IndexFile file{Registry::pypi, listed.name, listed.size, listed.sha256};
  problem.indexes.label(clients, entry, place, file);
  if (file.sha256 == placeholder_for(file.path)) file.sha256.clear();
  const bool is_from_mirror = file.registry != Registry::index && !clients.locations().mirror.empty();
  const Package* locked = locked_with_file(problem, file.path);
  if (file.size == 0 && locked != nullptr && locked->file().sha256 == file.sha256) file.size = locked->size();
  // The page that lists a borrowed file states no size, but PyPI did.
  if (const auto borrowed = problem.indexes.borrowed.find(entry.name);
      file.size == 0 && borrowed != problem.indexes.borrowed.end()) {
    const auto same = std::ranges::find(borrowed->second, listed.name, &PylockFile::name);
    if (same != borrowed->second.end()) file.size = same->size;
  }
  // A mirror does not say where its files came from.
  if (is_from_mirror && locked != nullptr && locked->is_from(Registry::extra_index) &&
      locked->file().sha256 == file.sha256)
    file.registry = Registry::extra_index;
  if (!file.sha256.empty() && !is_from_mirror && file.size == 0)
    file.size = ask_size(clients, problem, listed, file);
  if (!file.sha256.empty() && (!is_from_mirror || file.size != 0)) return {entry.name, entry.version, file};
  if (is_from_mirror) {
    if (locked != nullptr) return *locked;
    measure(clients, clients.locations().expected_file({entry.name, entry.version, file}).location, file);
  } else {
    measure(clients, location_of(clients, problem, listed), file);
  }
  return {entry.name, entry.version, file};
}

Package from_index(const Clients& clients, const PipProblem& problem, const PylockEntry& entry,
                   const std::string& place) {
  const Strings allowed = manifest::hashes_for(problem.hashes, entry.name, entry.version);
  // A locked wheel stays while it fits, so that changing one package downloads no other again.
  std::vector<PylockFile> files = entry.files;
  std::stable_partition(files.begin(), files.end(), [&](const PylockFile& file) {
    return file.name.ends_with(".whl") && locked_with_file(problem, file.name) != nullptr;
  });
  Package best = with_file(clients, problem, entry, files[0], place);
  if (allowed.empty() || has(allowed, best.file().sha256)) return best;
  for (std::size_t i = 1; i < files.size(); ++i) {
    Package other = with_file(clients, problem, entry, files[i], place);
    if (has(allowed, other.file().sha256)) return other;
  }
  return best;
}

}  // namespace

/// uv leaves the index's credentials out of a file's URL.
std::string location_of(const Clients& clients, const PipProblem& problem, const PylockFile& listed) {
  const Locations& locations = clients.locations();
  Strings addresses = locations.addresses;
  if (problem.indexes.library) addresses.push_back(problem.indexes.library->address(clients));
  for (const site::Kind kind : {site::Kind::index, site::Kind::extra_index, site::Kind::links})
    append(addresses, locations.site.values(kind));
  std::string url = listed.url;
  for (const std::string& address : addresses) url = with_credentials_of(address, url);
  return as_location(url);
}

Package to_package(const Clients& clients, const PipProblem& problem, const PylockEntry& entry,
                   const std::string& place) {
  if (!entry.is_direct) return from_index(clients, problem, entry, place);
  const auto asked = std::ranges::find_if(problem.wanted, [&](const manifest::Requirement& each) {
    return !each.location.empty() && (each.name == entry.name || each.name.empty());
  });
  if (asked == problem.wanted.end())
    throw bad_input(fmt::format("a package asks for {} from {}, which the manifest does not name", entry.name,
                                redact(entry.files[0].url)),
                    fmt::format("if you trust that place, add `{} @ ADDRESS` to `pip`", entry.name));
  return direct_package(clients.locations(), *asked, entry);
}

}  // namespace envforge
