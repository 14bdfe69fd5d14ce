// An index that is accepted names only archives under its own folder.
#include "clients/nvidia_index.h"
#include "util/error.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace envforge;
  try {
    const NvidiaIndex index({data, size}, "cuda", Platform(), "fuzz.json");
    for (const char* name : {"cudnn", "cuda_cudart", "libcublas"}) {
      if (const auto package = index.find(name, 12); package && !is_contained_path(package->file().path))
        std::abort();
    }
  } catch (const Error&) {
  }
  return 0;
}
