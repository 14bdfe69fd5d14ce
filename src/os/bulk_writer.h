#pragma once

#include <deque>
#include <future>
#include <memory>

#include "os/files.h"

namespace envforge {

/// Writes a new file of a known size. On Linux, a large file is written in the background while the caller
/// makes the next part. It also bypasses the page cache, because filling the cache costs as much time as
/// unpacking does.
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
      writing_;  ///< declared last, so that the writes end before the file is closed
};

}  // namespace envforge
