#include "os/files.h"

#include <fmt/format.h>

#include <array>
#include <limits>

#include "util/error.h"

namespace envforge {
namespace {

// Sizes are not trusted: /proc files and pipes report none.
std::string read_past(const fs::path& path, std::size_t limit) {
  File file = File::open(path);
  std::string text;
  std::array<char, 16384> buffer{};
  while (text.size() <= limit) {
    const std::size_t count = file.read(buffer);
    if (count == 0) break;
    text.append(buffer.data(), count);
  }
  return text;
}

}  // namespace

File& File::operator=(File&& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(path_, other.path_);
  return *this;
}

bool present(const fs::path& path) {
  return status_of(path).kind != FileStatus::Kind::absent;
}

bool is_within(const fs::path& path, const fs::path& root) {
  const auto text = [](const fs::path& each) { return on_windows ? lower(each.string()) : each.string(); };
  return path == root || text(path).starts_with(text(root / ""));
}

std::string read_file(const fs::path& path) {
  return read_past(path, std::numeric_limits<std::size_t>::max());
}

std::string read_input(const fs::path& path, std::string_view what, std::size_t limit) {
  std::string text;
  try {
    text = read_past(path, limit);
  } catch (const Error& error) {
    throw bad_input(error.what(), fmt::format("give the path of a readable {}", what));
  }
  if (text.size() > limit) {
    throw bad_input(fmt::format("{} is over {} MiB, too large for a {}", path.string(), limit >> 20U, what),
                    "check that this is the right file");
  }
  return text;
}

}  // namespace envforge
