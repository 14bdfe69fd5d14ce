#include "os/network_settings.h"

namespace envforge {

SystemProxy system_proxy() {
  return {};
}

std::string system_store_certificates() {
  return {};
}

}  // namespace envforge
