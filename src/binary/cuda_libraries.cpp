#include "binary/cuda_libraries.h"

#include <array>

namespace envforge::binary {

std::string library_stem(std::string_view file_name) {
  return std::string(file_name.substr(0, file_name.find_first_of(".-")));
}

bool is_toolkit_library(const fs::path& file) {
  static const Strings families{"libcudart",    "libcublas",   "libcudnn",  "libcufft",  "libcurand",
                                "libcusolver",  "libcusparse", "libcupti",  "libcufile", "libnvrtc",
                                "libnvJitLink", "libnvfatbin", "libnvjpeg", "libnpp",    "libnccl"};
  const std::string name = file.filename();
  return contains(name, ".so") && starts_with_any(name, families);
}

bool is_nvidia_library(std::string_view file_name) {
  static const Strings others{"libcutensor",   "libnvinfer",    "libnvonnxparser", "libnvshmem", "nvshmem_",
                              "libnvToolsExt", "libnvtx",       "libnvvm",         "libnvblas",  "libnvperf",
                              "libcheckpoint", "libpcsampling", "libcudss"};
  return is_toolkit_library(file_name) || starts_with_any(file_name, others);
}

bool is_driver_library(std::string_view file_name) {
  return starts_with_any(file_name,
                         {"libcuda.so", "libnvidia-", "libnvcuvid.", "libnvoptix.", "libcudadebugger."});
}

unsigned cuda_major_of(std::string_view file_name) {
  static const Strings numbered_as_cuda{"libcudart", "libcublas",    "libcublasLt", "libnvrtc",
                                        "libcupti",  "libnvJitLink", "libnvjpeg",   "libnppc"};
  const auto mark = file_name.find(".so.");
  if (mark == std::string_view::npos || !has(numbered_as_cuda, library_stem(file_name))) return 0;
  // CUPTI's full name has the year in place of the version.
  const unsigned major = Version::leading(file_name.substr(mark + 4))[0];
  return major < 100 ? major : 0;
}

unsigned static_runtime_major(const ReadAt& read, const Elf& elf) {
  // The runtime holds the name of every function of the driver that its release can call. The first text is
  // its own.
  constexpr std::array<std::pair<std::string_view, unsigned>, 4> marks{{{"/cudart.shm.%x", 10},
                                                                        {"cuCtxResetPersistingL2Cache", 11},
                                                                        {"cuLibraryLoadData", 12},
                                                                        {"cuMemDiscardBatchAsync", 13}}};
  constexpr std::uint64_t step = 1U << 20U;
  constexpr std::uint64_t overlap = 64;
  const auto constants = elf.sections.find(".rodata");
  if (constants == elf.sections.end()) return 0;
  const Range& range = constants->second;
  const auto has_text = [&](std::string_view text) {
    const std::boyer_moore_horspool_searcher searcher(text.begin(), text.end());
    for (std::uint64_t at = 0; at < range.size; at += step) {
      const std::string bytes = read(range.start + at, std::min(step + overlap, range.size - at));
      if (std::search(bytes.begin(), bytes.end(), searcher) != bytes.end()) return true;
    }
    return false;
  };
  unsigned major = 0;
  for (const auto& [text, first_major] : marks) {
    if (!has_text(text)) break;
    major = first_major;
  }
  return major;
}

}  // namespace envforge::binary
