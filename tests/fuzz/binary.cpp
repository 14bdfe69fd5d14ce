// Whatever the bytes, the readers of a binary stay inside the file and come to an end.
#include <cstdlib>

#include "binary/cuda_libraries.h"
#include "binary/fatbin.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace envforge::binary;
  const ReadAt read = [&](std::uint64_t offset, std::size_t count) {
    if (offset > size || count > size - offset) std::abort();
    return std::string(data + offset, count);
  };
  const Headers headers = read_headers(read, size);
  for (const std::string& name : headers.needed) cuda_major_of(name);
  read_generated_kernels(read, headers);
  if (const auto counts = read_fatbin(read, headers);
      counts && counts->code().sass.size() > counts->sass.size())
    std::abort();
  static_runtime_major(read, headers);
  auto symbols = unversioned_imports(read, headers);
  remove_defined(read, headers, symbols);
  return 0;
}
