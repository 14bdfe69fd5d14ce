#include "manifest/location.h"

#include <algorithm>

#include "util/url.h"

namespace envforge::manifest {

namespace {

bool is_plain(std::string_view text) {
  return !text.empty() && text.size() <= 2048 && !text.starts_with('-') && printable(text) == text &&
         text.find_first_of("\t\n\\") == std::string_view::npos;
}

/// uv would replace ${NAME} with a variable of the user's, and so send its value to a stranger's server.
bool is_url_with(std::string_view text, const Strings& schemes) {
  const std::optional<Url> url = Url::parse(text);
  return is_plain(text) && url && has(schemes, url->scheme) && !(url->server + url->rest).empty() &&
         !(url->credentials + url->server).starts_with('-') &&
         text.find_first_of(" $\"<>`") == std::string_view::npos;
}

bool is_path(std::string_view text) {
  return is_plain(text) && text.find_first_of(":$") == std::string_view::npos && !text.starts_with('~');
}

/// The locks of uv and pixi write a repository as URL?rev=TAG&subdirectory=FOLDER#COMMIT, and npm as URL#TAG.
/// pip and uv drop those parts, and take the default branch.
void read_repository(std::string_view fragment, Location& location) {
  const auto query = std::min(location.address.find('?'), location.address.size());
  Strings others;
  std::string named;
  for (const std::string& field : words(location.address.substr(query), "?&")) {
    const std::string value = percent_decode(field.substr(field.find('=') + 1));
    if (starts_with_any(field, {"rev=", "tag=", "branch=", "ref="}))
      named = value;
    else if (field.starts_with("subdirectory="))
      location.subdirectory = value;
    else
      others.push_back(field);
  }
  location.address = location.address.substr(0, query) + (others.empty() ? "" : "?" + join(others, "&"));
  if (const auto at = revision_start(location.address); at != std::string::npos) {
    location.revision = location.address.substr(at + 1);
    location.address.resize(at);
  }
  if (location.revision.empty()) location.revision = named;
  for (const std::string& field : words(fragment, "#&")) {
    const bool is_commit =
        field.size() == 40 && field.find_first_not_of("0123456789abcdef") == std::string::npos;
    if (is_commit || (location.revision.empty() && !contains(field, "="))) location.revision = field;
  }
}

}  // namespace

std::optional<Location> parse_location(std::string_view text) {
  Location location;
  if (!has_scheme(text)) {
    location.address = text;
    return is_path(text) ? std::optional(location) : std::nullopt;
  }
  if (!is_url_with(text,
                   {"http", "https", "file", "git+http", "git+https", "git+ssh", "git+file", "git+git"}))
    return std::nullopt;
  const auto fragment = std::min(text.find('#'), text.size());
  for (const std::string& field : words(text.substr(fragment), "#&")) {
    if (field.starts_with("subdirectory=")) location.subdirectory = field.substr(13);
    if (field.starts_with("egg=")) location.egg = field.substr(4);
    if (starts_with_any(lower(field), {"sha", "md5=", "blake"})) location.hash = lower(field);
  }
  const bool is_git = lower(text).starts_with("git+");
  location.kind = is_git ? Location::Kind::git : Location::Kind::url;
  location.address = text.substr(0, fragment).substr(is_git ? 4 : 0);
  if (lower(text).starts_with("file:///")) {
    location.kind = Location::Kind::path;
    location.address = replace_all(location.address.substr(7), "%20", " ");
  }
  if (is_git) read_repository(text.substr(fragment), location);
  // Decoding may have brought back what the address itself may not have.
  const std::string decoded = location.revision + "/" + location.subdirectory;
  if (!is_plain(decoded) || decoded.find_first_of(" $\"<>`#") != std::string::npos) return std::nullopt;
  return location;
}

bool is_name_or_place_of(const Package& package, const std::string& text) {
  if (text == package.name) return true;
  const std::optional<Location> place = parse_location(text);
  if (!place) return false;
  const std::string address = redact(place->address);
  if (const auto* git = std::get_if<GitCommit>(&package.origin))
    return git->url == address && git->subdirectory == place->subdirectory;
  if (const auto* file = std::get_if<UrlFile>(&package.origin))
    return file->url == address && file->subdirectory == place->subdirectory;
  const auto* local = std::get_if<LocalPath>(&package.origin);
  return local != nullptr && local->path == place->address;
}

bool is_index_address(std::string_view text) {
  return is_url_with(text, {"http", "https", "file"}) || is_path(text);
}

bool is_channel_folder(std::string_view text) {
  return text.starts_with('.') || is_full_path(text);
}

bool is_channel(std::string_view text) {
  if (has_scheme(text) || is_channel_folder(text)) return is_index_address(text);
  return made_of(text, "._-/") && made_of(text.substr(0, 1), "");
}

bool is_archive_name(std::string_view name) {
  return std::ranges::any_of(Strings{".whl", ".gz", ".zip", ".bz2", ".tgz", ".tar", ".xz", ".zst"},
                             [&](const std::string& end) { return lower(name).ends_with(end); });
}

}  // namespace envforge::manifest
