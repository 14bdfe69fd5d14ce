#pragma once

#include <memory>

#include "os/files.h"
#include "site/site.h"
#include "util/error.h"
#include "util/reporter.h"

namespace envforge::fetch {

class Stream {
 public:
  virtual ~Stream() = default;
  /// Returns the next bytes, which stay valid until the next call. They are empty at the end.
  virtual std::string_view next() = 0;
};

struct Options {
  bool offline = false;
  unsigned retries = 5;
  std::chrono::seconds stall{30};
  std::string ca_file;
  std::string client_certificate;
  std::string netrc;
  std::string http_proxy;
  std::string https_proxy;
  std::string no_proxy;
  Strings unverified_hosts;  ///< each with or without a port

  /// Its `ca_file` is left for the caller.
  static Options from(const Environ& env, const site::Site& site, bool offline);
  [[nodiscard]] bool is_unverified(const std::string& url) const;
};

/// The server or the folder has no such file.
class NotFound : public Error {
 public:
  explicit NotFound(const std::string& location);
};

bool is_url(std::string_view location);
/// Joins a URL or a folder with a relative path.
std::string locate(const std::string& base, std::string_view path);

/// Opens a file that is read `piece` bytes at a time.
std::unique_ptr<Stream> open_file(const fs::path& file, std::size_t piece);

/// Opens a file, or a URL from byte `offset` on. `stop` is called while waiting, and may throw.
std::unique_ptr<Stream> open_stream(const std::string& location, std::uint64_t offset, const Options& options,
                                    Reporter& reporter, std::function<void()> stop);

/// Asks for the size of a file, without fetching it. It is zero if the server does not say.
std::uint64_t size_at(const std::string& location, const Options& options);

/// Reads all of a small file that may be a web page.
std::string read_page(const std::string& location, const Options& options, Reporter& reporter,
                      std::size_t limit);
/// The same for one that must not be, since a login page would be taken for it.
std::string read_all(const std::string& location, const Options& options, Reporter& reporter,
                     std::size_t limit);

/// Refuses the web page that a proxy or a captive portal sends in place of a file.
void refuse_web_page(std::string_view start, const std::string& location);

}  // namespace envforge::fetch
