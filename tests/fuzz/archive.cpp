// Whatever the bytes, unpacking writes only inside its folder, and its links lead nowhere else.
#include <cstring>

#include "fetch/unpack.h"
#include "fetch/wheel.h"
#include "home/home.h"
#include "layout/cuda_layout.h"

namespace {

using namespace envforge;

class Bytes : public fetch::Stream {
 public:
  explicit Bytes(std::string_view data) : data_(data) {}
  std::string_view next() override { return std::exchange(data_, {}); }

 private:
  std::string_view data_;
};

/// Mutation would otherwise almost never get past a tar header's checksum.
void mend_checksums(std::string& tar) {
  for (std::size_t at = 0; at + 512 <= tar.size(); at += 512) {
    if (tar.compare(at + 257, 5, "ustar") != 0) continue;
    std::memset(&tar[at + 148], ' ', 8);
    unsigned sum = 0;
    for (std::size_t i = 0; i < 512; ++i) sum += static_cast<unsigned char>(tar[at + i]);
    std::snprintf(&tar[at + 148], 7, "%06o", sum & 0777777U);
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  std::string input(data, size);
  mend_checksums(input);
  Bytes bytes(input);
  const Scratch work(fs::temp_directory_path() / "envforge-fuzz");
  const fs::path tree = real_path(work.path()) / "tree";
  try {
    const Listing listing = (input.starts_with("PK") && size % 2 == 0 ? fetch::unpack_wheel : fetch::unpack)(
        bytes, input.starts_with("PK") ? "fuzz.conda" : "fuzz.tar", tree, {1U << 20U, 100});
    for (const auto& entry : listing) {
      std::error_code loop;
      const fs::path real = fs::canonical(tree / entry.first, loop);
      if (!loop && !is_within(real, tree)) std::abort();
    }
    lock::Entry locked;
    locked.choice.stack.cudnn = Version("9.1.0");
    locked.toolchain.emplace_back();
    for (const auto& entry : lay_out_cuda({{Package{"fuzz", "", IndexFile()}, tree, listing}}, locked)) {
      if (!is_contained_path(entry.first)) std::abort();
    }
  } catch (const Error&) {
  }
  for (const std::string& name : names_in(work.path())) {
    if (name != "tree" && name != ".owner") std::abort();
  }
  return 0;
}
