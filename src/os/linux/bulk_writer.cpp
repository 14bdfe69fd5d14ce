#include "os/bulk_writer.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "os/linux/local_disk.h"
#include "os/system_error.h"

namespace envforge {
namespace {

constexpr std::size_t block_size = std::size_t{2} << 20U;
constexpr std::size_t most_in_flight = 6;

void write_at(int descriptor, std::string_view data, std::uint64_t offset, const fs::path& path) {
  for (bool retried = false; !data.empty();) {
    const ssize_t count = ::pwrite(descriptor, data.data(), data.size(), static_cast<off_t>(offset));
    // A disk may want another alignment, and the file's end has none.
    if (count < 0 && errno == EINVAL && !std::exchange(retried, true) && ::fcntl(descriptor, F_SETFL, 0) == 0)
      continue;
    if (count < 0) throw system_failure("write", path.string(), errno);
    data.remove_prefix(static_cast<std::size_t>(count));
    offset += static_cast<std::uint64_t>(count);
  }
}

}  // namespace

struct BulkWriter::Block {
  alignas(4096) std::array<char, block_size> bytes;
};

BulkWriter::BulkWriter(const fs::path& path, unsigned mode, std::uint64_t size)
    : path_(path), file_(File::create(path, mode)) {
  // With its room set aside, the file takes several writes at once.
  direct_ = size >= 4 * block_size && is_on_plain_local_disk(file_.descriptor()) &&
            ::fallocate(file_.descriptor(), 0, 0, static_cast<off_t>(size)) == 0 &&
            ::fcntl(file_.descriptor(), F_SETFL, O_DIRECT) == 0;
}

std::shared_ptr<BulkWriter::Block> BulkWriter::reclaim() {
  auto oldest = std::move(writing_.front());
  writing_.pop_front();
  return oldest.get();
}

void BulkWriter::write(std::string_view data) {
  constexpr std::uint64_t flush_every = std::uint64_t{32} << 20U;
  if (!direct_) {
    file_.write(data);
    if ((offset_ + data.size()) / flush_every != offset_ / flush_every) file_.start_writeback();
    offset_ += data.size();
    return;
  }
  while (!data.empty()) {
    if (!block_) {
      const bool reuse = writing_.size() >= most_in_flight ||
                         (!writing_.empty() &&
                          writing_.front().wait_for(std::chrono::seconds(0)) == std::future_status::ready);
      block_ = reuse ? reclaim() : std::make_shared<Block>();
    }
    const std::size_t count = std::min(data.size(), block_size - filled_);
    std::memcpy(block_->bytes.data() + filled_, data.data(), count);
    data.remove_prefix(count);
    filled_ += count;
    if (filled_ < block_size) return;
    writing_.push_back(std::async(std::launch::async, [this, block = std::move(block_), offset = offset_] {
      write_at(file_.descriptor(), {block->bytes.data(), block_size}, offset, path_);
      return block;
    }));
    block_.reset();
    offset_ += std::exchange(filled_, 0);
  }
}

void BulkWriter::finish() {
  while (!writing_.empty()) reclaim();
  if (filled_ > 0) write_at(file_.descriptor(), {block_->bytes.data(), filled_}, offset_, path_);
  if (offset_ + filled_ > (1U << 20U)) file_.start_writeback();
  file_.close();
}

}  // namespace envforge
