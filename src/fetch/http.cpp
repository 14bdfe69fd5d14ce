#include "fetch/http.h"

#include <fmt/format.h>

#include <array>
#include <mutex>

#include "fetch/curl_calls.h"
#include "os/interrupt.h"

namespace envforge::fetch {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;

/// One request. The caller's thread drives libcurl, so the network is read only as fast as it is consumed.
class Transfer {
 public:
  Transfer(const std::string& url, std::uint64_t offset, const Options& options, bool asks_proxy_how = false)
      : offset_(offset) {
    static std::once_flag started;
    std::call_once(started, [] { curl_global_init(CURL_GLOBAL_DEFAULT); });
    easy_ = curl_easy_init();
    multi_ = curl_multi_init();
    curl_easy_setopt(easy_, CURLOPT_URL, url.c_str());
    curl_easy_setopt(easy_, CURLOPT_USERAGENT, "envforge/" ENVFORGE_VERSION);
    curl_easy_setopt(easy_, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(easy_, CURLOPT_MAXREDIRS, 10L);
#if LIBCURL_VERSION_NUM >= 0x075500
    curl_easy_setopt(easy_, CURLOPT_PROTOCOLS_STR, "http,https");
#else
    curl_easy_setopt(easy_, CURLOPT_PROTOCOLS, long{CURLPROTO_HTTP | CURLPROTO_HTTPS});
#endif
    curl_easy_setopt(easy_, CURLOPT_NETRC, long{CURL_NETRC_OPTIONAL});
    curl_easy_setopt(easy_, CURLOPT_NOSIGNAL, 1L);
    // libcurl may hand over a hundred of these at once, and they all wait in memory.
    curl_easy_setopt(easy_, CURLOPT_BUFFERSIZE, 1L << 16);
    curl_easy_setopt(easy_, CURLOPT_ERRORBUFFER, detail_.data());
    curl_easy_setopt(easy_, CURLOPT_WRITEFUNCTION, &Transfer::on_data);
    curl_easy_setopt(easy_, CURLOPT_WRITEDATA, this);
    curl_easy_setopt(easy_, CURLOPT_FAILONERROR, 1L);
    if (!options.netrc.empty()) curl_easy_setopt(easy_, CURLOPT_NETRC_FILE, options.netrc.c_str());
    if (!options.ca_file.empty()) {
      curl_easy_setopt(easy_, CURLOPT_CAINFO, options.ca_file.c_str());
      curl_easy_setopt(easy_, CURLOPT_PROXY_CAINFO, options.ca_file.c_str());
    }
    // Windows refuses a certificate if it cannot ask whether that was revoked, and a company's often cannot
    // be asked about.
    if (on_windows) curl_easy_setopt(easy_, CURLOPT_SSL_OPTIONS, long{CURLSSLOPT_REVOKE_BEST_EFFORT});
    if (!options.client_certificate.empty())
      curl_easy_setopt(easy_, CURLOPT_SSLCERT, options.client_certificate.c_str());
    const std::string& proxy = url.starts_with("https:") ? options.https_proxy : options.http_proxy;
    if (!proxy.empty()) curl_easy_setopt(easy_, CURLOPT_PROXY, proxy.c_str());
    curl_easy_setopt(easy_, CURLOPT_NOPROXY, options.no_proxy.c_str());
    // Finding out how the proxy wants the password costs a refused request, so the usual way is tried first.
    if (asks_proxy_how) curl_easy_setopt(easy_, CURLOPT_PROXYAUTH, CURLAUTH_ANY);
    if (options.is_unverified(url)) {
      curl_easy_setopt(easy_, CURLOPT_SSL_VERIFYPEER, 0L);
      curl_easy_setopt(easy_, CURLOPT_SSL_VERIFYHOST, 0L);
    }
    // RANGE, not RESUME_FROM, which fails outright on a server that ignores it.
    if (offset > 0) curl_easy_setopt(easy_, CURLOPT_RANGE, fmt::format("{}-", offset).c_str());
    curl_multi_add_handle(multi_, easy_);
  }
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): the constructor has loaded the library
  ~Transfer() {
    curl_multi_remove_handle(multi_, easy_);
    curl_easy_cleanup(easy_);
    curl_multi_cleanup(multi_);
  }

