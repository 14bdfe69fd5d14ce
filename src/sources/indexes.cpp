#include "sources/indexes.h"

#include "fetch/url.h"
#include "manifest/requirement.h"

namespace envforge::sources {

namespace {

std::string comparable(const std::string& location) {
  const std::string url = fetch::percent_decode(redact(fetch::as_url(location)));
  return url.ends_with('/') ? url : url + "/";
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

Indexes Indexes::of(const Locations& locations, const Package& package) {
  if (!package.is_from(Registry::index)) return {};
  const std::string& written = package.file().index;
  if (std::ranges::find(locations.find_links, written, redact) != locations.find_links.end())
    return {.find_links = locations.find_links};
  return {.indexes = {written}};
}

Strings Indexes::own_arguments(const Locations& locations, const char* default_option,
                               const char* further_option) const {
  Strings arguments;
  for (const std::string& page : find_links)
    append(arguments, {"--find-links", fetch::as_url(locations.usable(page))});
  for (const std::string& index : indexes) {
    // A mirror takes PyPI's place, so then the last of these is the client's default.
    const bool is_default = !locations.mirror.empty() && index == indexes.back();
    append(arguments, {is_default ? default_option : further_option, fetch::as_url(locations.usable(index))});
  }
  if (!locations.mirror.empty() && indexes.empty()) arguments.emplace_back("--no-index");
  return arguments;
}

Strings Indexes::uv_arguments(const Clients& clients) const {
  const Locations& locations = clients.locations();
  Strings arguments = own_arguments(locations, "--default-index", "--index");
  // The first index with a version that fits is taken. A stranger's higher version on PyPI then cannot
  // replace a lab's own.
  if (!indexes.empty()) append(arguments, {"--index-strategy", "unsafe-first-match"});
  if (!locations.mirror.empty()) {
    append(arguments, {"--find-links", fetch::locate(locations.mirror, "pypi/")});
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
  return own_arguments(clients.locations(), "--index-url", "--extra-index-url");
}

void Indexes::label(const Clients& clients, const std::string& index, const std::string& url,
                    IndexFile& file) const {
  const Locations& locations = clients.locations();
  const auto take = [&](const std::string& written) {
    file.registry = Registry::index;
    file.index = redact(written);
  };
  for (const std::string& written : indexes) {
    if (!index.empty() && comparable(locations.usable(written)) == comparable(index)) return take(written);
  }
  const bool is_from_mirror =
      !locations.mirror.empty() && comparable(url).starts_with(comparable(locations.mirror) + "pypi/");
  if (!index.empty() || is_from_mirror) return;
  for (const std::string& written : find_links) {
    if (comparable(url).starts_with(comparable(locations.usable(written)))) return take(written);
  }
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
