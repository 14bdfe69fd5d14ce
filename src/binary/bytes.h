// Reads records from a file that may be damaged. Every size in the file is checked before it is used.
#pragma once

#include <cstring>
#include <functional>

#include "os/files.h"

namespace envforge::binary {

/// Returns up to `count` bytes from `offset`.
using ReadAt = std::function<std::string(std::uint64_t offset, std::size_t count)>;

/// `file` must live longer than the result.
inline ReadAt reader_of(const File& file) {
  return [&file](std::uint64_t offset, std::size_t count) { return file.read_at(offset, count); };
}

/// A part of the file.
struct Range {
  std::uint64_t start = 0;
  std::uint64_t size = 0;

  [[nodiscard]] bool holds(std::uint64_t offset, std::uint64_t length) const {
    return offset <= size && length <= size - offset;
  }
  [[nodiscard]] Range after(std::uint64_t bytes) const { return {start + bytes, size - bytes}; }
};

template <class Record>
std::optional<Record> record_at(const ReadAt& read, const Range& range, std::uint64_t offset = 0) {
  if (!range.holds(offset, sizeof(Record))) return std::nullopt;
  const std::string bytes = read(range.start + offset, sizeof(Record));
  if (bytes.size() != sizeof(Record)) return std::nullopt;
  Record record{};
  std::memcpy(&record, bytes.data(), sizeof record);
  return record;
}

/// As many whole records as the range holds.
template <class Record>
std::vector<Record> records_in(const ReadAt& read, const Range& range) {
  const std::string bytes = read(range.start, range.size);
  std::vector<Record> records(bytes.size() / sizeof(Record));
  if (!records.empty()) std::memcpy(records.data(), bytes.data(), records.size() * sizeof(Record));
  return records;
}

}  // namespace envforge::binary
