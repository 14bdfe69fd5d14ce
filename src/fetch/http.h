#pragma once

#include "fetch/stream.h"

namespace envforge::fetch {

/// Opens a URL as one unbroken stream. It retries by itself when a connection breaks or stalls, or the server
/// is busy.
std::unique_ptr<Stream> open_http(const std::string& url, std::uint64_t offset, const Options& options,
                                  Reporter& reporter, std::function<void()> stop);
/// Sends one HEAD request. The result is zero if that fails.
std::uint64_t http_size(const std::string& url, const Options& options);

}  // namespace envforge::fetch
