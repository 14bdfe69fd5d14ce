#include "site/certificates.h"

#include <fmt/format.h>

#include "site/readers.h"

namespace envforge::site {

namespace {

/// The libcurl in our tarball was built for no distribution in particular, and neither were the clients.
fs::path system_bundle(const Environ& env) {
  if (on_windows) return {};
  for (const char* bundle :
       {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem",
        "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (is_file(system_path(env, bundle))) return system_path(env, bundle);
  }
  return {};
}

/// Only the certificates, since a file may hold a private key too.
std::string certificates_in(const fs::path& file) {
  constexpr std::string_view end_line = "-----END CERTIFICATE-----";
  const std::string text = replace_all(try_read_file(file).value_or(""), "\r", "");
  std::string blocks;
  for (std::size_t end = 0;;) {
    const auto start = text.find("-----BEGIN CERTIFICATE-----", end);
    end = text.find(end_line, start);
    if (end == std::string::npos) return blocks;
    blocks += text.substr(start, end + end_line.size() - start) + "\n";
  }
}

}  // namespace

Certificates Certificates::read(const Site& site, const Environ& env) {
  const fs::path system = system_bundle(env);
  Certificates result;
  std::string named;
  for (const Setting& setting : site.settings()) {
    const fs::path path = setting.value;
    if (setting.kind != Kind::certificates || path == system || path == system.parent_path()) continue;
    std::string found = is_file(path) ? certificates_in(path) : "";
    for (const std::string& name : may_list(path) ? names_in(path) : Strings())
      found += is_file(path / name) ? certificates_in(path / name) : "";
    if (found.empty()) {
      result.faults.push_back(
          fmt::format("{} names the certificates {}, but {}", setting.origin, setting.value,
                      is_file(path) || is_folder(path) ? "no certificate in PEM form can be read there"
                                                       : "there is no such file"));
    } else if (result.file.empty() && is_file(path)) {
      result.file = path;
    }
    if (!contains(named, found)) named += found;
  }
  if (result.file.empty()) result.file = system;
  if (named.empty()) return result;
  const std::string of_system = system.empty() ? system_store_certificates() : certificates_in(system);
  const std::string all = contains(named, of_system) ? named : named + of_system;
  if (all != try_read_file(result.file)) result.merged = all;
  return result;
}

}  // namespace envforge::site
