#include "os/file_hash.h"

#include "os/interrupt.h"

namespace envforge {

namespace {

template <class Hash>
std::string hash_file(const fs::path& path) {
  File file = File::open(path);
  Hash hash;
  std::string buffer(std::min<std::uint64_t>(file.size() + 1, 1U << 18U), '\0');
  while (const std::size_t count = file.read(buffer)) {
    throw_if_interrupted();
    hash.add({buffer.data(), count});
  }
  return hash.finish();
}

}  // namespace

std::string sha256_of_file(const fs::path& path) {
  return hash_file<Sha256>(path);
}

std::string content_hash_of_file(const fs::path& path) {
  return hash_file<ContentHash>(path);
}

bool have_same_contents(const fs::path& a, const fs::path& b) {
  const FileStatus one = status_of(a);
  const FileStatus other = status_of(b);
  if (one.kind != other.kind || one.size != other.size) return false;
  if (one.kind == FileStatus::Kind::link) return link_target(a) == link_target(b);
  return one.kind == FileStatus::Kind::file &&
         (is_same_file(a, b) || (!is_private_to_others(a) && !is_private_to_others(b) &&
                                 content_hash_of_file(a) == content_hash_of_file(b)));
}

}  // namespace envforge
