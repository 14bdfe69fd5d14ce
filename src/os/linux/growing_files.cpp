#include "os/growing_files.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <chrono>

#include "os/interrupt.h"
#include "os/linux/local_disk.h"
#include "os/open_folder.h"
#include "os/process_tree.h"
#include "os/system.h"
#include "util/hash.h"

namespace envforge {
namespace {

using Clock = std::chrono::steady_clock;
constexpr off_t smallest_followed = off_t{8} << 20U;
constexpr std::size_t most_followed = 200;

}  // namespace

class FollowedFile {
 public:
  FollowedFile(File file, std::uint64_t size) : file_(std::move(file)), first_size_(size) {}

  /// A writer that sets the size first, and then fills the file, would have us hash its holes.
  [[nodiscard]] bool has_grown() const { return file_.size() > first_size_; }
  [[nodiscard]] fs::path path() const {
    return link_target("/proc/self/fd/" + std::to_string(file_.descriptor()));
  }

  void take_new_bytes(std::string& buffer) {
    const std::uint64_t before = done_;
    while (const std::size_t count = file_.read(buffer)) {
      throw_if_interrupted();
      hash_.add({buffer.data(), count});
      done_ += count;
    }
    // This starts the writing of the new pages, and drops those whose writing has ended.
    if (done_ > before || std::exchange(has_cached_pages_, false))
      ::posix_fadvise(file_.descriptor(), 0, static_cast<off_t>(done_), POSIX_FADV_DONTNEED);
    if (done_ > before) has_cached_pages_ = true;
  }

  GrowingFiles::Hashed finish() { return {done_, hash_.finish()}; }

 private:
  File file_;
  std::uint64_t first_size_;
  std::uint64_t done_ = 0;
  bool has_cached_pages_ = false;
  ContentHash hash_;
};

struct GrowingFiles::State {
  fs::path folder;
  Strings other_endings;
  std::vector<unsigned> children{};
  Clock::time_point next_search{};
  std::map<ino_t, FollowedFile> files{};
  std::string buffer = std::string(std::size_t{1} << 18U, '\0');

  void find_children() {
    const Clock::time_point start = Clock::now();
    if (start < next_search) return;
    children = read_process_tree("/proc", process_id()).pids;
    std::erase(children, process_id());
    // A login node has thousands of processes to look through.
    next_search =
        start + std::max<Clock::duration>(std::chrono::milliseconds(300), 50 * (Clock::now() - start));
  }

  void consider(const fs::path& link) {
    struct stat info {};
    if (::stat(link.c_str(), &info) != 0 || !S_ISREG(info.st_mode) || info.st_size < smallest_followed ||
        files.contains(info.st_ino))
      return;
    const fs::path path = link_target(link);
    if (!is_within(path, folder) || std::ranges::any_of(other_endings, [&](const std::string& ending) {
          return path.string().ends_with(ending);
        }))
      return;
    File file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW), path);
    if (::fstat(file.descriptor(), &info) == 0 && is_on_plain_local_disk(file.descriptor()))
      files.try_emplace(info.st_ino, std::move(file), info.st_size);
  }
};

GrowingFiles::GrowingFiles(const fs::path& folder, Strings other_endings)
    : state_(std::make_unique<State>(State{real_path(folder), std::move(other_endings)})) {}

GrowingFiles::~GrowingFiles() = default;

void GrowingFiles::look() {
  state_->find_children();
  for (const unsigned child : state_->children) {
    const OpenFolder descriptors("/proc/" + std::to_string(child) + "/fd");
    for (const std::string& name : descriptors.names_in(".")) {
      if (state_->files.size() < most_followed) state_->consider(descriptors.path() / name);
    }
  }
  for (auto& [inode, file] : state_->files) {
    if (file.has_grown()) file.take_new_bytes(state_->buffer);
  }
}

std::map<std::string, GrowingFiles::Hashed> GrowingFiles::finish(const fs::path& tree) {
  const fs::path root = real_path(tree);
  std::map<std::string, Hashed> finished;
  for (auto each = state_->files.begin(); each != state_->files.end();) {
    FollowedFile& file = each->second;
    const fs::path path = file.path();
    if (!is_within(path, root)) {
      ++each;
      continue;
    }
    file.take_new_bytes(state_->buffer);
    finished[path.lexically_relative(root)] = file.finish();
    each = state_->files.erase(each);
  }
  return finished;
}

}  // namespace envforge
