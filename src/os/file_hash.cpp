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

}  // namespace envforge
