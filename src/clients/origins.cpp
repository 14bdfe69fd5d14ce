#include "clients/origins.h"

#include <fmt/format.h>

#include "clients/pypi.h"

namespace envforge {
namespace {

Indexes only_index(const std::string& address) {
  return {.indexes = {address}, .without_pypi = true};
}

Indexes only_links(const std::string& address) {
  return {.find_links = {address}, .without_pypi = true};
}

/// It has no place for a package from PyPI.
Indexes origin_of(const Clients& clients, const Indexes& all, const Package& package) {
  if (package.is_from(Registry::library_index)) {
    // Without an address, uv itself knows which packages to take from the library's index.
    const std::string address =
        all.library && clients.locations().mirror.empty() ? all.library->address(clients) : "";
    return address.empty() ? Indexes{.library = all.library} : only_index(address);
  }
  if (!package.is_from(Registry::index)) return {};
  const Strings& pages = clients.locations().find_links;
  const std::string& address = package.file().index;
  return std::ranges::find(pages, address, redact) != pages.end() ? only_links(address) : only_index(address);
}

/// Each place by itself, with the manifest's own first, so that PyPI does not learn their names needlessly.
std::vector<Indexes> each_place(const Indexes& all, const Package& package) {
  std::vector<Indexes> places;
  if (all.index_of.contains(package.name)) places.push_back(only_index(all.index_of.at(package.name)));
  std::ranges::transform(all.find_links, std::back_inserter(places), only_links);
  std::ranges::transform(all.indexes, std::back_inserter(places), only_index);
  places.push_back({.library = all.library, .library_packages = all.library_packages});
  return places;
}

/// Explains a failure on a machine that has no extra index, if the lock's author had one.
void require_extra_index(const Clients& clients, const Packages& packages, const Error& error) {
  const Locations& locations = clients.locations();
  if (!locations.mirror.empty() || !locations.site.value(site::Kind::extra_index).empty()) return;
  Strings names;
  for (const Package& package : packages) {
    if (package.is_from(Registry::extra_index)) names.push_back(package.name);
  }
  if (names.empty()) return;
  throw failure(fmt::format("the lock takes {} from an extra index that was set up on its author's machine, "
                            "but not on this one:\n{}",
                            join(names, ", "), error.what()),
                "ask the author for that index, and add it to `indexes` in the manifest");
}

class Fetcher {
 public:
  Fetcher(const Clients& clients, const Indexes& all, const fs::path& work, const FetchFrom& fetch)
      : clients_(clients), all_(all), work_(work), fetch_(fetch) {}

  void fetch_wheels(const Indexes& origin, const Packages& wheels) const {
    try {
      fetch_(clients_, by_hash(clients_, origin), wheels);
    } catch (const Error& error) {
      const bool has_other_places = origin != all_ || has_extra_indexes();
      if (error.fault() == Fault::network || !has_other_places) throw;
      if (!works(clients_, all_, wheels) &&
          !std::ranges::all_of(wheels, [&](const Package& each) { return is_found_somewhere(each); }))
        throw;
    }
  }

  /// No hash covers the tools that build it, so they must come from where a lock would take them.
  void build(const Indexes& origin, const Package& source) const {
    try {
      fetch_(clients_, all_.search_order(clients_, work_), {source});
    } catch (const InstallFailed& failed) {
      // A private place may have the name, while the manifest has let this version come from PyPI.
      if (failed.why.kind != UvFailure::Kind::no_solution || !all_.lets_fall_through(source.name)) throw;
      fetch_(clients_, origin.search_order(clients_, work_), {source});
    }
  }

 private:
  [[nodiscard]] bool has_extra_indexes() const {
    return !clients_.locations().site.value(site::Kind::extra_index).empty();
  }

  [[nodiscard]] SearchOrder by_hash(const Clients& clients, const Indexes& indexes) const {
    SearchOrder order = indexes.search_order(clients, work_);
    if (order.strategy.empty()) order.strategy = "unsafe-first-match";
    return order;
  }

  [[nodiscard]] bool works(const Clients& clients, const Indexes& indexes, const Packages& some) const {
    try {
      fetch_(clients, by_hash(clients, indexes), some);
      return true;
    } catch (const Error&) {
      return false;
    }
  }

  /// One place may hide the file of another behind a different one of the same name.
  [[nodiscard]] bool is_found_somewhere(const Package& wheel) const {
    return std::ranges::any_of(each_place(all_, wheel),
                               [&](const Indexes& place) { return works(clients_, place, {wheel}); }) ||
           (has_extra_indexes() && works(clients_.without_extra_indexes(), {}, {wheel}));
  }

  const Clients& clients_;
  const Indexes& all_;
  const fs::path& work_;
  const FetchFrom& fetch_;
};

}  // namespace

std::vector<Packages> wheels_by_origin(const Clients& clients, const Indexes& all, const Packages& packages) {
  std::vector<Indexes> origins;
  std::vector<Packages> groups;
  for (const Package& package : packages) {
    if (package.is_source()) continue;
    const Indexes origin = origin_of(clients, all, package);
    const auto place = static_cast<std::size_t>(std::ranges::find(origins, origin) - origins.begin());
    if (place == origins.size()) origins.push_back(origin);
    groups.resize(origins.size());
    groups[place].push_back(package);
  }
  return groups;
}

void fetch_by_origin(const Clients& clients, const Indexes& all, const Packages& packages,
                     const fs::path& work, const FetchFrom& fetch) {
  const Fetcher fetcher(clients, all, work, fetch);
  try {
    for (const Packages& wheels : wheels_by_origin(clients, all, packages))
      fetcher.fetch_wheels(origin_of(clients, all, wheels[0]), wheels);
    for (const Package& package : packages) {
      if (package.is_source()) fetcher.build(origin_of(clients, all, package), package);
    }
  } catch (const Error& error) {
    if (error.fault() != Fault::network) require_extra_index(clients, packages, error);
    throw;
  }
}

}  // namespace envforge