  /// Call this before pump().
  void ask_only_for_headers() {
    curl_easy_setopt(easy_, CURLOPT_NOBODY, 1L);
  }

  /// Waits a moment for the network. Returns whether anything came, wanted or not.
  bool pump(std::string& into) {
    into_ = &into;
    const std::uint64_t before = seen_;
    int running = 0;
    curl_multi_perform(multi_, &running);
    int queued = 0;
    if (const CURLMsg* message = curl_multi_info_read(multi_, &queued)) result_ = message->data.result;
    if (seen_ == before && !result_) curl_multi_poll(multi_, nullptr, 0, 100, nullptr);
    return seen_ != before;
  }

  [[nodiscard]] const std::optional<CURLcode>& result() const {
    return result_;
  }
  [[nodiscard]] std::string detail(CURLcode code) const {
    return detail_[0] != 0 ? detail_.data() : curl_easy_strerror(code);
  }
  [[nodiscard]] long status() const {
    long status = 0;
    curl_easy_getinfo(easy_, CURLINFO_RESPONSE_CODE, &status);
    return status;
  }
  /// A proxy that refuses to connect to an https server gives its own status, and the server none.
  [[nodiscard]] long proxy_status() const {
    long status = 0;
    curl_easy_getinfo(easy_, CURLINFO_HTTP_CONNECTCODE, &status);
    return status >= 300 ? status : 0;
  }
  /// A web page in the file's place, such as a login page, has no size that counts.
  [[nodiscard]] std::uint64_t stated_size() const {
    curl_off_t size = 0;
    const char* type = nullptr;
    curl_easy_getinfo(easy_, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &size);
    curl_easy_getinfo(easy_, CURLINFO_CONTENT_TYPE, &type);
    return size < 0 || (type != nullptr && contains(type, "html")) ? 0 : static_cast<std::uint64_t>(size);
  }
  [[nodiscard]] std::chrono::seconds retry_after() const {
    curl_off_t seconds = 0;
    curl_easy_getinfo(easy_, CURLINFO_RETRY_AFTER, &seconds);
    return std::chrono::seconds(std::clamp<curl_off_t>(seconds, 0, 300));
  }

 private:
  static std::size_t on_data(char* data, std::size_t /*one*/, std::size_t count, void* self) {
    auto& transfer = *static_cast<Transfer*>(self);
    // A 200 starts from the top whatever was asked; what we have already is skipped.
    const std::uint64_t unwanted = transfer.status() == 206 ? 0 : transfer.offset_;
    const std::size_t skip =
        transfer.seen_ < unwanted ? std::min<std::uint64_t>(count, unwanted - transfer.seen_) : 0;
    transfer.seen_ += count;
    transfer.into_->append(data + skip, count - skip);
    return count;
  }

  CURL* easy_ = nullptr;
  CURLM* multi_ = nullptr;
  std::uint64_t offset_;
  std::uint64_t seen_ = 0;
  std::string* into_ = nullptr;
  std::optional<CURLcode> result_;
  std::array<char, CURL_ERROR_SIZE> detail_{};
};

bool is_transient(CURLcode code, long status) {
  switch (code) {
    case CURLE_HTTP_RETURNED_ERROR: return status == 408 || status == 429 || status >= 500;
    case CURLE_COULDNT_CONNECT:
    case CURLE_PARTIAL_FILE:
    case CURLE_OPERATION_TIMEDOUT:
    case CURLE_GOT_NOTHING:
    case CURLE_SEND_ERROR:
    case CURLE_RECV_ERROR:
    case CURLE_HTTP2:
    case CURLE_HTTP2_STREAM:
    case CURLE_SSL_CONNECT_ERROR: return true;
    default: return false;
  }
}

const char* next_step(CURLcode code, long status, bool is_from_proxy) {
  if (is_from_proxy && status != 407)
    return "ask the proxy's administrator to allow this server, or use a mirror";
  if (status == 401) return "put the server's credentials in ~/.netrc";
  if (status == 403)
    return "put the server's credentials in ~/.netrc; on a mirror of your own, check that the web server may "
           "read the file";
  if (status == 407)
    return "put the proxy's credentials in its address, as in https_proxy=http://USER:PASSWORD@PROXY:PORT; "
           "`envforge doctor` shows which proxy is in use";
  if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE)
    return "set SSL_CERT_FILE to your site's CA bundle";
  return "check the address, the network and the proxy settings, then run the command again: it resumes";
}

