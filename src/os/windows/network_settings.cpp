#include "os/network_settings.h"

#include "os/windows/win32.h"
// These two need windows.h first.
#include <wincrypt.h>
#include <winhttp.h>

namespace envforge {

SystemProxy system_proxy() {
  WINHTTP_CURRENT_USER_IE_PROXY_CONFIG settings{};
  if (::WinHttpGetIEProxyConfigForCurrentUser(&settings) == 0) return {};
  const auto take = [](wchar_t* text) {
    std::string copy = text == nullptr ? "" : win32::narrow(text);
    ::GlobalFree(text);
    return copy;
  };
  return {take(settings.lpszProxy), take(settings.lpszProxyBypass), take(settings.lpszAutoConfigUrl)};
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
