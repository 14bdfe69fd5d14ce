#include "sources/indexes.h"

#include "fetch/url.h"
#include "manifest/requirement.h"

namespace envforge::sources {

namespace {

std::string comparable(const std::string& location) {
  const std::string url = fetch::percent_decode(redact(fetch::as_url(location)));
  return url.ends_with('/') ? url : url + "/";
}

bool lies_under(const std::string& reported, const std::string& address) {
  return comparable(reported).starts_with(comparable(address));
}

}  // namespace

Indexes Indexes::of(const plan::Matrix& matrix, const plan::Candidate& candidate,
                    const manifest::Request& request) {
  std::optional<LibraryIndex> own = library_index_for(matrix, candidate);
  for (const manifest::Requirement& item : manifest::parse_requirements(request.pip)) {
    const Library* library = matrix.libraries.in_package(item.name);
    if (!own && library != nullptr && library->index && item.versions.ends_with("+cpu"))
      own = {library, "cpu"};
  }
  return {own, request.indexes, request.find_links};
}

Indexes Indexes::origin_of(const Clients& clients, const Package& package) const {
  // Without an address, uv itself knows which packages to take from the library's index.
  if (package.is_from(Registry::library_index))
    return {.library = library, .is_alone = library && !library->address(clients).empty()};
  if (!package.is_from(Registry::index)) return {};
  const Strings& pages = clients.locations().find_links;
  if (std::ranges::find(pages, package.file().index, redact) != pages.end())
    return {.find_links = pages, .is_alone = true};
  return {.indexes = {package.file().index}, .is_alone = true};
}

std::vector<std::pair<Indexes, Packages>> Indexes::group_by_origin(const Clients& clients,
                                                                   const Packages& packages) const {
  std::vector<std::pair<Indexes, Packages>> groups;
  for (const Package& package : packages) {
    const Indexes own = origin_of(clients, package);
    const auto group = std::ranges::find(groups, own, &std::pair<Indexes, Packages>::first);
    (group == groups.end() ? groups.emplace_back(own, Packages()) : *group).second.push_back(package);
  }
  return groups;
}

Strings Indexes::own_arguments(const Locations& locations, const char* default_option,
                               const char* further_option) const {
  const bool without_pypi = is_alone || !locations.mirror.empty();
  Strings arguments;
  for (const std::string& page : find_links)
    append(arguments, {"--find-links", fetch::as_url(locations.usable(page))});
  for (const std::string& index : indexes) {
    // Where PyPI is not to be asked, the last of these is the client's default.
    const bool is_default = without_pypi && index == indexes.back();
    append(arguments, {is_default ? default_option : further_option, fetch::as_url(locations.usable(index))});
  }
  if (without_pypi && indexes.empty()) arguments.emplace_back("--no-index");
  return arguments;
}

Strings Indexes::uv_arguments(const Clients& clients) const {
  const Locations& locations = clients.locations();
  if (is_alone && library && locations.mirror.empty()) return {"--default-index", library->address(clients)};
  Strings arguments = own_arguments(locations, "--default-index", "--index");
  // The first index with a version that fits is taken. A stranger's higher version on PyPI then cannot
  // replace a lab's own.
  if (!indexes.empty()) append(arguments, {"--index-strategy", "unsafe-first-match"});
  if (!locations.mirror.empty()) {
    append(arguments, {"--find-links", fetch::as_url(fetch::locate(locations.mirror, "pypi/"))});
  } else if (library && !library->address(clients).empty()) {
    append(arguments, {"--index", library->address(clients)});
    // Such an index often has old copies of common packages, which must not hide those on PyPI.
    if (indexes.empty()) append(arguments, {"--index-strategy", "unsafe-best-match"});
  } else if (library) {
    if (library->library->index->uv_option.empty()) throw library->address_needed();
    append(arguments, {library->library->index->uv_option, library->build});
  }
  return arguments;
}

Strings Indexes::pip_arguments(const Clients& clients) const {
  const std::string address = library ? library->address(clients) : "";
  if (is_alone && library) return {"--index-url", address};
  Strings arguments = own_arguments(clients.locations(), "--index-url", "--extra-index-url");
  if (!address.empty() && clients.locations().mirror.empty())
    append(arguments, {"--extra-index-url", address});
  return arguments;
}

/// A library's index has other builds under the names of PyPI's files, so the name does not tell.
bool Indexes::is_from_library(const Clients& clients, const PylockEntry& entry) const {
  if (!library) return false;
  if (entry.version.ends_with("+" + library->build)) return true;
  // A lock can name the index of a library outside its stack only for that library's own builds.
  if (library->build == "cpu" || !clients.locations().mirror.empty()) return false;
  const std::string address = library->address(clients);
  if (address.empty()) return comparable(entry.index).ends_with("/" + library->build + "/");
  // uv does not name an index that is a folder, and the files may lie beside the folders of the builds.
  return entry.index.empty() ? lies_under(entry.url, clients.variable(library->library->index->variable))
                             : lies_under(entry.index, address);
}

void fetch_by_origin(const Clients& clients, const Indexes& all, const Packages& packages,
                     const FetchFrom& fetch) {
  const auto works = [&](const Clients& asked, const Indexes& indexes, const Packages& some) {
    try {
      fetch(asked, indexes, some);
      return true;
    } catch (const Error&) {
      return false;
    }
  };
  // A site's extra index may hide a file of the main one behind another of the same name.
  const auto works_alone = [&](const Package& package) {
    return works(clients, all, {package}) || works(clients.without_extra_indexes(), all, {package});
  };
  for (const auto& [origin, group] : all.group_by_origin(clients, packages)) {
    // The tools that build a source package may be on any of the indexes.
    const bool builds = std::ranges::any_of(group, &Package::is_source);
    try {
      fetch(clients, builds ? all : origin, group);
    } catch (const Error& error) {
      if (builds || error.fix() == check_index_connection) throw;
      if (origin != all && works(clients, all, group)) continue;
      if (clients.locations().site.value(site::Kind::extra_index).empty() ||
          !std::ranges::all_of(group, works_alone))
        throw;
    }
  }
}

void Indexes::label(const Clients& clients, const PylockEntry& entry, IndexFile& file) const {
  const std::string& index = entry.index;
  const std::string& url = entry.url;
  const Locations& locations = clients.locations();
  const auto take = [&](const std::string& written) {
    file.registry = Registry::index;
    file.index = redact(written);
  };
  for (const std::string& written : indexes) {
    if (!index.empty() && comparable(locations.usable(written)) == comparable(index)) return take(written);
  }
  const auto page_above = std::ranges::find_if(find_links, [&](const std::string& written) {
    return index.empty() && lies_under(url, locations.usable(written));
  });
  if (page_above != find_links.end()) return take(*page_above);
  if (is_from_library(clients, entry)) {
    file.registry = Registry::library_index;
    file.index = library->library->id;
    return;
  }
  const bool is_from_mirror =
      !locations.mirror.empty() && comparable(url).starts_with(comparable(locations.mirror) + "pypi/");
  if (!index.empty() || is_from_mirror) return;
  // uv does not name an index that is a folder.
  const auto folder =
      std::ranges::find_if(indexes, [](const std::string& written) { return !fetch::is_url(written); });
  if (folder != indexes.end() && !fetch::is_url(url)) return take(*folder);
  if (find_links.empty()) return;
  // A page may link to any server, and uv does not say which page it was.
  const auto page =
      std::ranges::find_if(find_links, [](const std::string& written) { return fetch::is_url(written); });
  take(page == find_links.end() ? find_links.front() : *page);
}

}  // namespace envforge::sources
