#include "os/network_settings.h"

#include "os/windows/win32.h"
// It needs windows.h first.
#include <wincrypt.h>

namespace envforge {

// These are the values that pip and uv read too.
SystemProxy system_proxy() {
  const auto read = [](const wchar_t* name, DWORD type, void* value, DWORD size) {
    ::RegGetValueW(HKEY_CURRENT_USER, LR"(Software\Microsoft\Windows\CurrentVersion\Internet Settings)", name,
                   type | RRF_ZEROONFAILURE, nullptr, value, &size);
  };
  const auto text = [&](const wchar_t* name) {
    std::vector<wchar_t> value(32768);
    read(name, RRF_RT_REG_SZ, value.data(), static_cast<DWORD>(value.size() * sizeof(wchar_t)));
    return win32::narrow(value.data());
  };
  DWORD enabled = 0;
  read(L"ProxyEnable", RRF_RT_DWORD, &enabled, sizeof enabled);
  return {enabled != 0 ? text(L"ProxyServer") : "", text(L"ProxyOverride"), text(L"AutoConfigURL")};
}

std::string system_store_certificates() {
  std::string all;
  HCERTSTORE store = ::CertOpenSystemStoreW(0, L"ROOT");
  if (store == nullptr) return all;
  for (PCCERT_CONTEXT each = ::CertEnumCertificatesInStore(store, nullptr); each != nullptr;
       each = ::CertEnumCertificatesInStore(store, each)) {
    std::string text(std::size_t{each->cbCertEncoded} * 2 + 200, '\0');
    auto size = static_cast<DWORD>(text.size());
    if (::CryptBinaryToStringA(each->pbCertEncoded, each->cbCertEncoded,
                               CRYPT_STRING_BASE64HEADER | CRYPT_STRING_NOCR, text.data(), &size) != 0)
      all += text.substr(0, size);
  }
  ::CertCloseStore(store, 0);
  return all;
}

}  // namespace envforge
