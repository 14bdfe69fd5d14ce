#include "model/package.h"

#include <fmt/format.h>

#include "util/error.h"
#include "util/hash.h"
#include "util/url.h"

namespace envforge {

namespace {

constexpr std::uint64_t largest_file = std::uint64_t{1} << 40U;

bool is_plain_text(std::string_view text) {
  return !text.empty() && text.size() <= 2048 && !text.starts_with('-') && printable(text) == text &&
         text.find_first_of("\t\n") == std::string_view::npos;
}

/// ssh needs a user's name, as in git@host. Anywhere else, what stands before the `@` may be a secret.
bool is_safe_address(std::string_view address) {
  const std::optional<Url> url = Url::parse(address);
  if (!url) return is_plain_text(address) && !has_scheme(address);
  return is_plain_text(address) &&
         (url->credentials.empty() || (url->scheme == "ssh" && !contains(url->credentials, ":")));
}

bool is_safe_subdirectory(const std::string& path) {
  return path.empty() || is_contained_path(path);
}

bool is_safe(const IndexFile& file) {
  const auto folders = std::ranges::count(file.path, '/');
  const bool in_conda = file.registry == Registry::conda_forge || file.registry == Registry::channel;
  const bool needs_index = file.registry == Registry::library_index || file.registry == Registry::index ||
                           file.registry == Registry::channel;
  return made_of(file.path, "._-+!=/") && is_contained_path(file.path) &&
         (file.registry == Registry::nvidia || folders == (in_conda ? 1 : 0)) && file.size < largest_file &&
         is_sha256(file.sha256) && (needs_index ? is_safe_address(file.index) : file.index.empty());
}

bool is_safe(const UrlFile& file) {
  return is_safe_address(file.url) && is_safe_subdirectory(file.subdirectory) && file.size < largest_file &&
         is_sha256(file.sha256);
}

bool is_safe(const GitCommit& git) {
  return is_safe_address(git.url) && (git.revision.empty() || is_plain_text(git.revision)) &&
         is_safe_subdirectory(git.subdirectory) && (git.commit.size() == 40 || git.commit.size() == 64) &&
         git.commit.find_first_not_of("0123456789abcdef") == std::string::npos;
}

bool is_safe(const LocalPath& local) {
  return is_plain_text(local.path) && (local.sha256.empty() || is_sha256(local.sha256));
}

}  // namespace

const IndexFile& Package::file() const {
  if (const auto* file = std::get_if<IndexFile>(&origin)) return *file;
  throw bad_input(fmt::format("{} has the source `{}`, which has no file on an index", name, source_name()),
                  "run `envforge lock --upgrade`");
}

std::string Package::file_name() const {
  return file().path.substr(file().path.rfind('/') + 1);
}

std::string Package::mirror_path() const {
  if (is_from(Registry::channel))
    return fmt::format("channels/{}/{}", sha256_of(file().index).substr(0, 16), file().path);
  return fmt::format("{}/{}", is_python() ? "pypi" : source_name(), file().path);
}

bool Package::is_from(Registry registry) const {
  return std::holds_alternative<IndexFile>(origin) && file().registry == registry;
}

bool Package::is_python() const {
  return !is_from(Registry::conda_forge) && !is_from(Registry::channel) && !is_from(Registry::nvidia);
}

bool Package::is_source() const {
  if (const auto* remote = std::get_if<UrlFile>(&origin))
    return !remote->url.substr(0, remote->url.find('?')).ends_with(".whl");
  if (const auto* local = std::get_if<LocalPath>(&origin)) return !local->path.ends_with(".whl");
  return std::holds_alternative<GitCommit>(origin) || (is_python() && !file().path.ends_with(".whl"));
}

std::string Package::source_name() const {
  if (std::holds_alternative<UrlFile>(origin)) return "url";
  if (std::holds_alternative<GitCommit>(origin)) return "git";
  if (std::holds_alternative<LocalPath>(origin)) return "path";
  switch (file().registry) {
    case Registry::conda_forge: return "conda-forge";
    case Registry::nvidia: return "nvidia";
    case Registry::pypi: return "pypi";
    case Registry::extra_index: return "extra-index";
    case Registry::library_index: return file().index;
    case Registry::index: return "index";
    case Registry::channel: return "channel";
  }
  return {};
}

std::string Package::content_id() const {
  if (const auto* remote = std::get_if<UrlFile>(&origin))
    return remote->subdirectory.empty() ? remote->sha256 : sha256_of(remote->sha256 + remote->subdirectory);
  if (const auto* git = std::get_if<GitCommit>(&origin))
    return sha256_of(git->commit + "/" + git->subdirectory);
  if (const auto* local = std::get_if<LocalPath>(&origin))
    return local->sha256.empty() ? sha256_of(fmt::format("{} {}", local->editable, local->path))
                                 : local->sha256;
  return file().sha256;
}

std::string Package::requirement() const {
  const auto within = [](const std::string& subdirectory) {
    return subdirectory.empty() ? "" : "subdirectory=" + subdirectory;
  };
  if (const auto* git = std::get_if<GitCommit>(&origin))
    return fmt::format("{} @ git+{}@{}{}{}", name, git->url, git->commit,
                       git->subdirectory.empty() ? "" : "#", within(git->subdirectory));
  if (const auto* remote = std::get_if<UrlFile>(&origin))
    return fmt::format("{} @ {}#sha256={}{}{}", name, remote->url, remote->sha256,
                       remote->subdirectory.empty() ? "" : "&", within(remote->subdirectory));
  if (const auto* local = std::get_if<LocalPath>(&origin))
    return (local->editable ? "-e " : "") +
           std::string(local->path.starts_with('.') || is_full_path(local->path) ? "" : "./") + local->path;
  return name + "==" + version;
}

std::uint64_t Package::size() const {
  if (const auto* remote = std::get_if<UrlFile>(&origin)) return remote->size;
  return std::holds_alternative<IndexFile>(origin) ? file().size : 0;
}

bool is_well_formed(const Package& package) {
  const auto is_word = [](std::string_view text, std::string_view others) {
    return text.size() <= 100 && made_of(text, others) && made_of(text.substr(0, 1), "_");
  };
  return is_word(package.name, "._-") && is_word(package.version, "._+!") &&
         std::visit([](const auto& origin) { return is_safe(origin); }, package.origin);
}

std::uint64_t total_size(const Packages& packages) {
  std::uint64_t total = 0;
  for (const Package& package : packages) total += package.size();
  return total;
}

std::string content_id(const Packages& packages) {
  Strings ids;
  for (const Package& package : packages) ids.push_back(package.content_id());
  std::ranges::sort(ids);
  return sha256_of(join(ids, ""));
}

}  // namespace envforge
