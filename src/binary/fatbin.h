// Reads which GPUs a library has code for from its fatbin headers, without decompressing anything.
#pragma once

#include <map>

#include "binary/headers.h"
#include "model/gpu_code.h"

namespace envforge::binary {

/// How many images a library has for each architecture.
struct FatbinCounts {
  std::map<Arch, std::size_t> sass;
  std::map<Arch, std::size_t> ptx;
  Version ptx_cuda;  ///< the first CUDA that can read all of its PTX; empty if it has none, or only that of
                     ///< CUDA 10 and before

  /// Returns the architectures that have many images. A single kernel for a GPU does not make the library run
  /// on it.
  [[nodiscard]] GpuCode code() const;
};

constexpr const char* fatbin_section = ".nv_fatbin";

/// Returns nothing if the file has no such section, or a malformed one.
std::optional<FatbinCounts> read_fatbin(const ReadAt& read, const Headers& headers);
std::optional<FatbinCounts> read_fatbin(const fs::path& library);
/// Counts the images among a file's constants. A compiler other than nvcc may put its kernels there, where
/// cuobjdump does not look.
FatbinCounts read_generated_kernels(const ReadAt& read, const Headers& headers);

}  // namespace envforge::binary