class HttpStream : public Stream {
 public:
  HttpStream(std::string url, std::uint64_t offset, Options options, Reporter& reporter,
             std::function<void()> stop)
      : url_(std::move(url)),
        offset_(offset),
        options_(std::move(options)),
        reporter_(reporter),
        stop_(std::move(stop)) {}

  std::string_view next() override {
    buffer_.clear();
    auto heard = Clock::now();
    while (buffer_.empty()) {
      stop_();
      if (!transfer_) {
        transfer_ = std::make_unique<Transfer>(url_, offset_, options_, asks_proxy_how_);
        heard = Clock::now();
      }
      if (const std::optional<CURLcode> result = transfer_->result()) {
        // 416: the file ends before the offset. The caller knows the size, and judges that.
        if (*result == CURLE_OK || transfer_->status() == 416) return {};
        fail_or_retry(*result, *result == CURLE_HTTP_RETURNED_ERROR
                                   ? fmt::format("HTTP {}", transfer_->status())
                                   : transfer_->detail(*result));
      } else if (transfer_->pump(buffer_)) {
        heard = Clock::now();
      } else if (Clock::now() - heard > options_.stall) {
        fail_or_retry(CURLE_OPERATION_TIMEDOUT,
                      fmt::format("stalled: nothing came for {} s", options_.stall.count()));
      }
    }
    offset_ += buffer_.size();
    failures_ = 0;
    return buffer_;
  }

 private:
  void fail_or_retry(CURLcode code, std::string why) {
    const long of_proxy = transfer_->proxy_status();
    const long status = of_proxy != 0 ? of_proxy : transfer_->status();
    if (of_proxy != 0) {
      code = CURLE_HTTP_RETURNED_ERROR;
      why = fmt::format("the proxy answered HTTP {}", of_proxy);
    } else if (status == 404 || status == 410) {
      throw NotFound(url_);
    }
    if (status == 407 && !std::exchange(asks_proxy_how_, true)) return transfer_.reset();
    if (!is_transient(code, status) || failures_ >= options_.retries) {
      const std::string tries = failures_ > 0 ? fmt::format(" after {} tries", failures_ + 1) : "";
      throw failure(redact(fmt::format("cannot download {}{} ({})", url_, tries, why)),
                    next_step(code, status, of_proxy != 0));
    }
    const milliseconds pause = std::max<milliseconds>(transfer_->retry_after(),
                                                      milliseconds(250) * (1U << std::min(failures_++, 7U)));
    reporter_.warn(redact(fmt::format("{} ({}); trying again in {:.2g} s", url_, why,
                                      static_cast<double>(pause.count()) / 1000)));
    transfer_.reset();
    for (const auto end = Clock::now() + pause; Clock::now() < end; interruptible_sleep(milliseconds(20)))
      stop_();
  }

  std::string url_;
  std::uint64_t offset_;
  Options options_;
  Reporter& reporter_;
  std::function<void()> stop_;
  std::unique_ptr<Transfer> transfer_;
  std::string buffer_;
  bool asks_proxy_how_ = false;
  unsigned failures_ = 0;  ///< in a row, with no progress between
};

}  // namespace

std::unique_ptr<Stream> open_http(const std::string& url, std::uint64_t offset, const Options& options,
                                  Reporter& reporter, std::function<void()> stop) {
  return std::make_unique<HttpStream>(url, offset, options, reporter, std::move(stop));
}

std::uint64_t http_size(const std::string& url, const Options& options) {
  Transfer transfer(url, 0, options);
  transfer.ask_only_for_headers();
  std::string body;
  for (const auto end = Clock::now() + options.stall; !transfer.result() && Clock::now() < end;
       transfer.pump(body))
    throw_if_interrupted();
  return transfer.result() == CURLE_OK ? transfer.stated_size() : 0;
}

}  // namespace envforge::fetch
