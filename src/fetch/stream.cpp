#include "fetch/stream.h"

#include <fmt/format.h>

#include "fetch/http.h"
#include "os/interrupt.h"
#include "util/url.h"

namespace envforge::fetch {
namespace {

class FileStream : public Stream {
 public:
  FileStream(const fs::path& path, std::size_t piece) : file_(File::open(path)), buffer_(piece, '\0') {}
  std::string_view next() override { return {buffer_.data(), file_.read(buffer_)}; }

 private:
  File file_;
  std::string buffer_;
};

unsigned setting(const Environ& env, const std::string& name, unsigned fallback) {
  const std::string text = value_of(env, name);
  if (text.empty()) return fallback;
  const auto number = parse_number(text);
  if (!number || *number > 100'000)
    throw bad_input(fmt::format("{} is `{}`", name, text), "set it to a small whole number, or unset it");
  return static_cast<unsigned>(*number);
}

}  // namespace

Options Options::from(const Environ& env, const site::Site& site, bool offline) {
  Options options;
  options.offline = offline;
  options.retries = setting(env, "ENVFORGE_RETRIES", options.retries);
  options.stall = std::chrono::seconds(std::max(1U, setting(env, "ENVFORGE_STALL_SECONDS", 30)));
  options.client_certificate = site.value(site::Kind::client_certificate);
  options.netrc = site.value(site::Kind::netrc);
  options.http_proxy = site.value(site::Kind::http_proxy);
  options.https_proxy = site.value(site::Kind::https_proxy);
  options.no_proxy = join(site.values(site::Kind::no_proxy), ",");
  for (const std::string& host : site.values(site::Kind::unverified_host))
    options.unverified_hosts.push_back(server_of(host));
  return options;
}

bool Options::is_unverified(const std::string& url) const {
  const std::string server = server_of(url);
  return has(unverified_hosts, server) || has(unverified_hosts, server.substr(0, server.rfind(':')));
}

NotFound::NotFound(const std::string& location)
    : Error(ErrorKind::failed,
            fmt::format("{} is missing{}", redact(location), is_url(location) ? " (HTTP 404)" : ""),
            "check the mirror's address, and add the file with `envforge mirror`; `--mirror none` goes to "
            "the public sources") {}

bool is_url(std::string_view location) {
  return location.starts_with("http://") || location.starts_with("https://");
}

std::string locate(const std::string& base, std::string_view path) {
  const auto query = is_url(base) ? base.find('?') : std::string::npos;
  std::string folder = base.substr(0, query);
  if (!folder.ends_with('/')) folder += '/';
  // Object stores read a bare "+" as a space.
  return folder + (is_url(base) ? replace_all(path, "+", "%2B") : std::string(path)) +
         (query == std::string::npos ? "" : base.substr(query));
}

std::unique_ptr<Stream> open_file(const fs::path& file, std::size_t piece) {
  return std::make_unique<FileStream>(file, piece);
}

std::unique_ptr<Stream> open_stream(const std::string& location, std::uint64_t offset, const Options& options,
                                    Reporter& reporter, std::function<void()> stop) {
  if (!is_url(location)) {
    if (!present(location)) throw NotFound(location);
    return open_file(location, std::size_t{1} << 18U);
  }
  if (options.offline)
    throw failure(fmt::format("{} is needed, and --offline forbids fetching it", redact(location)),
                  "drop --offline, or give --mirror a folder");
  return open_http(location, offset, options, reporter, std::move(stop));
}

std::uint64_t size_at(const std::string& location, const Options& options) {
  if (!is_url(location)) return is_file(location) ? status_of(real_path(location)).size : 0;
  return options.offline ? 0 : http_size(location, options);
}

std::string read_page(const std::string& location, const Options& options, Reporter& reporter,
                      std::size_t limit) {
  const auto stream = open_stream(location, 0, options, reporter, throw_if_interrupted);
  std::string text;
  for (auto bytes = stream->next(); !bytes.empty(); bytes = stream->next()) {
    text += bytes;
    if (text.size() > limit)
      throw failure(fmt::format("{} is over {}, too large for what it should be", redact(location),
                                format_bytes(limit)),
                    "check the server");
  }
  return text;
}

std::string read_all(const std::string& location, const Options& options, Reporter& reporter,
                     std::size_t limit) {
  std::string text = read_page(location, options, reporter, limit);
  refuse_web_page(text, location);
  return text;
}

void refuse_web_page(std::string_view start, const std::string& location) {
  if (start.starts_with("\xef\xbb\xbf")) start.remove_prefix(3);
  const std::string head = lower(trim(start.substr(0, 1024)));
  if (head.starts_with('<') && (contains(head, "html") || contains(head, "<head") ||
                                contains(head, "<form") || contains(head, "<body"))) {
    throw failure(fmt::format("{} answered with a web page, probably a login page, in place of the file",
                              redact(location)),
                  "sign in to the network or proxy, or put the server's credentials in ~/.netrc");
  }
}

}  // namespace envforge::fetch
