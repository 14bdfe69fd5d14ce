// What Windows's own settings say about the network. Linux has only variables and files for that, so there
// both are empty.
#pragma once

#include <string>

namespace envforge {

/// The three texts of "Proxy settings", as Windows keeps them.
struct SystemProxy {
  std::string servers;  ///< HOST:PORT, or a list such as http=HOST:PORT;https=HOST:PORT
  std::string bypass;   ///< a list with semicolons
  std::string script;   ///< the address of a set-up script
};
SystemProxy system_proxy();

/// The certificate authorities in the system's store, in PEM form.
std::string system_store_certificates();

}  // namespace envforge
