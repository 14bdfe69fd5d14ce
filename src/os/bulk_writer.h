#pragma once

#include <deque>
#include <future>
#include <memory>

#include "os/files.h"

namespace envforge {

/// Fills a new file of a known size, which will be synced and seldom read whole. A large one goes to the disk
/// while the next part is made, and past the page cache, whose upkeep costs as much as unpacking does.
class BulkWriter {
 public:
  BulkWriter(const fs::path& path, unsigned mode, std::uint64_t size);

  void write(std::string_view data);
  void finish();

 private:
  struct Block;
  std::shared_ptr<Block> reclaim();

  fs::path path_;
  File file_;
  bool direct_ = false;
  std::uint64_t offset_ = 0;
  std::shared_ptr<Block> block_;
  std::size_t filled_ = 0;
  std::deque<std::future<std::shared_ptr<Block>>>
      writing_;  ///< last, so that they end before the file closes
};

}  // namespace envforge
