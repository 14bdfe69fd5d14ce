// Reads which GPUs a library has code for from its fatbin headers, without decompressing anything.
#pragma once

#include <functional>
#include <map>

#include "model/gpu_code.h"
#include "os/files.h"

namespace envforge::check {

/// How many images a library has for each architecture.
struct FatbinCounts {
  std::map<Arch, std::size_t> sass;
  std::map<Arch, std::size_t> ptx;

  /// Returns the architectures that have many images. A single kernel for a GPU does not make the library run
  /// on it.
  [[nodiscard]] GpuCode code() const;
};

/// Returns up to `count` bytes from `offset`.
using ReadAt = std::function<std::string(std::uint64_t offset, std::size_t count)>;

/// Reads the .nv_fatbin section of an ELF file of `size` bytes. Returns nothing if the section is missing or
/// malformed.
std::optional<FatbinCounts> read_fatbin(const ReadAt& read, std::uint64_t size);
std::optional<FatbinCounts> read_fatbin(const fs::path& library);

}  // namespace envforge::check
