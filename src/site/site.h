// What a site has told pip, uv and conda about where to connect and how to authenticate. docs/proxies.md has
// the rule.
#pragma once

#include "os/process.h"

namespace envforge::site {

enum class Kind {
  http_proxy,
  https_proxy,
  no_proxy,
  certificates,  ///< a file or a folder of authorities to trust
  client_certificate,
  netrc,
  unverified_host,
  unverified_channels,
  index,  ///< it takes PyPI's place
  extra_index,
  links,  ///< a folder or a page of files; it counts only together with `no_index`
  no_index,
  keyring,
  channel_alias,
  channel,        ///< one address of the channel `name`
  channel_proxy,  ///< conda's proxy for the server `name`
  conda_option,   ///< a time limit or a number of retries, under conda's key `name`
  variable,       ///< the variable `name`, which a client reads itself: a credential or a time limit
};

struct Setting {
  Kind kind;
  std::string value;
  std::string origin;  ///< the variable or the file
  std::string name{};

  /// What it is, in words.
  [[nodiscard]] std::string title() const;
  /// Its value, without any secret.
  [[nodiscard]] std::string shown_value() const;
};

using Settings = std::vector<Setting>;

/// Something in a client's variables or files that envforge keeps from that client.
struct Ignored {
  std::string name;
  std::string origin;
};

/// What the readers of the clients' files have found, with what takes precedence first.
struct Found {
  Settings settings;
  std::vector<Ignored> ignored;
  Strings unreadable;  ///< why, for each file that could not be read
};

class Site {
 public:
  Site() = default;
  /// Keeps only the settings that are in force.
  explicit Site(Found found);
  static Site read(const Environ& env);

  [[nodiscard]] const Settings& settings() const { return found_.settings; }
  [[nodiscard]] const std::vector<Ignored>& ignored() const { return found_.ignored; }
  [[nodiscard]] const Strings& unreadable() const { return found_.unreadable; }

  /// It is empty if nothing of this kind is set.
  [[nodiscard]] std::string value(Kind kind) const;
  [[nodiscard]] Strings values(Kind kind) const;
  /// The URLs of a conda channel, in the order to try them. There are none if the site has not moved it.
  [[nodiscard]] Strings channel_addresses(const std::string& name) const;
  /// Says which settings of these kinds are in force, for the advice after a failure. It is empty if none is.
  [[nodiscard]] std::string explain(const std::vector<Kind>& kinds) const;

  [[nodiscard]] Site without(Kind kind) const;

 private:
  Found found_;
};

/// Whether pip, uv or micromamba would take a setting from this variable.
bool is_client_variable(const std::string& name);

}  // namespace envforge::site
