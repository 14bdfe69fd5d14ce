#include "site/site.h"

#include <fmt/format.h>

namespace envforge::site {

namespace {

/// Whether `later` still counts, although `earlier` takes precedence.
bool goes_with(const Setting& earlier, const Setting& later) {
  if (earlier.kind != later.kind) return true;
  switch (later.kind) {
    case Kind::certificates:
    case Kind::unverified_host:
    case Kind::no_proxy: return earlier.value != later.value;
    case Kind::extra_index:
    case Kind::links: return earlier.origin == later.origin && earlier.value != later.value;
    case Kind::channel:
      return earlier.name != later.name || (earlier.origin == later.origin && earlier.value != later.value);
    case Kind::channel_proxy:
    case Kind::conda_option:
    case Kind::variable: return earlier.name != later.name;
    default: return false;
  }
}

/// A folder of wheels beside an index would add to what a lock is chosen from. It counts only in the place of
/// all indexes.
void choose_between_links_and_indexes(Found& found) {
  const auto first = [&](Kind kind) { return std::ranges::find(found.settings, kind, &Setting::kind); };
  const auto none = found.settings.end();
  const auto no_index = first(Kind::no_index);
  const auto index = first(Kind::index);
  const bool uses_links = no_index != none && first(Kind::links) != none &&
                          (no_index < index || no_index->origin == index->origin);
  std::erase_if(found.settings, [&](const Setting& setting) {
    const bool is_unused = uses_links ? setting.kind == Kind::index || setting.kind == Kind::extra_index
                                      : setting.kind == Kind::links || setting.kind == Kind::no_index;
    if (is_unused)
      found.ignored.push_back(
          {setting.kind == Kind::no_index ? "no-index" : setting.title() + " " + setting.shown_value(),
           setting.origin});
    return is_unused;
  });
}

}  // namespace

std::string Setting::title() const {
  switch (kind) {
    case Kind::http_proxy: return "proxy for http";
    case Kind::https_proxy: return "proxy for https";
    case Kind::no_proxy: return "no proxy for";
    case Kind::certificates: return "certificates";
    case Kind::client_certificate: return "client certificate";
    case Kind::netrc: return "passwords";
    case Kind::unverified_host: return "unverified host";
    case Kind::unverified_channels: return "unverified conda channels";
    case Kind::index: return "Python index";
    case Kind::extra_index: return "extra Python index";
    case Kind::links: return "Python files";
    case Kind::no_index: return "no Python index";
    case Kind::keyring: return "keyring";
    case Kind::channel_alias: return "conda channels";
    case Kind::channel: return "conda channel " + name;
    case Kind::channel_proxy: return "conda's proxy for " + redact(name);
    case Kind::conda_option:
    case Kind::variable: return name;
  }
  return {};
}

std::string Setting::shown_value() const {
  return kind == Kind::variable && !parse_number(value).has_value() ? "(set)" : redact(value);
}

Site::Site(Found found) : found_{{}, std::move(found.ignored), std::move(found.unreadable)} {
  for (const Setting& setting : found.settings) {
    if (std::ranges::all_of(found_.settings,
                            [&](const Setting& earlier) { return goes_with(earlier, setting); }))
      found_.settings.push_back(setting);
  }
  choose_between_links_and_indexes(found_);
}

std::string Site::value(Kind kind) const {
  const auto setting = std::ranges::find(found_.settings, kind, &Setting::kind);
  return setting == found_.settings.end() ? "" : setting->value;
}

Strings Site::values(Kind kind) const {
  Strings all;
  for (const Setting& setting : found_.settings) {
    if (setting.kind == kind) all.push_back(setting.value);
  }
  return all;
}

Strings Site::channel_addresses(const std::string& name) const {
  Strings addresses;
  for (const Setting& setting : found_.settings) {
    // A channel's labels, as in NAME/label/dev, lie below it.
    if (setting.kind == Kind::channel && (name + "/").starts_with(setting.name + "/"))
      addresses.push_back(setting.value + name.substr(setting.name.size()));
  }
  if (addresses.empty() && !value(Kind::channel_alias).empty())
    addresses.push_back(value(Kind::channel_alias) + "/" + name);
  return addresses;
}

std::string Site::explain(const std::vector<Kind>& kinds) const {
  Strings parts;
  for (const Setting& setting : found_.settings) {
    if (std::ranges::find(kinds, setting.kind) != kinds.end())
      parts.push_back(fmt::format("{} {} (from {})", setting.title(), setting.shown_value(), setting.origin));
  }
  return parts.empty() ? "" : "\nIn force: " + join(parts, "; ");
}

Site Site::without(Kind kind) const {
  Site rest = *this;
  std::erase_if(rest.found_.settings, [&](const Setting& setting) { return setting.kind == kind; });
  return rest;
}

}  // namespace envforge::site
